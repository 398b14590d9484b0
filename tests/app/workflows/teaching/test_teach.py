import shutil

import pytest

from app.records.queries import active_version
from app.workflows import collections
from app.workflows.reporting import report
from app.workflows.teaching import preview, teach
from storage.errors import StorageError
from tests.app.station import A, B, C, D, files_in
from tests.awkward import disguise
from unic import UnicError
from unic.evaluation import holdout
from unic.files.photos import checksum


def test_new_cultivars_then_a_new_stage_then_more_photos(taught, leaves):
    taught.add(leaves([3]), stage="V3")
    taught.add(leaves([0, 3], stage=1), stage="R1")
    taught.add(leaves([1], range(8, 10)), stage="V3")
    assert [(task.kind, task.heading, task.state) for task in taught.overview.tasks] == [
        ("VC", "New cultivars, V3", "learned"),
        ("VC", "New cultivars, V3", "pending"),
        ("HC", "New growth stage, R1", "pending"),
        ("HC", "More photos, V3", "pending"),
    ]
    assert taught.train().outcome == "v2 is ready and active. It knows 4 cultivars."
    assert taught.names(leaves(range(4), [20])) == [A, B, C, D]
    assert taught.train() is None


def test_one_import_makes_a_task_for_each_stage_and_kind_in_the_order_of_growth(
    taught, leaves, tmp_path
):
    for number, stage in enumerate(["R10", "R2"], 1):
        shutil.copytree(leaves([0, 3], range(2), number), tmp_path / stage)
    tasks = [task.summary for task in taught.add(tmp_path).tasks]
    assert [(task.kind, task.stages, task.cultivars) for task in tasks] == [
        ("VC", ["R2"], [D]),
        ("HC", ["R2"], [A]),
        ("HC", ["R10"], [A, D]),
    ]
    assert [task.heading for task in taught.overview.tasks[1:]] == [t.heading for t in tasks]


def test_the_preview_suggests_thorough_for_many_cultivars_until_they_are_told_apart(
    taught, leaves, monkeypatch
):
    def suggests():
        shown = preview.preview(*taught.at, taught.read(leaves([3])))
        return any("quality=thorough" in warning for warning in shown.warnings)

    def measured(right):
        with taught.home.db.write() as session:
            active_version(session, taught.id).accuracy = {"1": [right, 100]}

    measured(right=50)
    assert not suggests()
    monkeypatch.setattr(preview, "MANY_CULTIVARS", 4)
    assert suggests()
    measured(right=95)
    assert not suggests()


def test_the_preview_says_what_would_happen_and_stores_nothing(taught, leaves, tmp_path):
    shutil.copytree(leaves([0, 3], range(2), stage=1), tmp_path, dirs_exist_ok=True)
    shutil.copy(leaves([1]) / B / "s0-0.jpg", tmp_path / A / "stray.jpg")
    (tmp_path / D / "cut.jpg").write_bytes(b"\xff\xd8")
    before = files_in(taught.home.root)

    shown = preview.preview(*taught.at, taught.read(tmp_path, stage="R1"))

    assert (shown.stages, shown.counts, shown.to_learn) == (["R1"], {A: [2], D: [2]}, 4)
    assert [task.why for task in shown.tasks] == [
        f"the model has not learned “{D}”",
        f"the model knows “{A}”, but not at this stage",
    ]
    reasons = {item.name: item.reason for item in shown.left_out}
    assert reasons.keys() == {f"{A}/stray.jpg", f"{D}/cut.jpg"}
    assert f"already, as “{B}”" in reasons[f"{A}/stray.jpg"]
    warnings = " ".join(shown.warnings)
    assert f"2 known cultivars: “{B}”, “{C}”" in warnings
    assert f"Very few photos (under 3) of “{D}”." in warnings
    assert {entry.cultivar for entry in shown.samples[:2]} == {A, D}
    assert files_in(taught.home.root) == before


def test_adding_again_adds_nothing(taught, leaves):
    again = taught.add(leaves(range(3)), stage="R1")
    assert (again.entries, again.tasks, len(again.left_out), len(again.updates)) == ([], [], 24, 24)
    assert again.warnings == ["Already in the collection: 24 photos."]
    assert (taught.overview.photos, taught.tasks) == (24, [("VC", "learned")])
    assert taught.train() is None


def test_originals_are_kept_byte_for_byte(taught, leaves):
    source = leaves(range(3), plots=True)
    stored = {p.name: taught.home.photos.path(p.checksum).read_bytes() for p in taught.photos()}
    assert stored == {name: data for name, data in files_in(source).items() if "/" in name}


def test_an_import_that_fails_halfway_leaves_nothing(station, leaves, tmp_path):
    shutil.copytree(leaves(range(2)), tmp_path, dirs_exist_ok=True)
    found = station.read(tmp_path)
    found.entries[-1].path.write_bytes(b"edited since the preview")
    with pytest.raises(StorageError, match="has changed since it was read"):
        teach.add(station.home, teach.target(station.home, None, None, station.settings), found)
    assert collections.every(station.home) == []
    assert files_in(station.home.photos.folder) == {}


def test_thumbnails_follow_the_training_and_do_not_hold_up_the_import(station, leaves):
    station.add(leaves(range(2)))
    paths = [station.home.thumbnails.path(photo.checksum) for photo in station.photos()]
    assert not any(path.exists() for path in paths)
    station.train()
    assert [path.exists() for path in paths] == [True] * 16


def test_the_test_split_is_measured_and_never_learned(station, leaves, tmp_path):
    shutil.copytree(leaves(range(2)), tmp_path / "train")
    shutil.copytree(leaves(range(3), [20, 21]), tmp_path / "test")
    station.teach(tmp_path)
    station.train(rebuild=True)
    learned = {checksum(path)[:20] for path in (tmp_path / "train").rglob("*.jpg")}
    assert set(holdout.learned(station.learner)) == learned
    assert station.learner.cultivars == [A, B]
    assert (station.overview.photos, station.overview.test_photos) == (22, 6)
    assert report.report(*station.at).by_split["Test split, never learned"].total == 4


def test_test_photos_that_come_later_are_measured_without_a_new_version(taught, leaves, tmp_path):
    shutil.copytree(leaves(range(3), [20]), tmp_path / "test")
    assert taught.teach(tmp_path).outcome == "v1 is right on 27 of 27 held-out photos (100%)."
    assert taught.versions == ["v1"]


def test_task_by_task_equals_all_at_once(station, other, leaves):
    station.teach(leaves([2]))
    station.teach(leaves([0, 1]))
    other.teach(leaves(range(3)))
    queries = leaves(range(4), [20])
    assert station.scores(queries) == pytest.approx(other.scores(queries), abs=1e-4)


def test_other_settings_are_refused_once_there_is_a_model(taught, leaves):
    with pytest.raises(UnicError, match="unic configure"):
        taught.add(leaves([3]), method="unic")
    assert taught.overview.photos == 24
    taught.add(leaves([3]), method="instant", values=taught.settings)
    assert taught.overview.photos == 32


def test_disguised_real_leaves_give_the_same_cultivars_and_counts(
    station, other, real_leaves, tmp_path
):
    for cultivar in (real_leaves / "grapevine" / "train").iterdir():
        (tmp_path / "clean" / cultivar.name).mkdir(parents=True)
        for photo in sorted(cultivar.iterdir())[:5]:  # Enough for each awkward form to have one.
            shutil.copy(photo, tmp_path / "clean" / cultivar.name)
    station.add(tmp_path / "clean")
    shown = other.add(disguise(tmp_path / "clean", tmp_path / "awkward"))
    assert other.counts == station.counts == dict.fromkeys(station.counts, 5)
    assert len(station.counts) == 5
    left_out = {item.name.rpartition("/")[2] for item in shown.left_out}
    assert left_out >= {"truncated.jpg", "empty.jpg", "error page.jpg"}
