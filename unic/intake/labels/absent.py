"""The plots of a source that have no usable photo, which a verification must still list."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from unic.intake.labels import roles
from unic.intake.labels.columns import Sheet
from unic.intake.records import Entry, Fact, Known, Options, Row
from unic.names import name_key, trim

_KEPT = ("cultivar", "stage", "plot", "plant", "trial", "site", "file")


def unjoined(sheets: Iterable[Sheet], facts: Sequence[Fact]) -> Iterator[Row]:
    """The sheets' rows, in the roles that `facts` have. Nothing in them is an error."""
    settled = {one.name: one.role for one in facts if one.kind == "column"}
    for sheet in (one for one in sheets if one.rows):
        columns: list[Fact] = []
        for one in sheet.columns:
            role = settled.get(one.name, one.role)
            if role == "none" or (role in _KEPT and all(role != c.role for c in columns)):
                cells = one.values.items()
                values = {k: str(v) for k, v in cells if not isinstance(v, roles.EmptyOrName)}
                columns.append(Fact(one.name, values, role))
        rows = roles.labelled(sheet.rows, columns, {})
        yield from (row for row in rows if row.plant or row.file)


def as_entries_are(
    rows: Iterable[Row], entries: Sequence[Entry], options: Options, known: Known
) -> list[Row]:
    """With the labels that the user gave to all, and spelled as the entries are."""
    spellings = {name_key(one.cultivar): one.cultivar for one in entries} | dict(known.cultivars)
    return [
        replace(
            row,
            cultivar=spellings.get(name_key(claimed), claimed),
            stage=options.stage or row.stage,
            trial=options.trial or row.trial,
        )
        for row in rows
        for claimed in [trim(options.cultivar or row.cultivar or "")]
    ]
