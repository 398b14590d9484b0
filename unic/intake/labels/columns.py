"""Sheets: finding the header, and reading the columns under it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from unic.errors import UnicError
from unic.intake.labels.headings import headed
from unic.intake.paths import is_photo, suffix
from unic.intake.records import Fact, Remarks
from unic.intake.sheets.tables import Table, tables
from unic.intake.sheets.text import Decoder, Guess
from unic.intake.sheets.workbooks import HEADER_WITHIN, MAX_COLUMNS, NotLabels

MAX_ROWS = 500_000
_KEYS = {"file", "cultivar", "plant", "plot", "scale", "split", "checksum"}  # No title has these.
_EXCELS_ERROR = re.compile(r"#(N/[AD]|NV|\u041d/\u0414|[¡¿]?[A-Z\u0410-\u042f/0]{3,8}[!?])")


class NoRows(NotLabels):
    """A label sheet's header with nothing under it."""


@dataclass(frozen=True)
class Sheet:
    name: str  # The file's, and the worksheet's if there are several.
    file: str
    rows: list[str]  # Their numbers, by which each column has its values.
    columns: list[Fact]
    fault: str | None = None  # Why it cannot be used, should it be about the photos.
    guess: Guess | None = None  # If its encoding is one.
    bare_na: bool = False  # As `Table` has it.
    pairs: list[Fact] = field(default_factory=list)  # Two columns that together name a plot.

    def column(self, role: str) -> Fact | None:
        return next((one for one in self.columns if one.role == role), None)

    def headed(self, meaning: str) -> Fact | None:
        return next((c for c in self.columns if c.values and headed(c.name) == meaning), None)

    @property
    def plot_rows(self) -> list[str]:
        """Without those of subplots and plants, which a database lists among the plots."""
        levels = self.headed("level") or Fact("", {})
        return [row for row, level in levels.values.items() if level.lower() == "plot"] or self.rows


def read_sheets(path: Path, name: str, decoder: Decoder, remarks: Remarks) -> list[Sheet]:
    """`name` is the file's name as the user knows it, whose suffix gives the format."""
    found, worksheets, has_header = [], tables(path, name, decoder), False
    for title, readings in worksheets.items():
        tops = [(list(islice(table.rows, HEADER_WITHIN)), table) for table in readings]
        top, table = max(tops, key=lambda pair: _header(pair[0])[:2])
        has_header |= _header(top)[0] > 0
        own = f"{name}/{title}" if len(worksheets) > 1 else name
        if sheet := _sheet(own, name, top, table, remarks):
            found.append(sheet)
    if not found:
        raise (NoRows if has_header else NotLabels)(f"“{name}” has no header with rows under it.")
    return found


def _header(top: list[list[str]]) -> tuple[int, int, int]:
    """How many known headings it has, or else how many rows are as wide; and its place.

    In a language that we lack, it is the first row that is as full as most.
    """
    meanings = [set(map(headed, cells)) & {*_KEYS, "trial", "stage"} for cells in top]
    known = [len(own) if own & _KEYS else 0 for own in meanings]
    widths = [sum(map(bool, cells)) for cells in top]
    usual, rows = (Counter(w for w in widths if w > 1).most_common(1) or [(2, 0)])[0]
    if max(known, default=0) > 1:
        return max(known), 0, known.index(max(known))
    place = next((place for place, width in enumerate(widths) if width >= usual), len(top))
    is_data = any(cell.isdigit() for cells in top[place : place + 1] for cell in cells)
    if is_data and place > 0 and widths[place - 1] == max(2, usual - 1):
        place -= 1  # The header has no heading for its first column.
    return 0, rows, place


def _sheet(
    name: str, file: str, top: list[list[str]], table: Table, remarks: Remarks
) -> Sheet | None:
    if (place := _header(top)[2]) == len(top):
        return None
    header = top[place]
    if any(suffix(cell) and is_photo(cell) for cell in header):  # It begins with its first photo.
        header, place = [""] * len(header), place - 1
    kept = [i for i, cell in enumerate(header) if i < MAX_COLUMNS or headed(cell)]
    if any(header[MAX_COLUMNS:]):
        remarks.notes.append(f"Of “{name}”, only {MAX_COLUMNS} columns and known ones are read.")
    # A header may come again, or be merged down into a second line.
    known = [i for i in kept if headed(header[i])] or kept
    numbered = enumerate(chain(top[place + 1 :], table.rows), place + 2)
    filled = (
        (str(number), cells)
        for number, cells in numbered
        if any(cells) and any(cells[i : i + 1] != [header[i]] for i in known)
    )
    if len(body := dict(islice(filled, MAX_ROWS + 1))) > MAX_ROWS:
        raise UnicError(f"“{name}” has more than the limit of {MAX_ROWS:,} rows. Split it.")
    columns, seen = [], Counter[str]()
    for i in kept:
        values = {number: cells[i] for number, cells in body.items() if _is_filled(cells, i)}
        heading = " ".join(header[i].split()) or f"column {i + 1}"
        seen[heading] += 1
        if values or headed(heading):
            again = f" ({seen[heading]})" if seen[heading] > 1 else ""
            columns.append(Fact(heading + again, values))
    fault = table.fault
    if long := next((n for n, cells in body.items() if any(cells[len(header) :])), None):
        fault = fault or (
            f"Row {long} of “{name}” has more cells than the header. Give every column a heading, "
            "and put a name that holds the separator in quotation marks."
        )
    if not body:
        return None
    return Sheet(name, file, list(body), columns, fault, table.guess, table.bare_na)


def _is_filled(cells: list[str], place: int) -> bool:
    return place < len(cells) and bool(cells[place]) and not _EXCELS_ERROR.fullmatch(cells[place])
