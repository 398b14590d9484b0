"""The cells of a workbook, as its program shows them."""

import io
import re
from collections.abc import Iterator
from datetime import date, time
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from unic.errors import UnicError
from unic.files.photos import MAX_BYTES
from unic.names import trim

MAX_COLUMNS = 200
HEADER_WITHIN = 50  # rows, counting titles and empty ones
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how an .xls begins
# An OpenDocument cell that holds a number, and shows it with zeros in front.
_PADDED = re.compile(rb'office:value="[\d.]+"([^>]*>\s*<text:p>(0\d+)</text:p>)')


class NotLabels(UnicError):
    """A file that holds no table of labels. Among photos in folders, it can be passed over."""


class DateCell(str):
    """A cell that Excel holds as a date, which is what it makes of a name such as `1-2`."""


class _Merged(NamedTuple):
    """Cells that are merged down a column. All three count from 0, and `bottom` is included."""

    column: int
    top: int
    bottom: int


def worksheets(data: bytes, name: str) -> dict[str, list[list[str]]]:
    """The visible ones, by title. The content tells the format, whatever the suffix."""
    try:
        if data.startswith(_COMPOUND_FILE):
            return dict(_xls(data))
        archive = ZipFile(io.BytesIO(data))
        check_size(sum(part.file_size for part in archive.infolist()), name)
        return dict(_ods(archive) if "content.xml" in archive.namelist() else _xlsx(data, archive))
    except UnicError:
        raise
    except Exception as error:  # The readers pass on whatever their ZIP and XML parsers raise.
        raise NotLabels(f"“{name}” is damaged, has a password, or is no workbook.") from error


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise NotLabels(f"“{name}” holds more than the limit of {MAX_BYTES // 10**6} MB a sheet.")


def shown(value: Any, pattern: str | None = None) -> str:
    """A cell as Excel shows it: 7 in the pattern `000` is `007`."""
    if value is None:
        return ""
    if isinstance(value, date | time):
        return DateCell(value.isoformat().removesuffix("T00:00:00"))
    if isinstance(value, int | float) and not isinstance(value, bool):
        zeros = len(pattern) if pattern and set(pattern) == {"0"} else 0
        return f"{value:.15g}".zfill(zeros)
    return trim(str(value))


def _xlsx(data: bytes, archive: ZipFile) -> Iterator[tuple[str, list[list[str]]]]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    merged = _merged_in_xlsx(archive)
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # Some programs state them wrongly.
        # A format in a far column would make each row that long, so the top rows set the width.
        top = sheet.iter_rows(max_row=HEADER_WITHIN, values_only=True)
        width = max((_filled_width(values) for values in top), default=0)
        rows = [_xlsx_row(cells) for cells in sheet.iter_rows(max_col=width + 1)]
        yield sheet.title, _filled_down(rows, merged[sheet.title])


def _filled_width(values: tuple[Any, ...]) -> int:
    near = values[:MAX_COLUMNS]
    far_are_empty = values.count(None) - near.count(None) == len(values) - len(near)
    places = enumerate(near if far_are_empty else values, 1)
    return max((place for place, value in places if value is not None), default=0)


def _xlsx_row(cells: tuple[Any, ...]) -> list[str]:
    texts = [
        "" if cell.value is None or cell.data_type == "e" else shown(cell.value, cell.number_format)
        for cell in cells
    ]
    return texts if any(texts) else []


def _merged_in_xlsx(archive: ZipFile) -> dict[str, list[_Merged]]:
    """By worksheet. openpyxl does not tell of them when it reads row by row."""
    from openpyxl.utils import range_boundaries

    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    merged: dict[str, list[_Merged]] = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        [target] = (targets[id] for key, id in sheet.items() if key.endswith("}id"))
        part = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        ranges = re.findall(rb'mergeCell ref="([\w:]+)"', part)
        merged[sheet.attrib["name"]] = [
            _Merged(left - 1, top - 1, bottom - 1)
            for left, top, _, bottom in (range_boundaries(one.decode()) for one in ranges)
        ]
    return merged


def _xls(data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return ""
        if cell.ctype == xlrd.XL_CELL_DATE:
            return shown(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return shown(bool(cell.value))
        if cell.ctype != xlrd.XL_CELL_NUMBER:
            return shown(cell.value)
        pattern = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return shown(cell.value, pattern and pattern.format_str)

    for sheet in book.sheets():
        if not sheet.visibility:
            rows = [list(map(text, cells)) for cells in sheet.get_rows()]
            merged = [_Merged(left, top, end - 1) for top, end, left, _ in sheet.merged_cells]
            yield sheet.name, _filled_down(rows, merged)


def _ods(archive: ZipFile) -> Iterator[tuple[str, list[list[str]]]]:
    """calamine gives a number's value and not its text, so padded ones are first made text."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    content = _PADDED.sub(rb'office:string-value="\2"\1', archive.read("content.xml"))
    with ZipFile(data := io.BytesIO(), "w") as copy:
        for part in ("mimetype", "META-INF/manifest.xml"):
            copy.writestr(part, archive.read(part))
        copy.writestr("content.xml", content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data.getvalue()))
    for one in book.sheets_metadata:
        if one.visible == SheetVisibleEnum.Visible:
            values = book.get_sheet_by_name(one.name).to_python(skip_empty_area=False)
            yield one.name, [list(map(shown, cells)) for cells in values]


def _filled_down(rows: list[list[str]], merged: list[_Merged]) -> list[list[str]]:
    """Excel keeps a merged cell's text in its first row alone, though it is meant for all."""
    for column, top, bottom in merged:
        if top < len(rows) and column < len(rows[top]):
            for cells in rows[top + 1 : bottom + 1]:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = rows[top][column]
    while rows and not any(rows[-1]):
        rows.pop()
    return rows
