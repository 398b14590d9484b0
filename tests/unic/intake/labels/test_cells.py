import pytest

from tests.unic.intake.builders import answered, asked, folder, known
from unic.intake import read

R = '"plot","accession","plant","stage"\n101,"Ak",NA,NA\n102,NA,NA,"V3"\n103,#N/A,NA,"V3"'


def source(root, sheet):
    return folder(root, "101_1.jpg", "102_1.jpg", "103_1.jpg", files={"book.csv": sheet})


def found(intake):
    return [(entry.cultivar, entry.stage, entry.plant) for entry in intake.entries]


def test_na_is_empty_and_the_user_says_whether_it_is_a_cultivar_too(tmp_path):
    both = [("Ak", None, "101"), ("NA", "V3", "102")]
    assert found(answered(source(tmp_path, R), "NA=none")) == both[:1]
    assert found(answered(tmp_path, "NA=cultivar")) == both
    assert found(read(tmp_path, tmp_path, known=known("NA"))) == both


def test_na_is_a_name_unless_the_sheet_shows_otherwise(tmp_path):
    intake = read(source(tmp_path, "plot,accession\n101,NA\n102,N/A\n103,#REF!"), tmp_path)
    assert found(intake) == [("NA", None, "101")]
    assert "cultivar NA" in asked(source(tmp_path, '"plot","accession"\n101,"Ak"\n102,NA')).why


@pytest.mark.parametrize("empty", ["-", ".", "?", "#\u041d/\u0414"])
def test_a_sign_for_nothing_is_no_name(empty, tmp_path):
    sheet = f"plot,accession,stage\n101,Ak,{empty}\n102,{empty},V3"
    assert found(read(source(tmp_path, sheet), tmp_path)) == [("Ak", None, "101")]


@pytest.mark.parametrize(("second", "plots"), [("102.0", "101 102"), ("101.1", "101.0 101.1")])
def test_a_whole_number_loses_its_point_unless_others_need_theirs(second, plots, tmp_path):
    sheet = f"file,Plot,Variety\n101_1.jpg,101.0,Ak\n102_1.jpg,{second},Ak"
    assert [one.plant for one in read(source(tmp_path, sheet), tmp_path).entries] == plots.split()


@pytest.mark.parametrize(
    "header",
    [
        "小区号,品种名称,生育期",
        "Parcela,Nombre de la variedad,Estadio",
        "PARCELA,Genótipo,Estádio fenológico",
        "N° parcelle,Variete,Stade",
        "Parzellen-Nr.,Sortenname,Stadium",
        "PLOT_NO,DESIGNATION,Stage",
    ],
)
def test_usual_headings_need_no_question(header, tmp_path):
    intake = read(source(tmp_path, f"{header}\n101,Ak,véraison\n102,B,"), tmp_path)
    assert found(intake) == [("Ak", "véraison", "101"), ("B", None, "102")]
