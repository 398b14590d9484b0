"""The one table export: xlsx or CSV in which Excel takes every name as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from unic.errors import UnicError
from unic.files.spreadsheets import Cell, write_csv
from unic.files.staging import staged

SUFFIXES = (".xlsx", ".csv")


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @classmethod
    def of(cls, title: str, records: Sequence[Mapping[str, Cell]]) -> "Table":
        """From rows that each give their cells by the same headings."""
        header = list(records[0]) if records else []
        return cls(title, header, [[record[name] for name in header] for record in records])

    def with_columns(self, each: Sequence[Mapping[str, str]]) -> "Table":
        """With the user's own columns last. `each` has a row's values by their headings."""
        names = list(dict.fromkeys(name for values in each for name in values))
        header = [f"{name} (yours)" if name in self.header else name for name in names]
        rows = [(*row, *map(own.get, names)) for row, own in zip(self.rows, each, strict=True)]
        return Table(self.title, [*self.header, *header], rows)


def check_name(path: Path, also: Sequence[str] = ()) -> None:
    if path.suffix.lower() not in (*SUFFIXES, *also):
        raise UnicError(f"The name “{path.name}” must end in {' or '.join((*SUFFIXES, *also))}.")


def write(tables: Sequence[Table], path: Path) -> None:
    """Several tables become the sheets of a workbook, or follow one another in a CSV."""
    check_name(path)
    with staged(path) as draft:
        (_write_xlsx if path.suffix.lower() == ".xlsx" else _write_csv)(tables, draft)


def _write_csv(tables: Sequence[Table], path: Path) -> None:
    rows: list[Sequence[Cell]] = []
    for table in tables:
        own = [table.header, *table.rows]
        # Of several, each has its title above it and an empty row below.
        rows += [[table.title], *own, []] if len(tables) > 1 else own
    write_csv(rows, path)


def _write_xlsx(tables: Sequence[Table], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.utils import get_column_letter

    def typed(value: Cell) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    book = Workbook(write_only=True)
    for table in tables:
        sheet = book.create_sheet(table.title)
        sheet.freeze_panes = "A2"
        for column in range(len(table.header)):
            widest = max(len(str(row[column])) for row in (table.header, *table.rows[:100]))
            sheet.column_dimensions[get_column_letter(column + 1)].width = min(widest + 2, 50)
        for row in (table.header, *table.rows):
            sheet.append([typed(value) for value in row])
    book.save(path)
