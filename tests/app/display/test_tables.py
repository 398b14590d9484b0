import csv

import pytest
from openpyxl import load_workbook

from app.display import tables

CHANGED_BY_EXCEL = ["1E5", "SEPT2", "3/4", "12:30", "50%", "(1)", "+A", "-A", "@A", "TRUE", "#N/A"]
PLAIN = ["Williams 82", "NA", "A*B*C", "Öküzgözü", 'two "lines"\nof, text']


@pytest.fixture
def table():
    return tables.Table("Names", ["Name", "Right"], [[n, 3] for n in CHANGED_BY_EXCEL + PLAIN])


def test_a_csv_guards_only_what_excel_would_change(table, tmp_path):
    tables.write([table], tmp_path / "names.CSV")
    with (tmp_path / "names.CSV").open(encoding="utf-8-sig", newline="") as stream:
        _, *rows = csv.reader(stream, quoting=csv.QUOTE_NONNUMERIC)
    assert rows == [[name, 3] for name in [f"\t{name}" for name in CHANGED_BY_EXCEL] + PLAIN]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(table, tmp_path):
    odd = tables.Table("Odd", ["File"], [["bell\a.jpg"], [None]])
    tables.write([table, odd], tmp_path / "names.xlsx")
    book = load_workbook(tmp_path / "names.xlsx")
    assert [list(row) for row in book["Names"].values][1:] == table.rows
    assert {cell.data_type for cell in book["Names"]["A"]} == {"s"}
    assert book["Odd"]["A2"].value == "bell\ufffd.jpg"
