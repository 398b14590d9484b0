import pytest

from tests.unic.intake.builders import folder
from unic import Task, UnicError


def taught(root, **given):
    photos = Task.from_folder(root, **given).photos
    return [(str(one.path.relative_to(root)).replace("\\", "/"), one.cultivar) for one in photos]


def test_the_test_photos_of_a_split_folder_are_not_taught(tmp_path):
    root = folder(tmp_path, "train/Ak/1.jpg", "val/B/1.jpg", "test/Ak/1.jpg", "test/C/1.jpg")
    assert taught(root) == [("train/Ak/1.jpg", "Ak"), ("val/B/1.jpg", "B")]


@pytest.mark.parametrize("names", ["Ak B", "R1 R3", "2020 2021", "Ak Val", "images"])
def test_a_folder_for_each_cultivar_holds_whatever_they_are_called(names, tmp_path):
    photos = [(f"{name}/{n}.jpg", name) for name in names.split() for n in ("101_1", "10", "9")]
    sheets = {"yields.csv": "Plot,Variety\n7,X\n8,Y", "open.csv": 'file,cultivar\n"'}
    assert taught(folder(tmp_path, *dict(photos), files=sheets)) == sorted(photos)


def test_a_sheet_labels_the_photos_as_it_does_in_an_import(tmp_path):
    sheet = {"labels.csv": "file,cultivar,stage,plot,split\na.jpg,Ak,R1,7,\nb.jpg,B,R1,8,test"}
    root = folder(tmp_path, "photos/a.jpg", "photos/b.jpg", files=sheet)
    [photo] = Task.from_folder(root).photos
    assert (photo.cultivar, photo.stage, photo.plant) == ("Ak", "R1", "7")
    assert Task.from_folder(root, stage="R5").photos[0].stage == "R5"


def test_what_is_skipped_is_named_and_the_folder_itself_is_no_cultivar(tmp_path):
    root = folder(tmp_path / "in", "Ak/1.jpg", "stray.jpg", files={"Ak/cut.jpg": ""})
    with pytest.warns(UserWarning) as told:
        assert taught(root) == [("Ak/1.jpg", "Ak")]
    assert ["stray.jpg" in str(one.message) for one in told] == [True, False]
    assert "cut.jpg" in str(told[1].message)
    with pytest.raises(UnicError, match="<cultivar>/<photo>"):
        Task.from_folder(folder(tmp_path / "flat", "1.jpg"))


def test_a_data_set_may_be_made_of_links(tmp_path):
    (tmp_path / "set" / "Ak").mkdir(parents=True)
    try:
        (tmp_path / "set/Ak/1.jpg").symlink_to(folder(tmp_path, "blob.jpg") / "blob.jpg")
    except OSError:
        pytest.skip("this account cannot make links")
    assert taught(tmp_path / "set") == [("Ak/1.jpg", "Ak")]
