"""The cells of a CSV, TSV or Excel file, as text."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import date, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from unic.errors import UnicError
from unic.files.photos import MAX_BYTES
from unic.intake.paths import OTHER_WORKBOOK_SUFFIXES, WORKBOOK_SUFFIXES, suffix
from unic.intake.records import Remarks
from unic.intake.text import SHEET, as_text
from unic.names import trim

Table = Iterator[list[str]]


class NotLabels(UnicError):
    """A file that holds no table of labels. Among photos in folders, it can be passed over."""


class DateCell(str):
    """A cell that Excel holds as a date, which is what it makes of a name such as `1-2`."""


def tables(path: Path, name: str, remarks: Remarks) -> list[Table]:
    """The tables that a file may hold: one per worksheet, or one per possible separator."""
    if suffix(name) in OTHER_WORKBOOK_SUFFIXES:
        raise NotLabels(f"“{name}” is in a format that is not read. Save it as .xlsx or CSV.")
    if suffix(name) in WORKBOOK_SUFFIXES:
        return _worksheets(_read(path, name), name)
    text = read_text(path, name, remarks)
    return [_separated(text, separator, name) for separator in ",;\t|"]


def read_text(path: Path, name: str, remarks: Remarks) -> str:
    if (text := as_text(_read(path, name), SHEET, name, remarks)) is None:
        # A label sheet in a rare encoding must stop the import; a stray text file need not.
        problem = NotLabels if suffix(name) == ".txt" else UnicError
        raise problem(f"“{name}” is not text in a known encoding: {SHEET.remedy}.")
    return text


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
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield [trim(cell) for cell in cells]
    except csv.Error as error:
        raise NotLabels(
            f"“{name}” cannot be read at line {reader.line_num}. Is a quotation mark left open?"
        ) from error


def _worksheets(data: bytes, name: str) -> list[Table]:
    import openpyxl
    from openpyxl.utils import range_boundaries

    damaged = NotLabels(f"“{name}” is damaged, has a password, or is not an Excel workbook.")

    def rows(sheet: Any) -> Table:
        sheet.reset_dimensions()  # some programs state a size that leaves rows out
        try:
            # A workbook that is read row by row does not tell of its merged cells.
            merged = re.findall(rb'mergeCell ref="([\w:]+)"', archive.read(sheet._worksheet_path))
            shown = ([_shown(cell) for cell in cells] for cells in sheet.iter_rows())
            yield from _filled_down(shown, [range_boundaries(ref.decode()) for ref in merged])
        except Exception as error:
            raise damaged from error

    try:
        archive = ZipFile(io.BytesIO(data))
        _check_size(sum(part.file_size for part in archive.infolist()), name)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except NotLabels:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise
        raise damaged from error
    return [rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _filled_down(table: Table, merged: list[tuple[int, int, int, int]]) -> Table:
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


def _shown(cell: Any) -> str:
    """A cell as Excel shows it: 7 in the format `000` is `007`. An error value is blank."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, date | time):
        return DateCell(value.isoformat().removesuffix("T00:00:00"))
    if isinstance(value, int | float) and not isinstance(value, bool):
        zeros = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return f"{value:.15g}".zfill(zeros)
    return trim(str(value))
