import csv
import shutil
from dataclasses import replace

import pytest
from openpyxl import load_workbook

from app.records.boundary import for_learning
from app.records.serving import active_model
from app.workflows import saved_results
from app.workflows.answering import verify
from app.workflows.correcting import curate
from storage.schema import Cultivar
from tests.app.station import A, B, C, write_sheet
from unic import verification
from unic.evaluation.holdout import Case


def verified(station, source, **options):
    return verify.verify(*station.at, station.read(source, **options))


def test_plots_are_judged_whole_and_the_doubtful_come_first(taught, leaves):
    found = verified(taught, leaves(range(3), [20, 21], plots=True, names=[A, "Nazli", B]))
    assert [(p.name, len(p.files), p.finding.finding) for p in found.plants] == [
        ("3010", 2, "does not match"),
        ("2010", 2, "cultivar not in the model"),
        ("1010", 2, "matches"),
    ]
    assert found.plants[0].finding.looks_like == C
    sizes = {title: len(pictures) for title, pictures in found.plants[0].evidence.items()}
    assert sizes == {"This plot": 2, f"Claimed: {B}": 3, f"Looks like: {C}": 3}
    assert [row[-3:] for row in found.tables()[0].rows] == [
        ("v1", entry.checksum, None) for plant in found.plants for entry in plant.files
    ]


def test_a_plant_that_is_not_settled_says_how_many_more_leaves_it_takes(taught, leaves):
    [plant] = verified(taught, leaves([5], [0], names=[B])).plants
    assert plant.remark.endswith("Photograph 2 more leaves.")


def test_a_stage_that_was_never_taught_gives_no_mismatch(taught, leaves):
    claims = leaves([2], [20], names=[B])
    known, new = (verified(taught, claims, stage=stage).plants[0].finding for stage in ("v3", "R5"))
    assert known.finding == "does not match"
    assert (new.finding, new.looks_like) == ("suspect", C)
    assert "never taught at this stage" in new.reason


def test_a_plot_learned_under_a_wrong_tag_cannot_vouch_for_itself(taught, leaves):
    curate.relabel(*taught.at, [p.id for p in taught.photos(A) if p.plant == "100"], B)
    taught.train(rebuild=True)
    with_both, with_one = (
        verified(taught, leaves([0], numbers, plots=True, names=[B])).plants[0].finding
        for numbers in ([0, 1], [0])
    )
    for finding in (with_both, with_one):
        assert finding.finding != "matches"
        assert (finding.looks_like, finding.independent) == (A, True)

    plot = [replace(for_learning(taught.home, p), cultivar=B) for p in taught.photos(B)]
    plot = [photo for photo in plot if photo.plant == "100"]
    cases = [Case(plot[:1], without) for without in (plot, plot[:1])]
    without_plot, without_photo = verification.verify(active_model(*taught.at).learner, cases)
    assert with_one.probability == pytest.approx(without_plot.probability, rel=0.01)
    assert with_one.probability < without_photo.probability / 10


def test_a_plant_that_cannot_be_taken_out_is_marked(station, leaves):
    station.teach(leaves(range(2), range(2), plots=True))
    [plant] = verified(station, leaves([0], range(2), plots=True)).plants
    assert "Not independent" in plant.remark


def test_a_model_without_stages_finds_a_mismatch_at_any(station, leaves):
    station.teach(leaves(range(3), plots=True))
    [plant] = verified(station, leaves([2], [20], names=[B]), stage="R5").plants
    assert plant.finding.finding == "does not match"


def field_book(folder, leaves, plots):
    """Each plot is its number, tag, row, column, and the cultivar of each of its leaves."""
    folder.mkdir()
    numbers = iter(range(21, 60))
    for plot, *_, growing in plots:
        for cultivar in growing:
            [file] = leaves([cultivar], [number := next(numbers)]).rglob("*.jpg")
            shutil.copy(file, folder / f"{plot}_leaf_{number}.jpg")
    write_sheet(folder / "plan.csv", "Plot,Variety,Row,Column", [one[:4] for one in plots])
    return folder


def test_every_plot_of_the_sheet_is_found_mapped_kept_and_saved(taught, leaves, tmp_path):
    plots = [
        ("101", A, 1, 1, [1, 1]),
        ("102", B, 1, 2, [0, 0]),
        ("103", C, 1, 3, [2, 2, 2, 0]),
        ("201", A, 2, 1, [0, 0]),
        ("202", B.lower(), 2, 2, []),
        ("203", "=<b>", 2, 3, []),
    ]
    folder = field_book(tmp_path / "North", leaves, plots)
    (folder / "203_leaf_0.jpg").write_text("broken")
    kept = verified(taught, folder)
    curate.rename(*taught.at, Cultivar, A, "Renamed")
    shutil.rmtree(folder)

    found = saved_results.reopen(*taught.at, kept.id)
    assert (found.as_json(), found.pictures) == (kept.as_json(), kept.pictures)
    plants = {one["plant"]: one for one in found.as_json()}
    assert {name: one["finding"] for name, one in plants.items()} == {
        **dict.fromkeys(["101", "102"], "does not match"),
        "103": "mixed",
        "201": "matches",
        **dict.fromkeys(["202", "203"], "not photographed"),
    }
    assert "outcome" not in plants["103"] and plants["201"]["more_leaves"] == 0
    [stray] = plants["103"]["strays"]
    assert (stray["file"], stray["looks_like"]) == ("103_leaf_28.jpg", A)
    assert plants["103"]["probability"] < 0.8 < plants["201"]["probability"]
    assert (plants["202"]["claimed"], plants["202"]["files"]) == (B, [])
    assert "“101”, “102” seem to be swapped" in found.warnings[0]

    for name in ("a.xlsx", "a.html", "a.csv"):
        saved_results.save(taught.home, found, tmp_path / name)
    lines = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    misplanted = {(line["Plant"].strip(), line["Planting"]) for line in lines if line["Planting"]}
    assert misplanted == {("101", found.warnings[0]), ("102", found.warnings[0])}
    assert (plants["101"]["planting"], plants["103"]["planting"]) == (found.warnings[0], None)
    book = load_workbook(tmp_path / "a.xlsx")
    assert len(list(book["Verification"].values)) == 1 + 10 + 2
    assert all("Outcome" not in next(sheet.values) for sheet in book)
    header, *rows = book["Plots"].values
    [row] = (dict(zip(header, row, strict=True)) for row in rows if "202" in row)
    assert (row["Finding"], row["Trial"], row["Row"]) == ("Not photographed", "North", "2")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert all(part in page for part in ("model v1", "plot bad marked", "=&lt;b&gt;", "image/jpeg"))
    assert "<button" not in page
    assert "6 plots in North" in page


def test_plants_are_not_called_plots(taught, leaves, tmp_path):
    folder = shutil.copytree(leaves([0], range(20, 22)), tmp_path / "Lot")
    assert verified(taught, folder).extent == "2 plants"
    files = [f"{A}/s0-20.jpg", f"{A}/s0-21.jpg"]
    sheet = folder / "labels.csv"
    write_sheet(sheet, "file,cultivar,plot", [(files[0], A, "101"), (files[1], A, "")])
    assert set(verified(taught, folder).extent.split(" and ")) == {"1 plot", "1 plant"}
    write_sheet(
        sheet, "file,cultivar,plot,plant", [(file, A, "101", file[-6:-4]) for file in files]
    )
    assert verified(taught, folder).extent == "2 plants"


def test_a_plot_with_two_tags_is_warned_of(taught, leaves, tmp_path):
    plots = [("101", A, 1, 1, [0]), ("102", B, 1, 2, [1]), ("102", C, 1, 2, [])]
    found = verified(taught, field_book(tmp_path / "North", leaves, plots))
    assert f"two different tags: 102 is “{B}”, “{C}”" in found.notes[0]
    assert sorted(plant.name for plant in found.plants) == ["101", "102", "102"]


def test_a_plots_folder_of_broken_photos_is_listed(taught, leaves, tmp_path):
    for plot, (cultivar, number) in enumerate([(0, 20), (0, 21), (1, 20), (1, 21)]):
        [file] = leaves([cultivar], [number]).rglob("*.jpg")
        (folder := tmp_path / file.parent.name / f"plot {plot}").mkdir(parents=True)
        shutil.copy(file, folder / "1.jpg")
    (folder / "1.jpg").write_bytes(b"")
    first = verified(taught, tmp_path).plants[0]
    assert (first.name, first.claimed, first.finding.finding) == ("plot 3", B, "not photographed")
