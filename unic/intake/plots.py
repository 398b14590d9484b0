"""A trial's sheet by itself: the plots that are yet to be photographed."""

from dataclasses import replace
from pathlib import Path

from unic.errors import UnicError
from unic.intake.labels import cells, encodings, roles
from unic.intake.labels.columns import Sheet, read_sheets
from unic.intake.labels.reading import check_names
from unic.intake.labels.spelling import settle
from unic.intake.questions import Question, choices_of
from unic.intake.records import NO_OPTIONS, NOTHING_KNOWN, Known, Options, Remarks, Row
from unic.intake.sheets.text import Decoder
from unic.names import clean_name

MOST_PLOTS = 20_000


def read_plots(
    file: Path,
    name: str,
    options: Options = NO_OPTIONS,
    known: Known = NOTHING_KNOWN,
    remarks: Remarks | None = None,
) -> list[Row]:
    """Each plot once, in the sheet's order. `name` is the file's, as the user knows it."""
    remarks = remarks or Remarks()
    sheets = read_sheets(file, name, Decoder(options.encoding, known.readings, remarks), remarks)
    check_names(sheets, [], options.roles)
    sheets = [cells.with_roles(sheet, options.roles, known) for sheet in sheets]
    sheets = [replace(s, columns=roles.with_likely_cultivar(s.columns, known)) for s in sheets]
    sheets = [replace(cells.with_synonyms(s, known, remarks), rows=s.plot_rows) for s in sheets]
    if not (usable := [sheet for sheet in sheets if not _lacking(sheet)]):
        with encodings.asked_first(sheets, known):
            raise _about_lacking(max(sheets, key=lambda one: len(one.rows)))
    for sheet in usable:
        encodings.confirm_sheet(sheet, known, {})
    if sum(len(sheet.rows) for sheet in usable) > MOST_PLOTS:
        raise UnicError(f"“{name}” has more than the limit of {MOST_PLOTS:,} plots. Split it.")
    rows = [row for sheet in usable for row in _rows(sheet, remarks)]
    if not rows:
        raise UnicError(f"No row of “{name}” has both a plot and a cultivar.")
    names = settle("cultivar", (str(row.cultivar) for row in rows), known.cultivars, remarks)
    rows = [
        replace(row, cultivar=names[str(row.cultivar)], given_cultivar=row.cultivar) for row in rows
    ]
    return list({(row.trial, row.plant, row.cultivar): row for row in rows}.values())


def _lacking(sheet: Sheet) -> str | None:
    if not (sheet.column("plot") or sheet.column("plant")):
        return "plot"
    return None if sheet.column("cultivar") else "cultivar"


def _about_lacking(sheet: Sheet) -> Question:
    role = str(_lacking(sheet))
    return Question(
        f"No heading of “{sheet.name}” says which column is the {role}.",
        f"Which of these names the {role}?",
        sheet.columns,
        choices_of([one for one in sheet.columns if one.role == "none"], role),
        flags=f"--as COLUMN={role}",
    )


def _rows(sheet: Sheet, remarks: Remarks) -> list[Row]:
    if sheet.fault:
        raise UnicError(sheet.fault)
    places = {row: f"Row {row} of “{sheet.name}”" for row in sheet.rows}
    kept = []
    for place, row in zip(places, roles.labelled(places, sheet.columns, places), strict=True):
        if row.plant and row.cultivar:
            kept.append(
                replace(row, plant=clean_name(row.plant), cultivar=clean_name(row.cultivar))
            )
        else:
            remarks.leave_out(places[place], f"it has no {'cultivar' if row.plant else 'plot'}")
    return kept
