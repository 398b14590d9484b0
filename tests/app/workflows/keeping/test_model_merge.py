from zipfile import ZipFile

import pytest

from app.workflows.answering import identify
from app.workflows.correcting import curate, trash
from app.workflows.keeping import model_merge, share, versions
from app.workflows.keeping.share import Packing
from app.workflows.reporting import report
from tests.app.station import A, B, C, D, E, Station, files_in
from unic import UnicError


def exported(station, folder, thumbnails=False):
    share.export(*station.at, folder / "theirs.zip", Packing(thumbnails=thumbnails))
    return folder / "theirs.zip"


def merge(station, bundle):
    with station.working():
        return model_merge.carry_out(*station.at, model_merge.prepare(*station.at, bundle))


def test_two_stations_merge_into_the_model_of_all_their_photos(
    taught, other, new_home, leaves, tmp_path
):
    theirs, queries = leaves([3, 0], range(8, 12), names=[D, A.upper()]), leaves(range(4), [20])
    other.teach(theirs, stage="R1")
    prepared = model_merge.prepare(*taught.at, bundle := exported(other, tmp_path))
    assert (prepared.matching, prepared.new) == ({A.upper(): A}, [D])
    assert taught.versions == ["v1"]

    merge(taught, bundle)

    together = Station(new_home(), taught.settings)
    together.add(leaves(range(3)), trial="2025")
    together.teach(theirs)
    expected = pytest.approx(together.scores(queries), abs=1e-4)
    assert (taught.scores(queries), taught.plan.needed) == (expected, False)
    assert (taught.overview.stages, report.report(*taught.at).overall.total) == (["V3", "R1"], 24)
    taught.train(rebuild=True)
    assert taught.scores(queries) == expected
    with pytest.raises(UnicError, match="both have learned the same task"):
        model_merge.prepare(*taught.at, bundle)
    versions.activate(*taught.at, "v1")
    assert (taught.learner.cultivars, taught.plan.needed) == ([A, B, C], False)


def test_what_several_stations_sent_outlives_the_collections_own_tasks(
    taught, new_home, leaves, tmp_path
):
    for cultivar in (3, 4):
        sender = Station(new_home(), taught.settings)
        sender.teach(leaves([cultivar], range(4)))
        merge(taught, exported(sender, tmp_path))
    trash.remove_task(*taught.at, taught.overview.tasks[0].id)
    taught.train()
    assert taught.learner.cultivars == [D, E]


def test_the_thumbnails_that_stations_sent_stay_with_their_cultivars(
    taught, new_home, leaves, tmp_path
):
    def thumbnails(bundle, label):
        with ZipFile(bundle) as archive:
            return [archive.read(f"references/{label}-{number}.jpg") for number in range(3)]

    sent = []
    for cultivar in (3, 4):
        sender = Station(new_home(), taught.settings)
        sender.teach(leaves([cultivar], range(3)))
        sent.append(thumbnails(bundle := exported(sender, tmp_path, thumbnails=True), 0))
        merge(taught, bundle)
    merged = exported(taught, tmp_path, thumbnails=True)
    assert [thumbnails(merged, taught.learner.labels[name]) for name in (D, E)] == sent
    [one] = taught.identify(leaves([3], [20])).each
    assert len(identify.evidence(*taught.at, one.photo, one.answer).references[D]) == 3


@pytest.mark.parametrize(
    ("method", "values", "message"),
    [
        ("instant", {"shrinkage": 0.5}, r"differ in shrinkage \(0.3 and 0.5\)"),
        ("facet", {"epochs": 1}, "instant and facet"),
    ],
)
def test_models_that_differ_are_refused(taught, other, leaves, tmp_path, method, values, message):
    other.teach(leaves([3], range(4)), method, values)
    before = files_in(taught.home.root)
    with pytest.raises(UnicError, match=message):
        merge(taught, exported(other, tmp_path))
    assert files_in(taught.home.root) == before


def test_a_merge_needs_the_model_that_was_previewed(taught, other, leaves, tmp_path):
    other.teach(leaves([3], range(4)))
    prepared = model_merge.prepare(*taught.at, bundle := exported(other, tmp_path))
    curate.merge(*taught.at, B, A)
    with pytest.raises(UnicError, match="out of date"):
        model_merge.prepare(*taught.at, bundle)
    taught.train()
    with pytest.raises(UnicError, match="changed since the preview"):
        model_merge.carry_out(*taught.at, prepared)
