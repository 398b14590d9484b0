import shutil

import pytest
from PIL import Image, ImageFilter, ImageOps

from app.records.recipes import Recipe
from app.workflows import collections
from app.workflows.correcting import curate, variety_marks
from app.workflows.inspecting import data_check, leaf_measurements, studies
from app.workflows.reporting import report, report_files
from app.workflows.reporting.comparison import STALE
from tests.app.station import A, B, Station
from unic import UnicError


def checked(station):
    return data_check.findings(station.home, station.run(studies.start_check))


def test_clean_photos_give_no_findings(taught):
    assert checked(taught) == data_check.Findings()


def test_a_poor_photo_is_listed(taught, leaves, tmp_path):
    leaf = Image.open(leaves([0], [30]) / A / "s0-30.jpg")
    leaf.filter(ImageFilter.GaussianBlur(leaf.width / 28)).save(tmp_path / "soft.png")
    taught.add(tmp_path, cultivar=A)
    [poor] = checked(taught).poor
    assert (poor.photo.name, poor.fault) == ("soft.png", "The leaf is blurred.")


def test_a_leaf_that_the_frame_cuts_off_is_measured_but_not_averaged(taught, leaves, tmp_path):
    folder = shutil.copytree(leaves([0], [30, 31]), tmp_path / "measured")
    leaf = Image.open(folder / A / "s0-30.jpg")
    leaf.crop((0, 0, leaf.width, leaf.height // 2)).save(folder / A / "half.png")
    found = leaf_measurements.of_source(*taught.at, taught.read(folder))
    assert (len(found.leaves), found.cultivars[0].leaves) == (3, 2)
    assert any("half.png" in note for note in found.notes)


def test_one_cultivar_has_no_accuracy(station, leaves):
    station.add(leaves([0]))
    station.train()
    assert report.report(*station.at).overall.total == 0


def test_a_plot_with_a_wrong_tag_is_listed_until_it_is_corrected(taught):
    plot = [photo.id for photo in taught.photos(A) if photo.plant == "100"]
    curate.relabel(*taught.at, plot, B)
    [suspect] = checked(taught).suspects
    assert [photo.id for photo in suspect.photos] == plot
    assert (suspect.labelled, suspect.looks_like) == (B, A)
    assert [photo.name.split("/")[0] for photo in suspect.references] == [A] * 3
    curate.relabel(*taught.at, plot, A)
    assert data_check.findings(taught.home, studies.latest(*taught.at, "check")).suspects == []


def test_a_dismissed_finding_stays_away_and_the_summary_follows(taught):
    curate.relabel(*taught.at, [photo.id for photo in taught.photos(A) if photo.plant == "100"], B)
    found, job = checked(taught), studies.latest(*taught.at, "check")
    assert "1 likely wrong label" in found.summary
    data_check.dismiss(taught.home, job, found.suspects[0].key)
    with pytest.raises(UnicError, match="no open finding"):
        data_check.dismiss(taught.home, job, found.suspects[0].key)
    again = checked(taught)
    assert (again.dismissed, "0 likely wrong labels" in again.summary) == (1, True)
    data_check.recall(*taught.at)
    assert data_check.findings(taught.home, job).keys == found.keys


def test_a_duplicate_accession_is_no_wrong_label(taught, leaves):
    taught.add(leaves([0], range(8, 16), plots=True, names=["Twin"]))
    found = checked(taught)
    assert (found.suspects, [list(pair.examples) for pair in found.alike]) == ([], [[A, "Twin"]])
    variety_marks.group(*taught.at, [A, "Twin"])
    assert data_check.findings(taught.home, studies.latest(*taught.at, "check")).keys == set()
    assert checked(taught).keys == set()


def test_a_photo_saved_again_is_a_near_duplicate(taught, leaves, tmp_path):
    Image.open(leaves([0]) / A / "s0-0.jpg").save(tmp_path / "again.png")
    taught.add(tmp_path, cultivar=B)
    assert [
        [(photo.name, name) for photo, name in pair.photos] for pair in checked(taught).twins
    ] == [[(f"{A}/s0-0.jpg", A), ("again.png", B)]]


def test_backgrounds_that_give_the_cultivar_away_are_warned_of(station, leaves, tmp_path):
    shutil.copytree(leaves(range(2)), tmp_path, dirs_exist_ok=True)
    for path in (tmp_path / B).iterdir():
        ImageOps.expand(Image.open(path), 8, "navy").save(path)
    station.add(tmp_path)
    assert "100% of the time, where chance is 50%" in checked(station).warning


def test_methods_are_compared_on_the_same_plants_and_no_version_is_made(station, leaves):
    station.add(leaves(range(3), plots=True), "unic", {"epochs": 1}, trial="2025")
    station.add(leaves(range(3), range(2), 1, plots=True), stage="R1", trial="2025")
    result = station.run(studies.start_comparison, ["instant", "unic", "instant"]).result
    instant, unic = result["methods"]
    assert (instant["method"], unic["method"], result["plants_known"]) == ("instant", "unic", True)
    assert 0 < instant["right"] == instant["total"] == unic["total"] < 15
    assert station.versions == []


def test_a_study_that_cannot_be_made_says_why(taught, leaves):
    with pytest.raises(UnicError, match="no method 'magic'"):
        studies.start_comparison(*taught.at, ["magic"])
    small = Station(taught.home, taught.settings, "Small")
    collections.create(small.home, small.name, taught.plan.recipe)
    with pytest.raises(UnicError, match="no photos yet"):
        studies.start_check(*small.at)
    small.add(leaves(range(2), [0]))
    with pytest.raises(UnicError, match="too few photos"):
        small.run(studies.start_comparison, ["instant"])
    assert checked(small).suspects == []


def test_a_comparison_never_learns_the_photos_that_it_tests_on(station, leaves):
    """Four names for one cultivar can be told apart only by remembering their photos."""
    for number in range(4):
        station.add(leaves([0], range(8 * number, 8 * number + 8), names=[f"Twin {number}"]))
    [figures] = station.run(studies.start_comparison, ["instant"]).result["methods"]
    assert figures["right"] < 0.7 * figures["total"]


def test_a_comparison_is_at_one_size_says_when_it_was_made_and_goes_stale(taught, leaves, tmp_path):
    assert report.report(*taught.at).comparison is None
    taught.run(studies.start_comparison, ["instant"])
    found = report.report(*taught.at).comparison
    assert (found.model, found.image_size, found.notes) == ("v1", 32, [])

    taught.teach(leaves([3]))
    for name in ("report.html", "report.csv"):
        report_files.save(taught.home, report.report(*taught.at), tmp_path / name)
        saved = (tmp_path / name).read_text(encoding="utf-8")
        assert f"on {found.created:%Y-%m-%d}, when v1 was active" in saved and STALE in saved


def test_a_method_that_would_take_smaller_images_is_compared_at_the_collections_size():
    recipe = Recipe.make("instant", {"quality": "plain"})
    sizes = [recipe.changed("unic", own).settings["image_size"] for own in ({}, recipe.same_size)]
    assert sizes == [112, 224]
