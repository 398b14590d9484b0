import shutil
from pathlib import Path

import pytest

from tests.unic.intake.builders import answered, asked, folder, known, labels
from unic.intake import Options, Unlabelled, read

SITES = ["EAST/101_1.jpg", "EAST/102_1.jpg", "WEST/201_1.jpg"]
LABELLED = '[{"image": "/up/3f-a.jpg", "choice": "Ak"}, {"image": "/up/9c-b.jpg", "choice": "Ak"}]'
TIME = "2025-06-01-10-20-30"


def cultivars(intake):
    return [cultivar for cultivar, _ in labels(intake)]


@pytest.mark.parametrize("heading", ["LOCATION", "Farm"])
def test_folders_that_repeat_a_column_are_that_column(heading, tmp_path):
    sheet = f"{heading},PLOT,TREATMENT\nEAST,101,Ak\nEAST,102,Nazli\nWEST,201,Ak"
    source = folder(tmp_path, *SITES, files={"book.csv": sheet})
    assert cultivars(answered(source, "TREATMENT=cultivar")) == ["Ak", "Nazli", "Ak"]


@pytest.mark.parametrize(
    ("photos", "files", "cause"),
    [
        ("101_1 101_2 102_1", {}, "named by plots"),
        ("101 102 103", {}, "named by plots"),
        ("IMG_7", {"labels.csv": "Plot,Variety\n"}, "no header with rows"),
        ("EAST/101_1 WEST/102_1", {"labels.csv": "Plot,Variety\n"}, "no header with rows"),
        ("train/images/a", {"data.yaml": "names: [Ak]"}, "data.yaml"),
        ("day/a night/b", {"_annotations.coco.json": "{}"}, "coco.json"),
        ("day/a night/b", {"June.json": LABELLED}, "June.json"),
        ("a b", {"June.xml": '<i name="a.jpg"><tag label="Ak"/></i><i name="b.jpg"/>'}, "June"),
        ("images/IMG_7", {}, "no cultivar's name"),
        ("EAST/a WEST/b", {"book.csv": "Plot,Variety\n1,Ak\n2,Nazli"}, "other cultivars"),
        ("EAST/a WEST/b", {"book.csv": "Site,Plot,Code\nEAST,1,A\nWEST,2,B"}, "are the “Site”"),
        ("a b", {"e.csv": "id,image,choice\n7,x.jpg,Ak\n8,y.jpg,Nazli"}, "x.jpg: row 2"),
        (f"height/height_101_{TIME} lodging/lodging_101_{TIME}", {}, "Field Book's traits"),
    ],
)
def test_a_folder_is_no_cultivar_unasked_where_something_speaks_against_it(
    photos, files, cause, tmp_path
):
    source = folder(tmp_path / "North", *(f"{name}.jpg" for name in photos.split()), files=files)
    assert cause in asked(source).why
    assert set(cultivars(read(source, tmp_path, Options("Ak")))) == {"Ak"}


@pytest.mark.parametrize(
    "text", ['{"sizes": {"a.jpg": 7, "b.jpg": 9}}', '{"title": "a.jpg", "tags": []}', "labels"]
)
def test_a_file_that_does_not_label_the_photos_raises_no_question(text, tmp_path):
    source = folder(tmp_path, "Ak/a.jpg", "Nazli/b.jpg", files={"June.json": text})
    assert cultivars(read(source, tmp_path)) == ["Ak", "Nazli"]


def test_a_labelling_tools_file_is_noticed_in_a_zip_too(tmp_path):
    source = folder(tmp_path / "North", "day/a.jpg", "night/b.jpg", files={"June.json": LABELLED})
    archive = Path(shutil.make_archive(tmp_path / "North", "zip", source))
    with pytest.raises(Unlabelled, match="June"):
        read(archive, tmp_path / "scratch")


def test_plots_need_no_question_in_a_known_cultivars_folder_and_none_to_be_measured(tmp_path):
    source = folder(tmp_path / "Ak", "101_1.jpg", "102_1.jpg")
    assert isinstance(asked(source), Unlabelled)
    assert cultivars(read(source, tmp_path, known=known("Ak"))) == ["Ak", "Ak"]


def test_numbers_do_not_overrule_folders_with_names(tmp_path):
    def beside_folders(heading, first="41", second="38"):
        sheet = {"counts.csv": f"Photo,{heading}\na.jpg,{first}\nb.jpg,{second}"}
        return folder(tmp_path / heading, "Ak/a.jpg", "Nazli/b.jpg", files=sheet)

    assert cultivars(read(beside_folders("Seed no"), tmp_path)) == ["Ak", "Nazli"]
    assert cultivars(answered(beside_folders("Accession"), "folder 1=")) == ["Ak", "Nazli"]
    assert cultivars(answered(beside_folders("Accession"), "Accession=")) == ["41", "38"]
    assert cultivars(read(beside_folders("Seed (g)", "4.1"), tmp_path)) == ["Ak", "Nazli"]
    for column in (("Seed", "4.1"), ("Seed ID", "L-1", "L-2"), ("材料", "叶片", "叶片")):
        assert cultivars(answered(beside_folders(*column), "folder 1=")) == ["Ak", "Nazli"]


@pytest.mark.parametrize("second", ["Local", ""])
@pytest.mark.parametrize(
    ("number", "name"),
    [
        ("Accession number", "Accession name"),
        ("Accession number", "Cultivar"),
        ("Accession", "Cultivar name"),
        ("Acc. No.", "Variety"),
        ("Numéro d'accession", "Variété"),
        ("统一编号", "品种名称"),
    ],
)
def test_accessions_are_not_merged_or_lost_by_their_names(number, name, second, tmp_path):
    sheet = {"a.csv": f"{number},{name}\nVT 1,Local\nVT 2,{second}"}
    source = folder(tmp_path, "VT 1_1.jpg", "VT 2_1.jpg", files=sheet)
    assert cultivars(answered(source, f'"{number}=cultivar')) == ["VT 1", "VT 2"]


def test_a_question_shows_photos_with_the_labels_that_an_answer_would_give(tmp_path):
    source = folder(tmp_path, "Ak_R1_1.jpg", "Ak_R1_2.jpg", "Nazli_R5_1.jpg")
    examples = asked(source).examples({"cultivar": "name 1", "stage": "name 2"}, most=2)
    assert [(one.path.name, *one.labels.values()) for one in examples] == [
        ("Ak_R1_2.jpg", "Ak", "R1"),
        ("Nazli_R5_1.jpg", "Nazli", "R5"),
    ]


@pytest.mark.parametrize(("collection", "asks"), [("", True), ("Ak Nazli", False)])
def test_folders_that_are_known_cultivars_are_not_taken_for_stages(collection, asks, tmp_path):
    sheet = {"tags.csv": "file,cultivar\nAk/1.jpg,Nazli\nNazli/2.jpg,Ak"}
    source = folder(tmp_path, "Ak/1.jpg", "Nazli/2.jpg", files=sheet)
    found = read(source, tmp_path, known=known(collection))
    assert any("Are they stages?" in note for note in found.notes) == asks
