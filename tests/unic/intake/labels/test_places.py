import pytest

from tests.unic.intake.builders import folder, reasons
from unic.intake import Options, read

PLOTS = "Plot,Variety\n101,Ak\n102,Nazli"
OTHERS = "Plot,Variety\n101,Dimnit\n102,Ak"


def at(heading, place, sheet):
    header, *rows = sheet.splitlines()
    return "\n".join([f"{heading},{header}", *(f"{place},{row}" for row in rows)])


def labelled(intake):
    return {one.name.removesuffix(".jpg"): (one.cultivar, one.trial) for one in intake.entries}


@pytest.mark.parametrize(
    ("own", "other", "sheet"),
    [
        ("EAST/", "WEST/", at("Location", "EAST", PLOTS)),
        ("EAST_", "WEST_", at("locationName", "EAST", PLOTS)),
        ("EAST/", "WEST/", at("Site", "EAST", PLOTS) + "\nSOUTH,201,Ak\nSOUTH,202,Nazli"),
        ("2025/", "2024/", at("studyName", "T", at("studyYear", 2025, PLOTS))),
    ],
)
def test_the_photos_of_a_site_or_year_that_the_sheet_lacks_get_no_row(own, other, sheet, tmp_path):
    photos = [f"{place}{plot}.jpg" for place in (own, other) for plot in (101, 102)]
    source = folder(tmp_path, *photos, files={"book.csv": sheet})
    intake = read(source, tmp_path, Options(roles={"Plot": "file"} if "_" in own else {}))
    assert [one.name for one in intake.entries] == photos[:2]
    assert f"“{other[:-1]}” is no" in reasons(intake)[photos[2]]


@pytest.mark.parametrize(
    ("photos", "sheet"),
    [
        (["EAST/101.jpg", "EAST again/102.jpg"], at("Location", "EAST", PLOTS)),
        (["101_A.jpg", "102_B.jpg"], at("Site", "A", PLOTS)),
        (["Ak/101.jpg", "Nazli/102.jpg"], at("Location", "Ak", PLOTS)),
        (["101_a.jpg", "102_b.jpg"], PLOTS),
    ],
)
def test_a_name_that_agrees_by_chance_leaves_no_photo_out(photos, sheet, tmp_path):
    intake = read(folder(tmp_path, *photos, files={"b.csv": sheet}), tmp_path)
    assert [one.cultivar for one in intake.entries] == ["Ak", "Nazli"]


@pytest.mark.parametrize(
    "files",
    [
        {"EAST.csv": PLOTS, "WEST.csv": OTHERS},
        {"a.csv": at("Location", "EAST", PLOTS), "b.csv": at("Location", "WEST", OTHERS)},
        {"EAST/book.csv": PLOTS, "WEST/book.csv": OTHERS},
    ],
)
def test_each_sites_sheet_labels_its_own_folder_as_a_trial(files, tmp_path):
    photos = (f"{site}/{plot}.jpg" for site in ("EAST", "WEST") for plot in (101, 102))
    assert labelled(read(folder(tmp_path, *photos, files=files), tmp_path)) == {
        "EAST/101": ("Ak", "EAST"),
        "EAST/102": ("Nazli", "EAST"),
        "WEST/101": ("Dimnit", "WEST"),
        "WEST/102": ("Ak", "WEST"),
    }


def test_the_same_plots_on_two_days_are_one_trial(tmp_path):
    photos = (f"{day}/{plot}.jpg" for day in ("Monday", "Friday") for plot in (101, 102))
    source = folder(tmp_path, *photos, files={"Monday.csv": PLOTS, "Friday.csv": PLOTS})
    assert {one.trial for one in read(source, tmp_path).entries} == {None}


def test_a_gps_fix_is_no_site(tmp_path):
    rows = (f"{plot},V{plot},39.{plot}{n}; -96.5" for plot in (101, 102) for n in range(2))
    sheet = {"db.csv": "\n".join(["plot_id,seed_name,location", *rows])}
    intake = read(folder(tmp_path, "101_1.jpg", "102_1.jpg", files=sheet), tmp_path)
    assert labelled(intake) == {"101_1": ("V101", None), "102_1": ("V102", None)}
