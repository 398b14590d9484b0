import shutil

import pytest

from app.display import tables
from app.workflows import browse
from app.workflows.correcting import curate
from app.workflows.keeping import photo_export
from app.workflows.reporting import report
from storage.schema import Cultivar, Stage
from tests.app.station import AWKWARD, A, B, C, D, write_sheet
from unic import UnicError


def labels(station):
    return sorted(row[1:7] for row in photo_export.labels(*station.at)[1].rows)


def test_a_rename_needs_no_training_and_leaves_a_synonym(taught, leaves):
    curate.rename(*taught.at, Cultivar, A, "Nazli")
    curate.rename(*taught.at, Stage, "v3", "Seedling")
    assert not taught.plan.needed
    assert taught.names(leaves([0], [20])) == ["Nazli"]
    assert list(report.report(*taught.at).by_stage) == ["Seedling"]

    [task] = taught.add(leaves([0], [20]), stage="V3").tasks
    assert (task.summary.heading, task.summary.cultivars) == ("More photos, Seedling", ["Nazli"])


def test_a_name_can_be_taken_back_or_change_its_case_but_not_take_another(taught):
    for old, new in [(A, "Nazli"), (A, "Ak"), ("nazli", A), (A, A.upper())]:
        curate.rename(*taught.at, Cultivar, old, new)
    assert browse.names(*taught.at) == [A.upper(), B, C]
    assert len(taught.photos("Ak")) == len(taught.photos("Nazli")) == 8
    for old, new, message in [(B, A, "is taken"), ("X", "Y", "no cultivar"), (B, " ", "empty")]:
        with pytest.raises(UnicError, match=message):
            curate.rename(*taught.at, Cultivar, old, new)


def test_merged_cultivars_rebuild_into_the_model_that_one_cultivar_gives(taught, other, leaves):
    curate.rename(*taught.at, Cultivar, C, "Old C")
    curate.merge(*taught.at, "Old C", B)
    assert (taught.counts, taught.plan.out_of_date) == ({A: 8, B: 16}, True)
    assert len(taught.photos(C)) == 16
    with pytest.raises(UnicError, match="same cultivar already"):
        curate.merge(*taught.at, C, B)
    taught.train()
    other.teach(leaves(range(3), names=[A, B, B]))
    queries = leaves(range(3), [20])
    assert taught.scores(queries) == pytest.approx(other.scores(queries), abs=1e-4)


def test_a_rebuild_after_relabelling_needs_no_photo_and_equals_a_clean_start(
    station, taught_once, leaves, tmp_path
):
    shutil.copytree(leaves(range(3)), tmp_path, dirs_exist_ok=True)
    (tmp_path / A / "s0-0.jpg").rename(tmp_path / B / "wrong.jpg")
    station.teach(tmp_path)
    [wrong] = [photo.id for photo in station.photos(B) if "wrong" in photo.name]
    curate.relabel(*station.at, [wrong], A)
    assert (station.tasks, station.plan.out_of_date) == ([("VC", "changed")], True)

    shutil.rmtree(station.home.photos.folder)  # So only the cached features can serve.
    assert station.train().outcome == "v2 is ready and active. It knows 3 cultivars."
    assert (station.tasks, station.plan.needed) == ([("VC", "learned")], False)
    queries = leaves(range(3), [20])
    assert station.scores(queries) == pytest.approx(taught_once.scores(queries), abs=1e-4)


def test_a_correction_that_is_taken_back_needs_no_rebuild(taught):
    photo = taught.photos(A)[0].id
    curate.relabel(*taught.at, [photo], stage="R1")
    assert taught.plan.out_of_date
    curate.relabel(*taught.at, [photo], stage="V3")
    assert not taught.plan.needed


def test_a_relabelled_test_photo_is_measured_again(taught, leaves, tmp_path):
    shutil.copytree(leaves([0], [20]) / A, tmp_path / "test" / B)
    assert "24 of 25" in taught.teach(tmp_path).outcome
    curate.relabel(*taught.at, [taught.photos(B)[-1].id], A)
    taught.train()
    assert (report.report(*taught.at).overall.right, taught.versions) == (25, ["v1"])


def test_a_whole_plot_is_that_of_one_trial(taught, leaves):
    taught.add(leaves([0], range(2), stage=1, plots=True), trial="2026")
    plot = curate.whole_plots(*taught.at, [taught.photos(A)[0].id])
    curate.relabel(*taught.at, plot, D)
    assert [(p.trial, p.plant) for p in taught.photos(D)] == [("2025", "100")] * 2


def test_another_collections_photos_cannot_be_relabelled(taught, leaves):
    photo = taught.photos()[0].id
    taught.name = "Second"
    taught.add(leaves([0]))
    with pytest.raises(UnicError, match="no such photo in this collection"):
        curate.relabel(*taught.at, [photo], B)


@pytest.mark.parametrize(
    ("header", "rows", "counts", "outcome"),
    [
        (
            "Plot,Variety",
            [(100, B), (999, B)],
            {A: 6, B: 10, C: 8},
            "2 photos: 2 from “Generated A” to “Generated B”. These rows",
        ),
        (
            "file,cultivar",
            [(f"C:\\x\\{A}\\S0-0.JPG", D)],
            {A: 7, B: 8, C: 8, D: 1},
            "1 photo: 1 from",
        ),
    ],
)
def test_a_corrected_sheet_names_plots_or_files(taught, tmp_path, header, rows, counts, outcome):
    sheet = write_sheet(tmp_path / "fixed.csv", header, rows)
    assert str(curate.apply_sheet(*taught.at, sheet)).startswith(f"Relabel {outcome}")
    assert (taught.counts, taught.plan.out_of_date) == (counts, True)


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        ("file,cultivar", [(f"{A}/s0-1.jpg", D), ("s0-0.jpg", D)], "Row 3 is ambiguous"),
        ("plot,cultivar", [(100, B), (100, C)], "Rows 2 and 3 both label"),
        ("plot,cultivar", [(100, B), (101, "x" * 201)], "200 characters"),
        ("plot,cultivar", [(999, B)], "No row"),
    ],
)
def test_a_faulty_sheet_changes_nothing(taught, tmp_path, header, rows, message):
    before = labels(taught)
    with pytest.raises(UnicError, match=message):
        curate.apply_sheet(*taught.at, write_sheet(tmp_path / "fixed.csv", header, rows))
    assert labels(taught) == before


def test_stages_are_in_the_order_of_growth_until_the_user_orders_them(taught, leaves):
    for number, stage in enumerate(["R10", "R5.5", "R2"]):
        taught.add(leaves([0], [20 + number]), stage=stage)
    assert taught.overview.stages == ["V3", "R2", "R5.5", "R10"]
    curate.order_stages(*taught.at, ["R10", "V3", "R5.5", "R2"])
    assert taught.overview.stages == ["R10", "V3", "R5.5", "R2"]
    assert taught.overview.search("ated a")[0].photos == [1, 8, 1, 1]


def test_exported_photos_read_back_as_the_same_collection(station, other, leaves, tmp_path):
    station.add(leaves(range(7), range(2), plots=True, names=AWKWARD), stage="1-2", trial="007")
    shutil.copytree(leaves([0], [20]), tmp_path / "more" / "test")
    station.add(tmp_path / "more")
    assert photo_export.export(*station.at, tmp_path / "out") == 15
    other.add(tmp_path / "out")
    assert labels(other) == labels(station)
    assert set(other.counts) == {*AWKWARD, A}
    with pytest.raises(UnicError, match="not an empty folder"):
        photo_export.export(*station.at, tmp_path / "out")


@pytest.mark.parametrize("suffix", tables.SUFFIXES)
def test_the_exported_sheet_applies_without_a_change(station, leaves, tmp_path, suffix):
    station.add(leaves(range(7), range(2), plots=True, names=AWKWARD), stage="1-2", trial="007")
    tables.write([photo_export.labels(*station.at)[1]], sheet := tmp_path / f"labels{suffix}")
    assert curate.apply_sheet(*station.at, sheet).changes_nothing
