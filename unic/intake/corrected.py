"""A corrected sheet, which speaks of photos that are stored already."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from unic.intake.labels import cells, encodings, positions, roles
from unic.intake.labels.columns import Sheet, read_sheets
from unic.intake.labels.joins import FileIndex
from unic.intake.labels.positions import Leaf
from unic.intake.labels.reading import check_names, shape_of
from unic.intake.paths import portable
from unic.intake.questions import WHICH_CULTIVAR, Choice, Question, choices_of
from unic.intake.records import NO_OPTIONS, NOTHING_KNOWN, Known, Options, Remarks, Row
from unic.intake.sheets.text import Decoder
from unic.intake.sheets.workbooks import NotLabels
from unic.names import name_key

_KEYS = {"file", "checksum", "plant", "plot"}  # what a row can point at photos with


def read_labels(
    file: Path,
    options: Options = NO_OPTIONS,
    known: Known = NOTHING_KNOWN,
    photos: Collection[str] = (),
    plants: Collection[str] = (),
    remarks: Remarks | None = None,
) -> list[Row]:
    """The rows as they are written. The stored `photos` and `plants` show which column joins."""
    remarks = remarks or Remarks()
    decoder = Decoder(options.encoding, known.readings, remarks)
    sheets = read_sheets(file, file.name, decoder, remarks)
    chosen = {**known.readings.get(shape_of(sheets), {}), **options.roles}
    check_names(sheets, [], options.roles)
    rows: list[Row] = []
    for sheet in (one for one in sheets if roles.choice_for(one.name, chosen) != "none"):
        sheet = positions.with_scans_named(cells.with_roles(sheet, chosen, known))
        sheet = _with_key(sheet, photos, plants)
        likely = roles.with_likely_cultivar(sheet.columns, known)
        sheet = replace(sheet, columns=roles.as_chosen(likely, chosen))
        encodings.confirm_sheet(sheet, known, {}, FileIndex(list(photos)) if sheet.guess else None)
        if not (found := {one.role for one in sheet.columns}) & _KEYS:
            continue
        if sheet.fault:
            raise NotLabels(sheet.fault)
        if len(found - {"none"}) < 2:
            idle = choices_of([one for one in sheet.columns if one.role == "none"], "cultivar")
            why = f"No heading of “{sheet.name}” is a label's."
            raise Question(why, WHICH_CULTIVAR, sheet.columns, idle, flags="--as COLUMN=ROLE")
        places = {row: f"Row {row} of “{sheet.name}”" for row in sheet.rows}
        labels = zip(sheet.rows, roles.labelled(sheet.rows, sheet.columns, places), strict=True)
        numbered = [replace(row, number=int(number)) for number, row in labels]
        rows += _naming_leaves(numbered, sheet, photos)
    if not rows:
        raise NotLabels(f"No column of “{file.name}” names a photo or plot of this collection.")
    return rows


def _naming_leaves(rows: list[Row], sheet: Sheet, photos: Collection[str]) -> list[Row]:
    """A row with a scan and a position speaks of that leaf, if it is stored as a photo."""
    column = sheet.column("position") or next(iter(positions.candidates(sheet)), None)
    if not column:
        return rows
    index = FileIndex(list(photos))

    def naming_its_leaf(row: Row) -> Row:
        position = positions.number_in(column.values.get(str(row.number), ""))
        if row.file and position and index.find(portable(leaf := Leaf.of(row.file, position))):
            return replace(row, file=str(leaf))
        return row

    return list(map(naming_its_leaf, rows))


def _with_key(sheet: Sheet, photos: Collection[str], plants: Collection[str]) -> Sheet:
    if any(one.role in _KEYS for one in sheet.columns):
        return sheet
    if scans := next((one for one in sheet.columns if positions.names_scans(one, sheet)), None):
        return replace(sheet, columns=roles.as_chosen(sheet.columns, {scans.name: "file"}))
    index, plots = FileIndex(list(photos)), set(map(name_key, plants))
    tests = {
        "plot": lambda v: name_key(v) in plots,
        "file": lambda v: bool(index.find(portable(v))),
    }
    idle = [one for one in sheet.columns if one.role == "none"]
    counts = {
        (c.name, role): sum(map(fits, c.distinct)) for c in idle for role, fits in tests.items()
    }
    best = dict(pair for pair, count in counts.items() if count == max(1, *counts.values()))
    if len(best) > 1:
        choices = [
            Choice(c.title, c.distinct, c.name, best[c.name]) for c in idle if c.name in best
        ]
        raise Question(
            f"Several columns of “{sheet.name}” fit the collection's photos.",
            "Which of these names the photos?",
            sheet.columns,
            choices,
            flags="--as COLUMN=file",
        )
    return replace(sheet, columns=roles.as_chosen(sheet.columns, best))
