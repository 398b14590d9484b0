from datetime import date

import pytest
from openpyxl import Workbook

from tests.unic.intake.builders import folder, labels, reasons, upload
from unic.errors import UnicError
from unic.intake import Options, Row, read, read_labels
from unic.intake.labels import columns
from unic.intake.sheets.tables import tables
from unic.intake.sheets.text import Decoder

CLEAN = "file,cultivar,stage,plant\nb/2.jpg,Öküzgözü,R1,7\na/1.jpg,Ak,,8\n"
FORMS = {
    "clean": CLEAN.encode(),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "code page": CLEAN.encode("cp1252"),
    "title and empty rows": ("Trial 3; plot photos\n\n" + CLEAN.replace("\n", "\n,,,\n")).encode(),
    "synonyms": CLEAN.replace("cultivar", "VARIETY").replace("plant", "Plot no.").encode(),
    "accession": CLEAN.replace("file,cultivar", "File Name,Accession").encode(),
    "backslashes": CLEAN.replace("b/", ".\\B\\").replace("a/", "C:\\leaves\\a\\").encode(),
    "bare names": CLEAN.replace("b/2.jpg", "2").replace("a/1.jpg", "1.JPG").encode(),
    "padding": CLEAN.replace(",", " ,\t").encode(),
}
AWKWARD = ["007", "NA", "1E5", "1-2", "A/B", "A*B*C", "=B73", "<b>", "Öküzgözü", "中黄13"]


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_sheet(form, tmp_path):
    folder(tmp_path, "a/1.jpg", "b/2.jpg", "a/3.jpg", files={"labels.csv": FORMS[form]})
    for source in (tmp_path, tmp_path / "labels.csv"):
        intake = read(source, tmp_path, Options(encoding="cp1252" if form == "code page" else None))
        assert [(e.name, e.cultivar, e.stage, e.plant) for e in intake.entries] == [
            ("b/2.jpg", "Öküzgözü", "R1", "7"),
            ("a/1.jpg", "Ak", None, "8"),
        ]
        assert reasons(intake) == {"a/3.jpg": "no row of labels.csv names it"}
        assert intake.notes == []


@pytest.mark.parametrize("first", AWKWARD)
def test_awkward_names_in_utf_8_are_not_taken_for_a_code_page(first, tmp_path):
    for second in [*AWKWARD, "Саперави", "コシヒカリ", "Mourvèdre"]:
        folder(tmp_path, files={"a.csv": f"file,cultivar\n1.jpg,{first}\n2.jpg,{second}\n"})
        assert [row.cultivar for row in read_labels(tmp_path / "a.csv")] == [first, second]


def test_awkward_names_stay_text(tmp_path):
    rows = [("file", "cultivar"), *((f"{n}.jpg", name) for n, name in enumerate(AWKWARD))]
    folder(tmp_path, files={"a.csv": "\n".join(map(",".join, rows))})
    book = workbook(*rows)
    for cell in book.active["B"]:
        cell.data_type = "s"
    book.save(tmp_path / "a.xlsx")
    intake = read(folder(tmp_path, *(file for file, _ in rows[1:])), tmp_path)
    assert [entry.cultivar for entry in intake.entries] == AWKWARD
    assert reasons(intake) == {}


def test_a_workbook_reads_as_excel_shows_it(tmp_path):
    header = ["Photo", "Variety", "Stage", "Plot", "Trial"]
    book = workbook(["Title"], header, ["1.jpg", 7, "#N/A", 412.0, date(2025, 6, 1)])
    book.active["B3"].number_format = "000"
    book.create_sheet("Notes", 0).append(["Sown in May"])
    book.save(tmp_path / "a.xlsx")
    assert read_labels(tmp_path / "a.xlsx") == [Row("1.jpg", "007", None, "412", "2025-06-01")]


def test_merged_cells_hold_for_each_of_their_rows(tmp_path):
    book = workbook(
        ["Trial 3"],
        ["Plot", "Photo", "Variety", "Split", "Blade"],
        [None, None, None, None, "Length", "Width"],
        [101, "1.jpg", "Ak", "test"],
        [None, "2.jpg"],
        [102, "3.jpg"],
        [None, "4.jpg", "NA"],
    )
    title_and_header = ["A1:F1", "A2:A3", "B2:B3", "C2:C3", "D2:D3", "E2:F2"]
    for cells in [*title_and_header, "A4:A5", "C4:C6", "D4:D5"]:
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert [(r.file, r.cultivar, r.plant, r.split) for r in read_labels(tmp_path / "a.xlsx")] == [
        ("1.jpg", "Ak", "101", "test"),
        ("2.jpg", "Ak", "101", "test"),
        ("3.jpg", "Ak", "102", None),
        ("4.jpg", "NA", None, None),
    ]


def test_labels_on_two_worksheets(tmp_path):
    book = workbook(["file", "cultivar"], ["1.jpg", "Ak"])
    other = book.copy_worksheet(book.active)
    other.title, other["A2"], other["B2"] = "South", "2.jpg", "NA"
    book.save(folder(tmp_path, "1.jpg", "2.jpg") / "a.xlsx")
    assert labels(read(tmp_path, tmp_path)) == [("Ak", None), ("NA", None)]
    assert labels(read(tmp_path, tmp_path, Options(roles={"a.xlsx/South": "none"}))) == [
        ("Ak", None)
    ]


def test_a_name_that_excel_made_a_date(tmp_path):
    workbook(["file", "cultivar"], ["1.jpg", date(2025, 1, 2)]).save(tmp_path / "a.xlsx")
    with pytest.raises(UnicError, match=r"Row 2 .* date"):
        read_labels(tmp_path / "a.xlsx")


def test_a_corrected_sheet_needs_no_photos(tmp_path):
    folder(tmp_path, files={"a.csv": "checksum,cultivar,split\nabc,\t=B73,Val\n"})
    assert read_labels(tmp_path / "a.csv") == [Row(cultivar="=B73", split="train", checksum="abc")]


def test_plants_numbered_within_plots_stay_apart(tmp_path):
    folder(tmp_path, files={"a.csv": "file,plot,plant\na,101,1\nb,102,1"})
    assert [row.plant for row in read_labels(tmp_path / "a.csv")] == ["101/1", "102/1"]


def test_field_book_photos_join_on_the_plot(tmp_path):
    sheet = "plot_id,seed_name\nT_1,Ak\nT_1_2,NA\nT_3,Ak\nT_4,Ak\nT_4,NA\n"
    photos = [f"{plot}_leaf_top_2025-06-01-10-20-30.jpg" for plot in ("T_1", "T_1_2", "T_4", "T_9")]
    intake = read(folder(tmp_path, *photos, files={"field.csv": sheet}), tmp_path)
    assert [(e.cultivar, e.plant) for e in intake.entries] == [("Ak", "T_1"), ("NA", "T_1_2")]
    assert reasons(intake) == {
        photos[2]: "rows 5 and 6 label its plot differently",
        photos[3]: "no row of field.csv names it",
    }


def test_each_row_without_a_photo_has_its_reason(tmp_path):
    outside = folder(tmp_path, "out.jpg") / "out.jpg"
    rows = ["file,cultivar", "a/1.jpg,Ak", "1.jpg,Ak", "b/1.jpg,", "gone.jpg,Ak", ",Ak"]
    rows += ["../out.jpg,Ak", f"{outside},Ak", "2.jpg," + "x" * 201]
    source = folder(
        tmp_path / "in", "a/1.jpg", "b/1.jpg", "2.jpg", files={"a.csv": "\n".join(rows)}
    )
    intake = read(source, tmp_path)
    causes = {"1.jpg": "could mean", "b/1.jpg": "no cultivar", "gone.jpg": "no such photo"}
    causes |= {"row 6": "no file", "../out.jpg": "outside", str(outside): "outside"}
    causes |= {"2.jpg": "200 characters"}
    assert [entry.name for entry in intake.entries] == ["a/1.jpg"]
    assert {name: causes[name] in why for name, why in reasons(intake).items()} == dict.fromkeys(
        causes, True
    )


def test_loose_uploads_are_not_given_a_guessed_row(tmp_path):
    sheet = {"a.csv": b"file,cultivar\nAk/1.jpg,Ak\nB/1.jpg,B\nB/2.jpg,B"}
    intake = read(upload(tmp_path, "1.jpg", "2.jpg", files=sheet), tmp_path)
    assert [(entry.name, entry.cultivar) for entry in intake.entries] == [("2.jpg", "B")]


def test_a_test_folder_holds_under_a_sheet_without_splits(tmp_path):
    folder(tmp_path, "test/1.jpg", "2.jpg", files={"a.csv": "file,plot\ntest/1.jpg,1\n2.jpg,2"})
    intake = read(tmp_path, tmp_path, Options("Ak"))
    assert [entry.split for entry in intake.entries] == ["test", "train"]


@pytest.mark.parametrize("name", ["yields.csv", "damaged.xlsx", "old.xls", "readme.txt"])
def test_an_unrelated_sheet_leaves_the_folders_to_label(name, tmp_path):
    intake = read(folder(tmp_path, "Ak/1.jpg", files={name: "Plot,Variety\n1,B"}), tmp_path)
    assert (labels(intake), list(reasons(intake))) == ([("Ak", None)], [name])


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("", "no header"),
        ("1.jpg,Ak", "gives these photos “column 2”"),
        ("file,cultivar\n", "no header with rows"),
        ("file,Variety,Accession\n1.jpg,A,B", "“Variety”, “Accession” could each"),
        ("file,cultivar\n1.jpg,Pinot, gris", "Row 2 .* more cells"),
        ('file,cultivar\n1.jpg,"Ak\n2.jpg,Ak', "quotation mark is left open"),
        ("file,cultivar,split\n1.jpg,Ak,holdout", "Row 2 .*holdout"),
        ("file,cultivar\nother.jpg,Ak", "other.jpg: row 2"),
        ("file,cultivar\n" + "1.jpg,Ak\n" * 4, "limit of 3 rows"),
    ],
)
def test_a_sheet_that_cannot_be_used_names_the_cause(sheet, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "MAX_ROWS", 3)
    with pytest.raises(UnicError, match=cause):
        read(folder(tmp_path, "1.jpg", files={"a.csv": sheet}) / "a.csv", tmp_path)


def test_two_sheets_that_disagree(tmp_path):
    files = {f"{name}.csv": f"file,cultivar\n1.jpg,{name}" for name in "ab"}
    with pytest.raises(UnicError, match="Several sheets label these photos"):
        read(folder(tmp_path, "1.jpg", files=files), tmp_path)
    assert labels(read(tmp_path / "b.csv", tmp_path)) == [("b", None)]


def test_formats_in_the_farthest_cells_add_nothing_to_a_table(tmp_path):
    book = workbook(("file", "cultivar"), (), ("1.jpg", "Ak"))
    for cell in ("XFD1", "XFD2", "XFD3", "A1048576"):
        book.active[cell].number_format = "0.0"
    book.save(path := tmp_path / "a.xlsx")
    [[table]] = tables(path, path.name, Decoder()).values()
    assert list(table.rows) == [["file", "cultivar", ""], [], ["1.jpg", "Ak", ""]]
