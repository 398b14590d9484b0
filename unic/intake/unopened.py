"""A folder's photos with their labels, for the library: nothing is opened, and nothing stored."""

import warnings
from contextlib import suppress
from pathlib import Path

from unic.errors import UnicError
from unic.intake.labels.folders import OWN
from unic.intake.records import NO_OPTIONS, NOTHING_KNOWN, SPLITS, Known, Options, Remarks, Row
from unic.intake.sheets.text import Decoder
from unic.intake.sources.listing import Listing
from unic.intake.sources.source import list_folder
from unic.intake.steps import Labeller
from unic.names import name_key, some


def claims(folder: Path) -> list[tuple[Path, Row]]:
    """The labels that `read` finds. What is left out is told in one warning."""
    listing, remarks = _listed(folder)
    labeller = Labeller.of(listing, Decoder(), NO_OPTIONS, NOTHING_KNOWN, remarks)
    rows = _of_whole_photos(labeller.label(listing.photos(), {}, remarks).rows, remarks)
    _warn([f"{one.name}: {one.reason}" for one in remarks.left_out], rows)
    return [(listing.files[row.file], row) for row in rows if row.file and row.cultivar]


def lessons(folder: Path) -> list[tuple[Path, Row]]:
    """The photos to learn, sorted by their paths, which begin with `folder` as it is given.

    No one can be asked here. So `<cultivar>/<photo>` always holds unless a sheet gives the photos
    other cultivars, and the name of `folder` itself is never one.
    """
    listing, remarks = _listed(folder)
    photos = listing.photos()
    holders = {photo.partition("/")[0] for photo in photos if photo.count("/") == 1}
    holders = {name for name in holders if SPLITS.get(name_key(name)) != "test"}
    options = Options(roles={OWN: "none"} if listing.folder else {})

    def by_sheets() -> list[Row]:
        labeller = Labeller.of(listing, Decoder(), options, NOTHING_KNOWN, remarks)
        return labeller.label(photos, {}, remarks).rows

    if all(name_key(name) in SPLITS for name in holders):
        rows = by_sheets()
    else:
        known = Known({name_key(name): name for name in holders})
        as_folders = Options(roles={"folder 1": "cultivar"})
        rows = Labeller(listing, [], {}, as_folders, known).label(photos, {}, Remarks()).rows
        folders = {row.file: name_key(row.cultivar or "") for row in rows}
        with suppress(UnicError):
            listed = by_sheets() if listing.sheets() else []
            if any(row.cultivar and name_key(row.cultivar) != folders[row.file] for row in listed):
                rows = listed

    labelled = {row.file for row in rows}
    unlisted = [f"{photo}: no row gives it a cultivar" for photo in photos if photo not in labelled]
    rows = _of_whole_photos(rows, scans := Remarks())
    _warn([*unlisted, *(f"{one.name}: {one.reason}" for one in scans.left_out)], rows)
    root = folder.resolve()
    found = [
        (folder / listing.files[row.file].relative_to(root), row)
        for row in rows
        if row.file and row.cultivar and row.split != "test"
    ]
    return sorted(found, key=lambda pair: pair[0])


def _listed(folder: Path) -> tuple[Listing, Remarks]:
    listing = list_folder(folder, remarks := Remarks(), linked_files=True)
    listing.drop_documents(remarks, keep=lambda _: False)
    if not listing.photos():
        raise UnicError(f"There are no photos in “{listing.name}”.")
    return listing, remarks


def _of_whole_photos(rows: list[Row], remarks: Remarks) -> list[Row]:
    """A scan's leaves would need files of their own."""
    scans = dict.fromkeys(str(row.file) for row in rows if (row.position or 0) > 1)
    for scan in scans:
        remarks.leave_out(scan, "its rows go by position, which `unic add` reads")
    return [row for row in rows if row.file not in scans]


def _warn(left_out: list[str], rows: list[Row]) -> None:
    unlabelled = [f"{row.file}: it has no cultivar" for row in rows if not row.cultivar]
    if left_out or unlabelled:
        warnings.warn(f"Left out {some([*left_out, *unlabelled])}.", stacklevel=3)
