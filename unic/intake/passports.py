"""A passport sheet: a row for each accession, and no photos."""

from collections.abc import Collection
from pathlib import Path

from unic.accessions import Accession
from unic.errors import UnicError
from unic.intake.labels import cells, encodings, roles, traits
from unic.intake.labels.columns import Sheet, read_sheets
from unic.intake.labels.headings import headed, numbers_accessions
from unic.intake.labels.reading import check_names
from unic.intake.labels.spelling import settle
from unic.intake.questions import WHICH_CULTIVAR, Question, choices_of
from unic.intake.records import Fact, Known, Options, Remarks
from unic.intake.sheets.text import Decoder
from unic.names import clean_name, name_key

MOST_ACCESSIONS = 50_000


def read_passports(
    file: Path, options: Options, known: Known, remarks: Remarks
) -> dict[str, Accession]:
    """By each cultivar's name, as the collection spells it."""
    decoder = Decoder(options.encoding, known.readings, remarks)
    written = read_sheets(file, file.name, decoder, remarks)
    if sum(len(sheet.rows) for sheet in written) > MOST_ACCESSIONS:
        raise UnicError(f"“{file.name}” has more than the limit of {MOST_ACCESSIONS:,} rows.")
    check_names(written, [], options.roles)
    rows: list[traits.Said] = []
    for sheet in written:
        if roles.choice_for(sheet.name, options.roles) == "none":
            continue
        if naming := _naming_column(sheet, options, known):
            rows += _rows(sheet, naming, options, known, remarks)
        else:
            remarks.notes.append(f"“{sheet.name}” is left out: no column names the cultivar.")
    if not rows:
        raise _about_names(max(written, key=lambda sheet: len(sheet.rows)), known)
    spelled = settle("cultivar", (name for name, _ in rows), known.cultivars, remarks)
    rows = _without_namesakes([(spelled[name], own) for name, own in rows], known, remarks)
    values = traits.gathered(rows)
    remarks.note_each(
        [
            f"The rows of “{name}” differ in “{heading}”, so that is left as it is."
            for name, heading in traits.conflicts(values)
        ]
    )
    return {name: traits.accession(own) for name, own in values.items()}


def _without_namesakes(
    rows: list[traits.Said], known: Known, remarks: Remarks
) -> list[traits.Said]:
    """Of accessions that share a name, only the one whose number is on record is that cultivar."""
    values = traits.gathered(rows)
    shared = {
        name: heading
        for name, heading in traits.conflicts(values)
        if numbers_accessions(heading, values[name][heading])
    }
    kept, notes = [], []
    for name, own in rows:
        number = own.get(shared.get(name, ""), "")
        if name not in shared or known.cultivars.get(name_key(number)) == name:
            kept.append((name, own))
        else:
            notes.append(
                f"“{name}” {number} is left out: several accessions have that name. Give each its "
                f"own, or choose “{shared[name]}” as the cultivar."
            )
    remarks.note_each(notes)
    return kept


def _naming_column(sheet: Sheet, options: Options, known: Known) -> str | None:
    """The user's choice; else the one with the collection's names; else that of the heading."""
    for column in sheet.columns:
        if roles.choice_for(column.name, options.roles) == "cultivar":
            return column.name
    guessed = [one for one in roles.guess_columns(sheet.columns, known) if one.role == "cultivar"]
    headed_so = [one for one in sheet.columns if headed(one.name) == "cultivar"]
    counts = {one.name: _count_known(one, known.cultivars) for one in (*guessed, *headed_so)}
    if any(counts.values()):
        return max(counts, key=counts.__getitem__)
    if len(guessed) > 1:
        raise _about_names(sheet, known)
    # Without a heading it is not guessed: a column of parents holds known names too.
    return guessed[0].name if guessed else None


def _count_known(column: Fact, names: Collection[str]) -> int:
    return sum(name_key(value) in names for value in column.distinct)


def _rows(
    written: Sheet, naming: str, options: Options, known: Known, remarks: Remarks
) -> list[traits.Said]:
    if written.fault:
        raise UnicError(written.fault)
    chosen = {**options.roles, **{one.name: "none" for one in written.columns}}
    sheet = cells.with_roles(written, chosen | {naming: "cultivar"}, known)
    encodings.confirm_sheet(sheet, known, {})
    sheet = cells.with_synonyms(sheet, known, remarks)
    places = {row: f"Row {row} of “{sheet.name}”" for row in sheet.rows}
    rows = roles.labelled(places, sheet.columns, places)
    if nameless := sum(not row.cultivar for row in rows):
        remarks.notes.append(f"Rows with no “{naming}” are left out: {nameless:,}.")
    return [(clean_name(row.cultivar), row.columns) for row in rows if row.cultivar]


def _about_names(sheet: Sheet, known: Known) -> Question:
    columns = sorted(sheet.columns, key=lambda one: -_count_known(one, known.cultivars))
    return Question(
        f"The headings of “{sheet.name}” do not say which column names the accessions.",
        WHICH_CULTIVAR,
        sheet.columns,
        choices_of(columns, "cultivar"),
        flags="--as COLUMN=cultivar",
    )
