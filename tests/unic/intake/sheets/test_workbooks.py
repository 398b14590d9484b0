from datetime import date
from zipfile import ZipFile

import pytest
import xlwt

from unic.errors import UnicError
from unic.intake import Row, read_labels


def xls(*rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Design")
    for i, cells in enumerate(rows):
        for j, (value, pattern) in enumerate(cells):
            sheet.write(i, j, value, xlwt.easyxf(num_format_str=pattern))
    return book, sheet


def test_an_xls_reads_as_excel_shows_it(tmp_path):
    header = [(name, "General") for name in ("Plot", "Variety", "Stage")]
    book, sheet = xls(header, [(101, "General"), (7, "000")], [(102, "0"), (12, "000")])
    sheet.write_merge(1, 2, 2, 2, "R1")
    book.save(path := tmp_path / "a.xls")
    assert read_labels(path) == [Row(None, "007", "R1", "101"), Row(None, "012", "R1", "102")]
    xls(header, [(101, "0"), (date(2025, 1, 2), "D-MMM")])[0].save(path)
    with pytest.raises(UnicError, match="has the date 2025-01-02"):
        read_labels(path)


def test_an_ods_keeps_the_zeros_that_it_shows(tmp_path):
    def cell(text, value=None):
        kind = f'"float" office:value="{value}" calcext:value-type="float"' if value else '"string"'
        return (
            f"<table:table-cell office:value-type={kind}><text:p>{text}</text:p></table:table-cell>"
        )

    rows = [cell("Plot") + cell("Variety"), cell("101", 101) + cell("007", 7)]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with ZipFile(path := tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="Design">{body}</table:table>'
        book.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    assert read_labels(path) == [Row(cultivar="007", plant="101")]
