"""CSV in which Excel takes every name as text."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

Cell = str | int | float | None

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What Excel reads from a CSV as a formula, a number, a date, a time, an error or a truth value.
_REINTERPRETED = re.compile(
    rf"[=+\-@#].*|true|false|(?=.*\d)([\d\s.,:/()%$€£e+-]|[ap]m?\b|{_MONTH})+", re.I | re.S
)


def write_csv(rows: Iterable[Sequence[Cell]], path: Path) -> None:
    """The BOM tells Excel the encoding. A tab before a value keeps it text, and does not show."""

    def guarded(cell: Cell) -> Cell:
        return f"\t{cell}" if isinstance(cell, str) and _REINTERPRETED.fullmatch(cell) else cell

    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(guarded, row) for row in rows)
