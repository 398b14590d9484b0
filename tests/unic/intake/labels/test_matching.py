from dataclasses import replace

import pytest

from tests.unic.intake.builders import answered, asked, folder, known, reasons
from unic.intake import Options, read, read_plots

PLOTS = "Plot,Variety\n101,Ak\n102,Nazli"
TIME = "2025-06-01-10-20-30"


def source(root, photos, sheet):
    names = (f"{name}.jpg" for name in photos.split())
    return folder(root / "Trial", *names, files={"book.csv": sheet})


def cultivars(intake):
    return " ".join(entry.cultivar for entry in sorted(intake.entries, key=lambda one: one.name))


@pytest.mark.parametrize(
    ("photos", "sheet", "expected"),
    [
        (
            "1 2",
            "id,image,cultivar\n1,/up/156005c5-2.jpg,Nazli\n2,/up/f3ccdd27-1.jpg,Ak",
            "Ak Nazli",
        ),
        (f"height/height_101_{TIME} lodging/stem_lodging_102_{TIME}", PLOTS, "Ak Nazli"),
        (f"101_picture_1_{TIME} height_102_{TIME}", PLOTS, "Ak Nazli"),
        ("10-07-2025_101 10-07-2025_102", PLOTS + "\n10,Dimnit", "Ak Nazli"),
        ("1_1 1_2 2_1 2_2", "Plot,Variety\n1,Ak\n2,Nazli\n3,Dimnit", "Ak Ak Nazli Nazli"),
        ("1_2 2_3", "Plot,Range,Variety\n1,1,Dimnit\n2,1,Ak\n3,2,Nazli", "Ak Nazli"),
        ("VT1_1 VT2_1", "ACCENUMB,GENUS\nVT1,Vitis\nVT2,Vitis", "VT1 VT2"),
        ("Ak_1 Ak_2 Nazli_1", "Plot,Variety\n1,Nazli\n2,Ak\n3,Ak", "Ak Ak Nazli"),
        ("1_4 2_4", "Plot,Range,Row,Variety\n101,1,4,Ak\n102,2,4,Nazli", "Ak Nazli"),
        ("Rep1/1_1 Rep2/1_1", "Rep,Plot,Variety\n1,1,Ak\n2,1,Nazli", "Ak Nazli"),
        ("101_1 102_1", "Plot,Variety\n\uff11\uff10\uff11,Ak\n102,Nazli", "Ak Nazli"),
    ],
    ids=[
        "a task's id",
        "attachments",
        "photos and attachments",
        "a date first",
        "a counter",
        "a range first",
        "accession numbers",
        "cultivars and a counter",
        "range and row",
        "plots that start again in each replicate",
        "full-width digits",
    ],
)
def test_the_one_reading_that_explains_the_names_needs_no_question(
    photos, sheet, expected, tmp_path
):
    assert cultivars(read(source(tmp_path, photos, sheet), tmp_path)) == expected


@pytest.mark.parametrize(
    ("photos", "sheet", "answer"),
    [
        ("10-07-2025_10 10-07-2025_11", "Plot,Variety\n10,Ak\n11,Nazli", "Plot=file"),
        ("IMG_0101 IMG_0102", PLOTS, "Plot=file"),
        ("1_2 2_3", "Plot,Variety\n1,Dimnit\n2,Ak\n3,Nazli", "name 2=plot"),
        ("1 2", "Plot,Photo,Variety\n1,a.jpg,Ak\n2,b.jpg,Nazli", "Plot=file"),
        (
            f"leaf_3_1_{TIME} leaf_3_2_{TIME}",
            "Plot,Variety\n1,Ak\n2,Nazli\n3,Dimnit",
            "name 3=plot",
        ),
        ("1-3_3 2-3_4", "Plot,Variety\n1,Ak\n2,Nazli\n3,Dimnit\n4,Ak", "Plot=file"),
        ("1 2", ",plot,variety\n1,101,Ak\n2,102,Nazli", "column 1=file"),
    ],
    ids=[
        "short numbers",
        "a camera's numbers",
        "two numbers",
        "other files are named",
        "a trait with a number",
        "a number that is no whole part",
        "the rows' own numbers",
    ],
)
def test_a_number_that_may_be_chance_takes_one_answer(photos, sheet, answer, tmp_path):
    intake = answered(source(tmp_path, photos, sheet), answer)
    assert cultivars(intake) == "Ak Nazli"
    assert all(entry.plant for entry in intake.entries)


def test_a_folder_for_each_day_is_no_plot(tmp_path):
    root = source(tmp_path, "2025/07/10/a 2025/07/11/b", "Plot,Variety\n10,Ak\n11,Nazli")
    assert "cannot be joined" in asked(root).why


@pytest.mark.parametrize("other", ["Williams 82_1.jpg", "PI 88788B.jpg"])
def test_a_longer_name_is_another_accession(other, tmp_path):
    sheet = {"a.csv": "Accession,Origin\nWilliams,US\nPI 88788,CN"}
    root = folder(tmp_path, "PI 88788_1.jpg", "Williams_1.jpg", other, files=sheet)
    intake = read(root, tmp_path)
    assert (cultivars(intake), list(reasons(intake))) == ("PI 88788 Williams", [other])


def test_label_studios_addresses_and_boxes_are_read(tmp_path):
    sheet = """image,label
/data/local-files/?d=a.jpg,"[{""x"": 1.5, ""rectanglelabels"": [""Ak""]}]"
/data/upload/1/156005c5-leaf_2.jpg,Nazli
/data/upload/1/f3ccdd27-both.jpg,"{""choices"": [""Ak"", ""Nazli""]}"
"""
    root = folder(tmp_path, "a.jpg", "leaf (2).jpg", "both.jpg", files={"a.csv": sheet})
    intake = read(root, tmp_path)
    assert (cultivars(intake), list(reasons(intake))) == ("Ak Nazli", ["both.jpg"])


def test_a_remembered_folder_gives_way_to_a_column_of_known_names(tmp_path):
    first = source(tmp_path / "first", "Ak/a Nazli/b", "Plot,Variety\n901,X\n902,Y")
    habit = read(first, tmp_path, Options(roles={"folder 1": "cultivar"})).reading
    later = source(tmp_path / "later", "EAST/101_1 WEST/102_1", PLOTS)
    collection = replace(known("Ak Nazli"), readings=habit)
    assert cultivars(read(later, tmp_path, known=collection)) == "Ak Nazli"


def test_an_id_never_stands_in_for_files_that_are_not_there(tmp_path):
    sheet = "id,image,cultivar\n1,b.jpg,Nazli\n2,a.jpg,Ak"
    assert "b.jpg: row 2 names it" in asked(source(tmp_path, "1 2", sheet)).why


@pytest.mark.parametrize(
    ("heading", "year", "trials"),
    [
        ("Location", "", "EAST WEST"),
        ("Farm", "", "EAST WEST"),
        ("地点", "2025", "2025_EAST 2025_WEST"),
    ],
)
def test_each_site_is_a_trial(heading, year, trials, tmp_path):
    rows = ["EAST,101,Ak", "EAST,102,Nazli", "WEST,101,Nazli", "WEST,102,Ak"]
    sheet = "\n".join([f"{heading},Plot,Variety,Year", *(f"{row},{year}" for row in rows)])
    root = source(tmp_path, "EAST/101_1 WEST/101_1", sheet)
    east, west = (name.replace("_", " ") for name in trials.split())
    entries = read(root, tmp_path).entries
    assert [(one.trial, one.cultivar) for one in entries] == [(east, "Ak"), (west, "Nazli")]
    assert [row.trial for row in read_plots(root / "book.csv", "a.csv")] == [east] * 2 + [west] * 2


def test_the_folder_that_was_chosen_can_be_the_site(tmp_path):
    sheet = "Site,Plot,Variety\nEAST,101,Ak\nWEST,101,Nazli"
    root = folder(tmp_path / "WEST", "101_1.jpg", files={"book.csv": sheet})
    assert cultivars(read(root, tmp_path)) == "Nazli"


def test_where_an_accession_comes_from_is_no_trial(tmp_path):
    sheet = "Plot,Variety,Location\n1,Ak,Konya\n2,Ak,Konya\n3,Nazli,Adana\n4,Nazli,Adana"
    entries = read(source(tmp_path, "1_1 3_1", sheet), tmp_path).entries
    assert [(one.trial, one.columns["Location"]) for one in entries] == [
        (None, "Konya"),
        (None, "Adana"),
    ]


def test_a_databases_subplots_are_no_plots_and_its_study_is_the_trial(tmp_path):
    lines = ["studyYear,studyName,germplasmName,observationLevel,observationUnitName,plotNumber"]
    for plot, name in ((101, "Ak"), (102, "Nazli")):
        lines += [f"2025,T,{name},plot,T_{plot},{plot}", f"2025,T,{name},subplot,T_{plot}_s,{plot}"]
    root = source(tmp_path, "101_1", "\n".join(lines))
    plots = read_plots(root / "book.csv", "book.csv")
    assert [(row.trial, row.plant) for row in plots] == [("T", "T_101"), ("T", "T_102")]
    intake = read(root, tmp_path)
    assert [one.plant for one in (*intake.entries, *intake.absent)] == ["T_101", "T_102"]


def test_a_row_without_a_photo_is_told_and_a_damaged_photo_only_once(tmp_path):
    root = source(tmp_path, "a", "file,label\na.jpg,Ak\ncut.jpg,Ak\ngone.jpg,Ak")
    intake = read(folder(root, files={"cut.jpg": ""}), tmp_path)
    assert [one.name for one in intake.left_out] == ["cut.jpg", "gone.jpg"]
    assert reasons(intake)["cut.jpg"] == "the file is empty"


def test_a_column_for_each_class_gives_the_cultivar(tmp_path):
    sheets = {
        "train/_classes.csv": "filename, Ak, Nazli\na.jpg, 1, 0\nboth.jpg, 1, 1",
        "valid/_classes.csv": "filename, Ak, Nazli\nb.jpg, 0, 1",
    }
    root = folder(tmp_path, "train/a.jpg", "train/both.jpg", "valid/b.jpg", files=sheets)
    intake = read(root, tmp_path)
    assert (cultivars(intake), list(reasons(intake))) == ("Ak Nazli", ["train/both.jpg"])


@pytest.mark.parametrize(("second", "expected"), [("Nazli", "Ak Nazli"), ("Ak", "X17 Ak")])
def test_a_synonym_leads_to_a_known_cultivar_that_has_no_row(second, expected, tmp_path):
    root = source(tmp_path, "101_1 102_1", f"plot,accession,synonyms\n101,X17,Ak\n102,{second},")
    assert cultivars(read(root, tmp_path, Options(), known("Ak Nazli"))) == expected
