"""Photos labelled by a sheet that comes with them."""

from dataclasses import replace
from pathlib import PurePosixPath

from unic.errors import UnicError
from unic.intake.folder_layout import split_of
from unic.intake.listing import Listing
from unic.intake.matching import match
from unic.intake.paths import suffix
from unic.intake.records import Known, Labelling, Options, Remarks, Row
from unic.intake.sheets import read_rows
from unic.intake.tables import NotLabels
from unic.names import some


def label_by_sheet(
    listing: Listing, options: Options, known: Known, remarks: Remarks
) -> Labelling | None:
    """The labels from the sheet above the photos, or None if no sheet there is about them."""
    photos = listing.photos()
    found: dict[tuple[Row, ...], tuple[str, Remarks]] = {}  # a CSV and its workbook count once
    for sheet in [listing.sheet] if listing.sheet else listing.sheets():
        folder = PurePosixPath(sheet).parent
        if not all(PurePosixPath(photo).is_relative_to(folder) for photo in photos):
            remarks.leave_out(sheet, "not a photo, and a label sheet must lie above all the photos")
            continue
        try:
            rows = _labels(listing, sheet, photos, options, own := Remarks())
        except NotLabels as error:
            if listing.sheet or not photos:
                raise
            remarks.leave_out(sheet, f"not a label sheet: {error}")
            if suffix(sheet) != ".txt":
                remarks.notes.append(f"A sheet is not used for labels. {error}")
        else:
            if (first := found.setdefault(tuple(rows), (sheet, own))[0]) != sheet:
                remarks.leave_out(sheet, f"it says the same as {first}")

    if not found:
        return None
    if len(found) > 1:
        raise UnicError(
            f"The sheets {some(sheet for sheet, _ in found.values())} all label these photos. "
            "Add just the one that you mean."
        )
    [(labels, (sheet, own))] = found.items()
    remarks.left_out += own.left_out
    remarks.notes += own.notes
    accounted = {row.file for row in labels} | {item.name for item in own.left_out}
    for photo in photos:
        if photo not in accounted:
            remarks.leave_out(photo, f"no row of {sheet} names it")
    return Labelling(
        f"Photos labelled by the sheet {sheet}",
        # A sheet without splits must not cause the photos in a `test` folder to be learned.
        [replace(row, split=row.split or split_of(row.file or "", known)) for row in labels],
    )


def _labels(
    listing: Listing, sheet: str, photos: list[str], options: Options, remarks: Remarks
) -> list[Row]:
    rows = read_rows(listing.files[sheet], sheet, remarks)
    if not options.cultivar and not any(row.cultivar for row in rows):
        raise NotLabels(f"“{sheet}” has no column “cultivar” or “variety” with names in it.")
    matched = match(rows, photos, PurePosixPath(sheet).parent, remarks)
    if matched:
        return matched
    if remarks.left_out:
        first = remarks.left_out[0]
        raise UnicError(
            f"No row of “{sheet}” leads to a photo that came with it ({first.name}: "
            f"{first.reason}). Keep the sheet with its photos, or take it out of the folder."
        )
    raise NotLabels(
        f"“{sheet}” has no “file” column, and no photo is named <plot>_<trait>_<timestamp> after "
        "one of its plots."
    )
