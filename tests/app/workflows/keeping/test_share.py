import json
import zipfile

import pytest

import unic
from app.records import lineage
from app.workflows import collections
from app.workflows.answering import identify
from app.workflows.correcting import curate, trash
from app.workflows.keeping import share
from app.workflows.keeping.share import Packing
from app.workflows.reporting import report
from storage.schema import Cultivar
from tests.app.station import AWKWARD, A, B, C, D, files_in
from tests.hub_server import USER, local_hub
from unic import UnicError
from unic.backbone import weights


@pytest.fixture(scope="module")
def bundle(taught_once, tmp_path_factory):
    file = tmp_path_factory.mktemp("bundle") / "model.zip"
    share.export(*taught_once.at, file, Packing())
    return file


def members(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_bundle_has_the_present_names_and_no_photos(station, leaves, tmp_path):
    station.teach(leaves(range(7), range(2), names=AWKWARD), stage="R1")
    curate.rename(*station.at, Cultivar, "NA", "Öküzgözü")
    share.export(*station.at, tmp_path / "model.zip", Packing())
    assert members(tmp_path / "model.zip").keys() == {"README.md", "model.safetensors", "unic.json"}
    learner = unic.load(tmp_path / "model.zip")
    assert set(learner.cultivars) == {*AWKWARD, "Öküzgözü"} - {"NA"}
    assert learner.lessons[0].taught[0][1] == "R1"


@pytest.mark.parametrize("method", ["instant", "unic", "facet"])
def test_an_imported_model_goes_on_learning_and_rebuilding_without_its_photos(
    station, other, leaves, tmp_path, method
):
    other.teach(leaves(range(2), range(4)), method, {} if method == "instant" else {"epochs": 1})
    share.export(*other.at, tmp_path / "model.zip", Packing())
    share.bring_in(station.home, station.name, tmp_path / "model.zip")
    queries = leaves(range(4), [20])
    assert station.scores(queries) == pytest.approx(other.scores(queries), abs=1e-4)

    station.add(leaves([2], range(4)))
    station.teach(leaves([0], range(4), stage=1), stage="R1")
    assert station.tasks == [("VC", "learned"), ("HC", "learned")]
    curate.relabel(*station.at, [photo.id for photo in station.photos(C)], D)
    station.train()
    assert (station.learner.name, station.plan.active.name) == (method, "v3")
    assert station.names(leaves(range(3), [20])) == [A, B, D]


def test_an_imported_model_fixes_the_settings_and_says_what_it_cannot_know(station, bundle, leaves):
    share.bring_in(station.home, station.name, bundle)
    assert (station.counts, station.overview.stages) == ({A: 0, B: 0, C: 0}, ["V3"])
    with pytest.raises(UnicError, match="fixes its method"):
        collections.configure(*station.at, "unic", {})
    with pytest.raises(UnicError, match="Both cultivars come from an imported model"):
        curate.merge(*station.at, A, B)
    assert report.report(*station.at).good_for["Naming a plant"].startswith("Good from")
    station.teach(leaves([4]))
    answers = [one.answer for one in station.identify(leaves([1, 4], [21])).each]
    assert [(one.verdict, one.notes) for one in answers] == [("identified", [])] * 2
    station.teach(leaves([4], [8, 9]))
    assert station.learner.calibration.photos == 24 + 10  # Those here count once.
    assert "photos are not here" in report.report(*station.at).notes[-1]

    for task in station.overview.tasks:
        trash.remove_task(*station.at, task.id)
    station.train()
    assert station.learner.cultivars == [A, B, C]


def test_a_collections_own_tasks_are_learned_on_top_and_none_twice(station, other, bundle, leaves):
    station.teach(leaves([3, 0]), values={"shrinkage": 0.9})
    share.bring_in(station.home, station.name, bundle)
    station.train()
    other.add(leaves(range(3)), trial="2025")
    other.teach(leaves([3]))
    queries = leaves(range(4), [20])
    assert station.scores(queries) == pytest.approx(other.scores(queries), abs=1e-4)


def test_thumbnails_travel_on_from_station_to_station(taught, other, leaves, tmp_path):
    def references(station, name):
        [one] = station.identify(leaves([0], [20])).each
        return identify.evidence(*station.at, one.photo, one.answer).references[name]

    share.export(*taught.at, tmp_path / "first.zip", Packing(thumbnails=True))
    share.bring_in(other.home, other.name, tmp_path / "first.zip")
    assert len(references(other, A)) == 3
    other.add(leaves([3], range(2)))
    other.train()
    share.export(*other.at, tmp_path / "second.zip", Packing(thumbnails=True))
    assert sum(name.endswith(".jpg") for name in members(tmp_path / "second.zip")) == 3 * 3 + 2


def test_a_bundle_can_bring_its_backbone(taught, other, bundle, leaves, tmp_path, monkeypatch):
    share.export(*taught.at, tmp_path / "whole.zip", Packing(backbone=True))
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path))
    with pytest.raises(UnicError, match="backbone tiny-vit is not on this computer"):
        share.bring_in(other.home, other.name, bundle)
    share.bring_in(other.home, other.name, tmp_path / "whole.zip")
    assert weights.find("tiny-vit", other.plan.recipe.backbone["sha256"]).is_relative_to(tmp_path)
    assert other.names(leaves([1], [20])) == [B]


def described(**changes):
    return lambda files: {"unic.json": json.dumps(json.loads(files["unic.json"]) | changes)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda files: {"model.safetensors": files["model.safetensors"][:-1] + b"?"}, "damaged"),
        (lambda files: {"unic.json": None}, "not a Unic model"),
        (described(unic_format=99), "newer Unic"),
        (described(method="magic"), "no method 'magic'"),
        (described(cultivars=["X", "x", "Y"]), "one cultivar here"),
        (described(cultivars=["X", "Y", "Z\n1"]), "line break"),
    ],
)
def test_a_bad_bundle_changes_nothing(taught, bundle, tmp_path, change, message):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
        for name, content in (members(bundle) | change(members(bundle))).items():
            if content is not None:
                archive.writestr(name, content)
    before = files_in(taught.home.root)
    for name in (taught.name, "New"):
        with pytest.raises(UnicError, match=message):
            share.bring_in(taught.home, name, tmp_path / "bad.zip")
    assert files_in(taught.home.root) == before


def test_what_is_pushed_is_what_was_shown_and_can_be_pulled(taught, other, leaves, tmp_path):
    name, packing = f"{USER}/vines", Packing(thumbnails=True)
    with local_hub(tmp_path) as hub:
        shown = share.outgoing(*taught.at, packing)
        assert hub.requests == []
        assert share.push(*taught.at, name, packing, private=True) == f"{hub.url}/{name}"
        sent = {file: len(content) for file, content in hub.repos[name].files.items()}
        assert (sent, hub.repos[name].private) == (shown | {".gitattributes": 0}, True)
        share.bring_in(other.home, other.name, share.on_the_hub(name))
    assert other.names(leaves(range(3), [20])) == [A, B, C]
    assert other.plan.active.note == f"Imported from hf://{name}."


def test_a_pull_that_fails_changes_nothing(station, bundle, tmp_path):
    def refused(name):
        with pytest.raises(UnicError) as error:
            share.bring_in(station.home, station.name, share.on_the_hub(name))
        assert collections.every(station.home) == []
        return str(error.value)

    with local_hub(tmp_path) as hub:
        hub.add("them/gated", members(bundle), gated=True)
        hub.add("them/cut", members(bundle))
        hub.add("them/foreign", {"config.json": b"{}"})
        hub.cut.add("model.safetensors")
        names = ["them/missing", "them/gated", "them/cut", "them/foreign"]
        messages = {name: refused(name) for name in names}
        hub.go_offline()
        messages["them/far"] = refused("them/far")
    assert all(name in message for name, message in messages.items()), messages


def test_an_imported_model_outlives_pruning_and_its_cultivar_can_join_an_own_one(
    station, bundle, leaves, monkeypatch
):
    monkeypatch.setattr(lineage, "KEPT", 1)
    share.bring_in(station.home, station.name, bundle)
    station.teach(leaves([0], range(8, 12), names=["Ak"]))
    assert station.versions == ["v2", "v1"]
    curate.merge(*station.at, A, "Ak")
    assert station.plan.out_of_date
    station.train()
    assert station.learner.cultivars == ["Ak", B, C]
