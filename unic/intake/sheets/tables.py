"""The cells of a CSV, TSV, JSON Lines or workbook file, as text."""

import csv
import io
import json
import re
from collections import deque
from collections.abc import Iterator
from datetime import date, time
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from unic.errors import UnicError
from unic.files.photos import MAX_BYTES
from unic.intake.paths import OTHER_WORKBOOK_SUFFIXES, WORKBOOK_SUFFIXES, suffix
from unic.intake.records import Question, Remarks
from unic.intake.sheets.text import SHEET, as_text
from unic.names import trim

Rows = Iterator[list[str]]
MAX_COLUMNS = 200

csv.field_size_limit(MAX_BYTES)  # Under the wrong separator, a whole line is one field.


class Table(NamedTuple):
    rows: Rows
    fault: str | None = None


class NotLabels(UnicError):
    """A file that holds no table of labels. Among photos in folders, it can be passed over."""


class DateCell(str):
    """A cell that Excel holds as a date, which is what it makes of a name such as `1-2`."""


def tables(path: Path, name: str, encoding: str | None, remarks: Remarks) -> dict[str, list[Table]]:
    """By worksheet, the ways to read it: for a text, one for each separator."""
    if suffix(name) in (*WORKBOOK_SUFFIXES, *OTHER_WORKBOOK_SUFFIXES):
        read = _xlsx if suffix(name) in WORKBOOK_SUFFIXES else _other_workbook
        data = _read(path, name)
        try:
            return {title: [Table(iter(list(rows)))] for title, rows in read(data, name)}
        except UnicError:
            raise
        except Exception as error:  # Both pass on whatever their ZIP and XML readers raise.
            raise NotLabels(f"“{name}” is damaged, has a password, or is no workbook.") from error
    text = read_text(path, name, encoding, remarks)
    if suffix(name) == ".jsonl":
        return {"": [_json_lines(text, name)]}
    return {"": [_separated(text, one, name) for one in ",;\t|" if one in text or one == ","]}


def read_text(path: Path, name: str, encoding: str | None, remarks: Remarks) -> str:
    try:
        return as_text(_read(path, name), SHEET, encoding, name, remarks)
    except Question as error:  # A label sheet must stop the import; a stray text file need not.
        raise NotLabels(str(error)) if suffix(name) == ".txt" else error from None


def _read(path: Path, name: str) -> bytes:
    if not path.is_file():
        raise NotLabels(f"There is no file “{name}”.")
    _check_size(path.stat().st_size, name)
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnicError(f"“{name}” cannot be opened. If it is open in Excel, close it.") from error


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise NotLabels(f"“{name}” holds more than the limit of {MAX_BYTES // 10**6} MB a sheet.")


def _separated(text: str, separator: str, name: str) -> Table:
    """A quotation mark that is left open swallows the rest, which is then read without them."""

    def rows(quoting: Any) -> Rows:
        lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", f"{text}\n\n"))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)
        return ([trim(cell) for cell in cells] for cells in reader)

    if '"' not in text or not deque(rows(csv.QUOTE_MINIMAL), maxlen=1)[0]:
        return Table(rows(csv.QUOTE_MINIMAL))
    fault = f"In “{name}”, a quotation mark is left open. Close it, or take it out."
    return Table(([cell.strip('"') for cell in cells] for cells in rows(csv.QUOTE_NONE)), fault)


def _json_lines(text: str, name: str) -> Table:
    try:
        lines = filter(str.strip, text.split("\n"))
        records = [{**json.loads(line, parse_int=str, parse_float=str)} for line in lines]
    except (ValueError, TypeError, RecursionError) as error:
        problem = UnicError if name.endswith("metadata.jsonl") else NotLabels
        raise problem(f"“{name}” must have one JSON object on each line.") from error
    keys = list(dict.fromkeys(key for record in records for key in record))
    return Table(iter([keys, *([_shown(record.get(key)) for key in keys] for record in records)]))


def _xlsx(data: bytes, name: str) -> Iterator[tuple[str, Rows]]:
    """With openpyxl, since calamine does not tell that 7 is shown as 007."""
    import openpyxl
    from openpyxl.utils import range_boundaries

    archive = ZipFile(io.BytesIO(data))
    _check_size(sum(part.file_size for part in archive.infolist()), name)
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        # A workbook that is read row by row does not tell of its merged cells.
        merged = re.findall(rb'mergeCell ref="([\w:]+)"', archive.read(sheet._worksheet_path))
        ranges = [range_boundaries(ref.decode()) for ref in merged]
        yield sheet.title, _filled_down(_worksheet(book, sheet), ranges)


def _worksheet(book: Any, sheet: Any) -> Rows:
    """From the cells that the file holds. `iter_rows` would make all those up to a far one too."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    dates = book.epoch, book._date_formats, book._timedelta_formats
    given = 0
    with sheet._get_source() as source:
        for number, found in WorkSheetParser(source, sheet._shared_strings, True, *dates).parse():
            cells = [ReadOnlyCell(sheet, **cell) for cell in found]
            if all(cell.value is None for cell in cells):
                continue
            texts = {
                cell.column: "" if cell.data_type == "e" else _shown(cell.value, cell.number_format)
                for cell in cells
                if cell.value is not None or cell.column <= MAX_COLUMNS
            }
            yield from ([] for _ in range(given + 1, number))
            yield [texts.get(column, "") for column in range(1, max(texts) + 1)]
            given = number


def _other_workbook(data: bytes, name: str) -> Iterator[tuple[str, Rows]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for one in (one for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible):
        sheet = book.get_sheet_by_name(one.name)
        shown = (list(map(_shown, cells)) for cells in sheet.to_python(skip_empty_area=False))
        merged = [(a[1] + 1, a[0] + 1, 0, b[0] + 1) for a, b in sheet.merged_cell_ranges or []]
        yield one.name, _filled_down(shown, merged)


def _filled_down(table: Rows, merged: list[tuple[int, int, int, int]]) -> Rows:
    """Excel keeps a merged cell's text in its first row alone, though it is meant for all."""
    bottoms = {(top, left - 1): bottom for left, top, _, bottom in merged}
    spans: dict[int, tuple[str, int]] = {}  # by column: the text, and the last row that it covers
    for row, cells in enumerate(table, 1):
        for column, text in enumerate(cells):
            if (row, column) in bottoms:
                spans[column] = text, bottoms[row, column]
        for column, (text, bottom) in spans.items():
            if row <= bottom:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        yield cells


def _shown(value: Any, pattern: str | None = None) -> str:
    """A cell as Excel shows it: 7 in the pattern `000` is `007`."""
    if value is None:
        return ""
    if isinstance(value, date | time):
        return DateCell(value.isoformat().removesuffix("T00:00:00"))
    if isinstance(value, int | float) and not isinstance(value, bool):
        zeros = len(pattern) if pattern and set(pattern) == {"0"} else 0
        return f"{value:.15g}".zfill(zeros)
    return trim(str(value))
