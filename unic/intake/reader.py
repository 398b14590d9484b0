"""The steps of reading a source, in order."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from unic.errors import UnicError
from unic.intake.entries import make_entries
from unic.intake.folder_layout import label_by_folders
from unic.intake.listing import Listing
from unic.intake.paths import OUTLINES, portable
from unic.intake.probing import probe
from unic.intake.records import Entry, Intake, Known, Labelling, Options, Remarks, Row
from unic.intake.sheet_layout import label_by_sheet
from unic.intake.sources import list_folder, list_source
from unic.intake.ufg_layout import label_by_ufg
from unic.leaves.scales import Scale
from unic.names import clean_name, some, trim
from unic.outlines import Outlines
from unic.progress import Progress, quiet

_NO_OPTIONS, _NOTHING_KNOWN = Options(), Known()


def read(
    source: Path | Mapping[str, Path],
    scratch: Path,
    options: Options = _NO_OPTIONS,
    known: Known = _NOTHING_KNOWN,
    progress: Progress = quiet,
) -> Intake:
    """Read a folder, ZIP, sheet or photo, or an upload (relative name -> temporary file).

    A ZIP is expanded under `scratch`, which the caller deletes once the entries are stored.
    Raises `UnicError` if the source is ambiguous, over a limit, or holds no usable photo.
    """
    options = _cleaned(options)
    Scale.parse(options.scale)  # A mistake in it is reported before the long check.
    remarks = Remarks()
    listing = list_source(source, scratch, remarks, progress)

    # Lists and sheets go first, so that a mistake in one is reported before the long check.
    # Folders go last, so that a broken file cannot sway the layout.
    labelling = _label_by_lists(listing, options, known, remarks)
    names = [row.file for row in labelling.rows if row.file] if labelling else listing.photos()
    usable = probe({name: listing.files[name] for name in names}, remarks, progress)
    if not usable:
        raise _nothing_usable(listing.name, remarks)
    labelling = labelling or label_by_folders(list(usable), listing.folder, options, known, remarks)

    entries = make_entries(labelling.rows, listing.files, usable, options, known, remarks)
    entries = _with_outlines(entries, listing)
    if not entries:
        raise _nothing_usable(listing.name, remarks)
    if options.swap and not labelling.swappable:
        remarks.notes.append("There are no folder levels to swap.")
    return Intake(
        listing.name,
        labelling.layout,
        entries,
        remarks.left_out,
        remarks.notes,
        labelling.swappable,
        listing.named,
    )


def claims(folder: Path) -> list[tuple[Path, Row]]:
    """A folder's photos with the labels that `read` finds, but with no photo opened.

    What is left out is told in one warning.
    """
    remarks = Remarks()
    listing = list_folder(folder, remarks)
    if not listing.photos():
        raise _nothing_usable(listing.name, remarks)
    labelling = _label_by_lists(listing, _NO_OPTIONS, _NOTHING_KNOWN, remarks) or label_by_folders(
        listing.photos(), listing.folder, _NO_OPTIONS, _NOTHING_KNOWN, remarks
    )
    if left_out := [f"{item.name}: {item.reason}" for item in remarks.left_out]:
        warnings.warn(f"Left out {some(left_out)}.", stacklevel=2)
    return [(listing.files[row.file], row) for row in labelling.rows if row.file and row.cultivar]


def _label_by_lists(
    listing: Listing, options: Options, known: Known, remarks: Remarks
) -> Labelling | None:
    return label_by_ufg(listing, known, remarks) or label_by_sheet(listing, options, known, remarks)


def _with_outlines(entries: list[Entry], listing: Listing) -> list[Entry]:
    kept: dict[str, Outlines] = {}
    for name, file in listing.files.items():
        if portable(name).name == OUTLINES and file.is_file():
            try:
                kept |= {
                    key: Outlines.parse(one) for key, one in json.loads(file.read_bytes()).items()
                }
            except (ValueError, AttributeError, RecursionError) as error:
                raise UnicError(f"“{name}” is damaged. Export it again, or take it out.") from error
    return [replace(entry, outlines=kept.get(entry.checksum)) for entry in entries]


def _cleaned(options: Options) -> Options:
    """The options with their names checked. A blank one, as an empty text box gives, is unset."""
    cultivar, stage, trial = (
        clean_name(text) if text and trim(text) else None
        for text in (options.cultivar, options.stage, options.trial)
    )
    return replace(options, cultivar=cultivar, stage=stage, trial=trial)


def _nothing_usable(name: str, remarks: Remarks) -> UnicError:
    if not remarks.left_out:
        return UnicError(f"There are no photos in “{name}”.")
    examples = {item.reason: item.name for item in remarks.left_out}
    causes = "".join(f"\n{file}: {reason}" for reason, file in list(examples.items())[-5:])
    return UnicError(f"There is no usable photo in “{name}”.{causes}")
