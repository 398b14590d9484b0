"""The steps of reading a source, in order."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from app.intake.entries import make_entries
from app.intake.folder_layout import label_by_folders
from app.intake.probing import probe
from app.intake.records import Intake, Known, Options, Remarks
from app.intake.sheet_layout import label_by_sheet
from app.intake.sources import list_source
from app.intake.ufg_layout import label_by_ufg
from unic.errors import UnicError
from unic.names import clean_name, trim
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
    remarks = Remarks()
    listing = list_source(source, scratch, remarks, progress)

    # Lists and sheets go first, so that a mistake in one is reported before the long check.
    # Folders go last, so that a broken file cannot sway the layout.
    labelling = label_by_ufg(listing, known, remarks) or label_by_sheet(
        listing, options, known, remarks
    )
    names = [row.file for row in labelling.rows if row.file] if labelling else listing.photos()
    usable = probe({name: listing.files[name] for name in names}, remarks, progress)
    if not usable:
        raise _nothing_usable(listing.name, remarks)
    labelling = labelling or label_by_folders(list(usable), listing.folder, options, known, remarks)

    entries = make_entries(labelling.rows, listing.files, usable, options, known, remarks)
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
