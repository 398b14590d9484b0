"""The steps of reading a source, in order."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from unic.accessions import Accession
from unic.errors import UnicError
from unic.intake.labels import absent, cells, encodings, positions, roles, traits
from unic.intake.labels.annotations import annotation_among
from unic.intake.labels.barcodes import read_barcodes, with_barcodes
from unic.intake.labels.by_leaf import by_leaf
from unic.intake.labels.columns import NoRows, Sheet, read_sheets
from unic.intake.labels.entries import make_entries
from unic.intake.labels.folders import OWN, folder_facts, name_facts
from unic.intake.labels.headings import headed
from unic.intake.labels.joins import FileIndex
from unic.intake.labels.positions import Leaf
from unic.intake.labels.reading import Reading, check_names, shape_of
from unic.intake.labels.ufg import is_list, ufg_sheets
from unic.intake.paths import ACCESSIONS, OUTLINES, WORKBOOK_SUFFIXES, portable, suffix
from unic.intake.questions import HeldBack, Question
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
from unic.intake.sheets.text import Decoder
from unic.intake.sheets.workbooks import NotLabels
from unic.intake.sources.exported_scans import take_scans
from unic.intake.sources.listing import Listing
from unic.intake.sources.probe import probe
from unic.intake.sources.source import list_source
from unic.leaves.pages import is_scan
from unic.leaves.scales import Scale
from unic.names import clean_name, trim
from unic.outlines import Outlines
from unic.progress import Progress, quiet


class Labels(NamedTuple):
    facts: list[Fact]
    rows: list[Row]  # one a photo
    unjoined: list[Row]  # those of the sheets that have no photo


def read(
    source: Path | Mapping[str, Path],
    scratch: Path,
    options: Options = NO_OPTIONS,
    known: Known = NOTHING_KNOWN,
    progress: Progress = quiet,
) -> Intake:
    """Read a folder, ZIP, sheet or photo, or an upload (relative name -> temporary file).

    A ZIP, and a scan's pages and leaves, go under `scratch`, which the caller deletes in the end.
    Raises `Question` if the source is ambiguous, and `UnicError` if it cannot be used.
    """
    options = _cleaned(options)
    Scale.parse(options.scale)  # A mistake in it is reported before the long check.
    remarks = Remarks()
    decoder = Decoder(options.encoding, known.readings, remarks)
    listing = list_source(source, scratch, decoder, remarks, progress)
    listing.drop_documents(remarks, keep=is_scan)
    cut_from = take_scans(listing)
    if not listing.photos():
        raise UnicError(f"There are no photos in “{listing.name}”.{_causes(remarks)}")
    encodings.confirm_archive(listing, known)
    labeller = Labeller.of(listing, decoder, options, known, remarks)
    # Photos are checked before they are labelled, so that a broken file cannot sway the reading.
    usable = probe(
        {name: listing.files[name] for name in listing.photos()}, scratch, remarks, progress
    )
    if not usable:
        raise UnicError(f"There is no usable photo in “{listing.name}”.{_causes(remarks)}")
    files = {name: pages[0].path for name, pages in usable.items()}
    codes = read_barcodes(files, progress)
    try:
        labels = labeller.label(list(usable), codes, remarks)
    except Question as question:
        leaves = (key for fact in question.facts for key in fact.values if isinstance(key, Leaf))
        question.photos = files | {leaf: files[leaf.scan] for leaf in leaves}
        raise
    divided = by_leaf(labels.rows, usable, options, scratch, remarks, progress)
    rows, pages = divided.rows, divided.usable
    entries = _with_outlines(make_entries(rows, pages, options, known, remarks), listing)
    entries = [replace(one, scan=one.scan or cut_from.get(one.checksum)) for one in entries]
    if not entries and not divided.held_back:
        raise UnicError(f"There is no usable photo in “{listing.name}”.{_causes(remarks)}")
    entered = {entry.name for entry in entries}
    lacking = [r for r in rows if entered.isdisjoint(p.name for p in pages[str(r.file)])]
    lacking = [*(row for row in (*lacking, *divided.held_back) if row.plant), *labels.unjoined]
    if len(usable) < len(listing.photos()):  # Their paths may name plots that no sheet has.
        with suppress(UnicError):
            whole = labeller.label(listing.photos(), codes, Remarks()).rows
            if set(labels.rows) <= set(whole):
                lacking += [row for row in whole if row.plant and row.file not in usable]
    originals = {row.file: row.original for row in rows if row.original}
    layout = ", ".join(
        f"the {fact.role} from {fact.title[0].lower()}{fact.title[1:]}"
        for fact in labels.facts
        if fact.role in LABELS
    )
    found = Intake(
        name=listing.name,
        layout=layout or "photos only",
        entries=[replace(one, name=originals.get(one.name, one.name)) for one in entries],
        left_out=remarks.left_out,
        notes=remarks.notes,
        facts=labels.facts,
        named=listing.named,
        reading=remarks.readings,
        absent=absent.as_entries_are(lacking, entries, options, known),
        scans=sorted(divided.scans, key=lambda scan: not scan.held_back),
        accessions=_accessions(entries, listing, options),
    )
    if not entries:
        raise HeldBack(f"There is no usable scan in “{listing.name}”.{_causes(remarks)}", found)
    return found


@dataclass(frozen=True)
class Labeller:
    """A source with its sheets read, which labels its photos without opening them."""

    listing: Listing
    sheets: list[Sheet]
    unread: dict[str, str]  # Why some files that may be label sheets cannot be read.
    options: Options
    known: Known

    @classmethod
    def of(
        cls, listing: Listing, decoder: Decoder, options: Options, known: Known, remarks: Remarks
    ) -> "Labeller":
        sheets, unread = ufg_sheets(listing, decoder, known), dict[str, str]()
        is_ufg = bool(sheets)
        for name in [listing.sheet] if listing.sheet else listing.sheets():
            if is_ufg:
                if not is_list(portable(name)):
                    remarks.leave_out(name, "no list in anno/ names it")
                continue
            try:
                sheets += read_sheets(listing.files[name], name, decoder, remarks)
            except NotLabels as error:
                if listing.sheet:
                    raise
                remarks.leave_out(name, f"not a label sheet: {error}")
                if isinstance(error, NoRows) or suffix(name) in WORKBOOK_SUFFIXES:
                    unread[name] = str(error)
        return cls(listing, sheets, unread, options, known)

    def label(self, photos: list[str], codes: Mapping[str, str], remarks: Remarks) -> Labels:
        """`codes` are the barcodes in the photos."""
        options, known, listing = self.options, self.known, self.listing
        paths = [*folder_facts(photos, listing.folder, options, known), *name_facts(photos)]
        paths = with_barcodes(paths, codes, self.sheets, known)
        options = self._with_habits(paths, remarks)
        sheets = [cells.with_roles(sheet, options.roles, known) for sheet in self.sheets]
        sheets = [cells.with_synonyms(sheet, known, remarks) for sheet in sheets]
        sheets = list(map(positions.with_scans_named, sheets))
        check_names(sheets, paths, self.options.roles)
        reading = Reading(photos, paths, options, known, remarks, annotation_among(listing, photos))
        index = FileIndex(photos) if any(sheet.guess for sheet in sheets) else None
        with encodings.asked_first(sheets, known, index):
            for name, reason in self.unread.items():
                reading.miss(name, reason)
            for sheet in sheets:
                reading.take(sheet, pointed_at=bool(listing.sheet) and len(sheets) == 1)
            facts, rows = reading.rows()
        for sheet in reading.unjoined:
            encodings.confirm_sheet(sheet, known, {one.name: one.role for one in facts}, index)
        return Labels(facts, rows, list(absent.unjoined(reading.unjoined, facts)))

    def _with_habits(self, paths: list[Fact], remarks: Remarks) -> Options:
        """With the roles of the last import of this shape. Those of this one are remembered."""
        options, shape = self.options, shape_of(self.sheets, paths)
        before = {} if options.swap or options.cultivar else self.known.readings.get(shape, {})
        named = [c for sheet in self.sheets for c in sheet.columns if headed(c.name) == "cultivar"]
        if before and not _contradicted(before, [*paths, *named], self.known):
            earlier = {name: role for name, role in before.items() if name not in options.roles}
            options = replace(options, roles={**earlier, **options.roles})
            remarks.notes.append("It is read as the last import of this shape was.")
        if lasting := {name: role for name, role in options.roles.items() if name != OWN}:
            remarks.readings[shape] = lasting
        return options


def _contradicted(chosen: Mapping[str, str], facts: list[Fact], known: Known) -> bool:
    """Known names weigh more than a habit."""
    shares = {one.name: roles.share_known(one.distinct, known.cultivars) for one in facts}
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
    return [replace(entry, outlines=kept.get(entry.checksum, entry.outlines)) for entry in entries]


def _accessions(entries: list[Entry], listing: Listing, options: Options) -> dict[str, Accession]:
    """A photo export's own file has the records as they were last edited, unlike its columns."""
    exported = [name for name in listing.files if portable(name).name == ACCESSIONS]
    if options.cultivar or not exported:
        return traits.of_photos((entry.cultivar, entry.columns) for entry in entries)
    from pydantic import TypeAdapter

    found: dict[str, Accession] = {}
    for name in exported:
        try:
            text = listing.files[name].read_bytes()
            found |= TypeAdapter(dict[str, Accession]).validate_json(text)
        except (ValueError, OSError) as error:
            raise UnicError(f"“{name}” is damaged. Export it again, or take it out.") from error
    return found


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
