"""The steps of reading a source, in order."""

import json
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from unic.errors import UnicError
from unic.intake.labels import absent, roles
from unic.intake.labels.barcodes import read_barcodes, with_barcodes
from unic.intake.labels.columns import Sheet, read_sheets
from unic.intake.labels.entries import make_entries
from unic.intake.labels.folders import OWN, folder_facts, name_facts
from unic.intake.labels.reading import Reading, check_names, shape_of
from unic.intake.labels.ufg import is_list, ufg_sheets
from unic.intake.paths import OUTLINES, portable, suffix
from unic.intake.records import (
    LABELS,
    NO_OPTIONS,
    NOTHING_KNOWN,
    Entry,
    Fact,
    Intake,
    Known,
    Options,
    Remarks,
    Row,
)
from unic.intake.sheets.tables import NotLabels
from unic.intake.sources.listing import Listing
from unic.intake.sources.probe import probe
from unic.intake.sources.source import list_folder, list_source
from unic.leaves.pages import is_scan
from unic.leaves.scales import Scale
from unic.names import clean_name, some, trim
from unic.outlines import Outlines
from unic.progress import Progress, quiet


class _Labels(NamedTuple):
    facts: list[Fact]
    rows: list[Row]  # one a photo
    remembered: dict[str, Mapping[str, str]]  # roles, by shape
    unjoined: list[Row]  # those of the sheets that have no photo


def read(
    source: Path | Mapping[str, Path],
    scratch: Path,
    options: Options = NO_OPTIONS,
    known: Known = NOTHING_KNOWN,
    progress: Progress = quiet,
) -> Intake:
    """Read a folder, ZIP, sheet or photo, or an upload (relative name -> temporary file).

    A ZIP and a scan's pages go under `scratch`, which the caller deletes once they are stored.
    Raises `Question` if the source is ambiguous, and `UnicError` if it cannot be used.
    """
    options = _cleaned(options)
    Scale.parse(options.scale)  # A mistake in it is reported before the long check.
    remarks = Remarks()
    listing = list_source(source, scratch, options.encoding, remarks, progress)
    listing.drop_documents(remarks, keep=is_scan)
    if not listing.photos():
        raise UnicError(f"There are no photos in “{listing.name}”.{_causes(remarks)}")
    sheets, unread = _sheets(listing, options, known, remarks)
    # Photos are checked before they are labelled, so that a broken file cannot sway the reading.
    usable = probe(
        {name: listing.files[name] for name in listing.photos()}, scratch, remarks, progress
    )
    if not usable:
        raise UnicError(f"There is no usable photo in “{listing.name}”.{_causes(remarks)}")
    codes = read_barcodes({name: pages[0].path for name, pages in usable.items()}, progress)
    label = partial(
        _label, listing, sheets=sheets, unread=unread, options=options, known=known, codes=codes
    )
    labels = label(list(usable), remarks=remarks)
    entries = _with_outlines(make_entries(labels.rows, usable, options, known, remarks), listing)
    if not entries:
        raise UnicError(f"There is no usable photo in “{listing.name}”.{_causes(remarks)}")
    entered = {entry.name for entry in entries}
    lacking = [r for r in labels.rows if entered.isdisjoint(p.name for p in usable[str(r.file)])]
    lacking = [*(row for row in lacking if row.plant), *labels.unjoined]
    if len(usable) < len(listing.photos()):  # Their paths may name plots that no sheet has.
        with suppress(UnicError):
            whole = label(listing.photos(), remarks=Remarks()).rows
            if set(labels.rows) <= set(whole):
                lacking += [row for row in whole if row.plant and row.file not in usable]
    layout = ", ".join(f"{f.role} from {f.name}" for f in labels.facts if f.role in LABELS)
    return Intake(
        *(listing.name, layout or "photos only", entries, remarks.left_out, remarks.notes),
        *(labels.facts, listing.named, labels.remembered),
        absent.as_entries_are(lacking, entries, options, known),
    )


def claims(folder: Path) -> list[tuple[Path, Row]]:
    """A folder's photos with the labels that `read` finds, but with no photo opened.

    What is left out is told in one warning.
    """
    listing = list_folder(folder, remarks := Remarks())
    listing.drop_documents(remarks, keep=lambda _: False)
    if not (photos := listing.photos()):
        raise UnicError(f"There are no photos in “{listing.name}”.")
    given = NO_OPTIONS, NOTHING_KNOWN, remarks
    sheets, unread = _sheets(listing, *given)
    rows = _label(listing, photos, sheets, unread, *given, codes={}).rows
    left_out = [f"{item.name}: {item.reason}" for item in remarks.left_out]
    if left_out := left_out + [
        f"{row.file}: it has no cultivar" for row in rows if not row.cultivar
    ]:
        warnings.warn(f"Left out {some(left_out)}.", stacklevel=2)
    return [(listing.files[row.file], row) for row in rows if row.file and row.cultivar]


def _sheets(
    listing: Listing, options: Options, known: Known, remarks: Remarks
) -> tuple[list[Sheet], dict[str, str]]:
    """The sheets, and why some workbooks cannot be opened."""
    sheets, unread = ufg_sheets(listing, options.encoding, known, remarks), dict[str, str]()
    is_ufg = bool(sheets)
    for name in [listing.sheet] if listing.sheet else listing.sheets():
        if is_ufg:
            if not is_list(portable(name)):
                remarks.leave_out(name, "no list in anno/ names it")
            continue
        try:
            sheets += read_sheets(listing.files[name], name, options.encoding, remarks)
        except NotLabels as error:
            if listing.sheet:
                raise
            remarks.leave_out(name, f"not a label sheet: {error}")
            unread |= (
                {} if suffix(name) in (".txt", ".csv", ".tsv", ".jsonl") else {name: str(error)}
            )
    return sheets, unread


def _label(
    listing: Listing,
    photos: list[str],
    sheets: list[Sheet],
    unread: dict[str, str],
    options: Options,
    known: Known,
    remarks: Remarks,
    codes: Mapping[str, str],
) -> _Labels:
    paths = [*folder_facts(photos, listing.folder, options, known), *name_facts(photos)]
    paths = with_barcodes(paths, codes, sheets, known)
    check_names(sheets, paths, options.roles)
    shape = shape_of(sheets, paths)
    before = {} if options.swap or options.cultivar else known.readings.get(shape, {})
    if before and not _contradicted(before, paths, known):
        earlier = {name: role for name, role in before.items() if name not in options.roles}
        options = replace(options, roles={**earlier, **options.roles})
        remarks.notes.append("It is read as the last import of this shape was.")
    reading = Reading(photos, paths, options, known, remarks)
    for name, reason in unread.items():
        reading.miss(name, reason)
    for sheet in sheets:
        reading.take(sheet, pointed_at=bool(listing.sheet) and len(sheets) == 1)
    lasting = {name: role for name, role in options.roles.items() if name != OWN}
    facts, rows = reading.rows()
    unjoined = list(absent.unjoined(reading.unjoined, facts))
    return _Labels(facts, rows, {shape: lasting} if lasting else {}, unjoined)


def _contradicted(chosen: Mapping[str, str], paths: list[Fact], known: Known) -> bool:
    """Known names weigh more than a habit."""
    shares = {one.name: roles.share_known(one.distinct, known.cultivars) for one in paths}
    named = (shares[name] for name, role in chosen.items() if role == "cultivar" and name in shares)
    return any(share < max(shares.values()) for share in named)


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


def _causes(remarks: Remarks) -> str:
    examples = {item.reason: item.name for item in remarks.left_out}
    return "".join(f"\n{file}: {reason}" for reason, file in list(examples.items())[-5:])
