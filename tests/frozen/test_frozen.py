"""What earlier releases wrote must open in this one. Never remake a file to make this pass."""

import shutil
import zipfile
from collections import Counter
from pathlib import Path

import pytest

import unic
from app.home import Home
from app.workflows import browse, collections, saved_results
from app.workflows.answering import history, identify
from app.workflows.correcting import trash, undo_stack
from app.workflows.keeping import restoration, share
from app.workflows.reporting import report
from app.workflows.teaching import sample
from app.workflows.walking import results, review, shots, walks
from tests.app.station import A, B, C, D, Station, files_in
from unic.backbone import weights
from unic.samples import write_leaves

HERE = Path(__file__).parent
HOMES = sorted(path.name for path in HERE.glob("home-*.zip"))
BUNDLES = sorted(path.name for path in HERE.glob("bundle-*.zip"))
NAMES = ["中黄13", B, C]


@pytest.fixture(autouse=True)
def only_the_frozen_backbone(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path))
    shutil.unpack_archive(HERE / BUNDLES[0], tmp_path / "bundle")
    weights.install(tmp_path / "bundle" / "backbone")


def answers(station, photos):
    return [one.answer.cultivar for one in identify.identify(*station.at, photos).each]


def goes_on_learning(station, photos, folder):
    write_leaves(folder, [3], range(4), size=64)
    station.teach(folder)
    assert station.learner.cultivars == [*NAMES, D]
    assert answers(station, photos) == NAMES


@pytest.mark.parametrize("method", ["instant", "unic", "facet"])
@pytest.mark.parametrize("name", HOMES)
def test_a_home_opens_identifies_and_goes_on_learning(name, method, tmp_path):
    shutil.unpack_archive(HERE / name, tmp_path / "home")  # A backup is laid out as a home is.
    station = Station(Home(tmp_path / "home"), {}, method)
    for removal, _ in trash.contents(*station.at):
        trash.undo(*station.at, removal.id)
    assert (station.tasks, station.plan.needed) == ([("VC", "learned"), ("HC", "learned")], False)
    assert report.report(*station.at).overall.total > 0
    photos = sample.kept_aside(*station.at)
    assert answers(station, photos) == NAMES
    goes_on_learning(station, photos, tmp_path / "new")


@pytest.mark.parametrize(
    ("name", "then", "now"),  # What the first plot was found to be, and is by today's rules.
    [("home-2.zip", "cannot tell", "suspect"), ("home-3.zip", "matches", "matches")],
)
def test_walks_saved_results_and_corrections_open(name, then, now, tmp_path):
    shutil.unpack_archive(HERE / name, tmp_path / "home")
    station = Station(Home(tmp_path / "home"), {}, "field")
    saved = {
        row.kind: saved_results.reopen(*station.at, row.id)
        for row in saved_results.every(*station.at)
    }
    for kind in ("verification", "purity", "duplicates", "measurements", "explanation"):
        for suffix in ("html", "xlsx", "json"):
            saved_results.save(station.home, saved[kind], tmp_path / f"{kind}.{suffix}")
        assert A in (tmp_path / f"{kind}.html").read_text(encoding="utf-8")
    verified, collected = walks.every(*station.at)
    assert saved["verification"].counts == Counter([then, "suspect", "not photographed"])
    standing = results.standing(verified)
    assert ([one.id for one in standing.saved], standing.news) == ([saved["verification"].id], "")
    assert (verified.walk.finished, collected.walk.finished) == (True, False)
    again = results.so_far(*station.at, verified.walk.id)
    photographed = {(one.name, one.claimed, len(one.files)) for one in again.plants}
    assert photographed == {("1", A, 1), ("2", B, 1), ("3", C, 0)}
    assert again.counts == Counter([now, "suspect", "not photographed"])
    [waiting] = review.begin(*station.at, collected.walk.id).found.entries
    assert (waiting.cultivar, waiting.stage, waiting.plant) == (C, "R1", "3")
    assert [photo.outlines["source"] for photo in station.photos() if photo.outlines] == ["user"]
    assert browse.variety_groups(*station.at) == [[B, C]]
    undo_stack.undo(*station.at)
    assert browse.variety_groups(*station.at) == []


def test_records_and_unplaced_shots_open(tmp_path):
    shutil.unpack_archive(HERE / "home-3.zip", tmp_path / "home")
    station = Station(Home(tmp_path / "home"), {}, "field")
    name, record = browse.record(*station.at, "PI 1")
    assert (name, record.traits) == (A, {"Flower colour": "white"})
    [astray] = shots.unplaced(*station.at)
    assert (astray.claim["plot"], astray.claim["tag"]) == ("9", B)


def test_a_home_and_its_backup_agree_on_identities(tmp_path):
    """So a shot that a phone holds still finds its plot once that backup is restored."""
    shutil.unpack_archive(HERE / "home-2.zip", tmp_path / "home")
    opened = Station(Home(tmp_path / "home"), {}, "field")
    restored = Station(Home(tmp_path / "other"), {}, "field")
    restoration.restore(restored.home, HERE / "home-2.zip")
    first, second = (
        [one.uid for one in collections.every(station.home)]
        + [uid for one in walks.every(*station.at) for uid in (one.walk.uid, one.sheet.uid)]
        for station in (opened, restored)
    )
    assert (first, len(set(first))) == (second, 4 + 2 + 1)


@pytest.mark.parametrize("name", HOMES)
def test_a_version_whose_photos_are_here_tests_itself_anew(name, tmp_path):
    shutil.unpack_archive(HERE / name, tmp_path / "home")
    station = Station(Home(tmp_path / "home"), {}, "instant")
    versions, before = station.versions, files_in(tmp_path / "home" / "versions")
    renewed = station.learner.calibration
    assert (renewed.covered, bool(renewed.abilities)) == ([0, 1, 2], True)
    assert (station.versions, files_in(tmp_path / "home" / "versions")) == (versions, before)
    share.export(*station.at, tmp_path / "model.zip", share.Packing())
    assert unic.load(tmp_path / "model.zip").calibration == renewed


@pytest.mark.parametrize("name", HOMES)
def test_a_backup_is_restored(name, tmp_path):
    station = Station(Home(tmp_path / "home"), {}, "instant")
    restoration.restore(station.home, HERE / name)
    assert station.counts == {B: 10, C: 11, "中黄13": 11}
    assert [past.answer.cultivar for past in history.recent(*station.at, 9)] == [B]


@pytest.mark.parametrize("name", BUNDLES)
def test_a_bundle_opens_identifies_and_goes_on_learning(name, tmp_path):
    with zipfile.ZipFile(HERE / name) as bundle:
        paths = [Path(bundle.extract(f"references/{label}-0.jpg", tmp_path)) for label in range(3)]
    said = unic.load(HERE / name).identify(paths)
    assert [answer.cultivar for answer in said] == NAMES
    has_met_strangers = name not in ("bundle-1.zip", "bundle-2.zip")
    assert [answer.verdict == "identified" for answer in said] == [has_met_strangers] * 3
    station = Station(Home(tmp_path / "home"), {})
    share.bring_in(station.home, station.name, HERE / name)
    goes_on_learning(station, identify.search(paths), tmp_path / "new")
