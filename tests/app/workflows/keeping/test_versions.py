import pytest

from app.jobs import descriptions
from app.records import lineage
from app.workflows import collections
from app.workflows.keeping import versions
from app.workflows.reporting import report
from tests.app.station import A, B, C, D, E
from unic import UnicError


def test_going_back_sets_later_tasks_aside_until_they_are_restored(taught, leaves):
    taught.teach(leaves([3]))
    versions.activate(*taught.at, "v1")
    assert taught.tasks == [("VC", "learned"), ("VC", "set aside")]
    assert (taught.learner.cultivars, taught.train()) == ([A, B, C], None)

    taught.teach(leaves([4]))
    assert taught.learner.cultivars == [A, B, C, E]
    assert report.report(*taught.at).parent == "v1"

    versions.restore_task(*taught.at, taught.overview.tasks[1].id)
    taught.train()
    assert taught.learner.cultivars == [A, B, C, E, D]
    versions.activate(*taught.at, "2")
    assert [state for _, state in taught.tasks] == ["learned", "learned", "set aside"]


def test_a_task_that_waits_goes_on_waiting_whichever_version_is_active(taught, leaves):
    taught.teach(leaves([3]))
    taught.add(leaves([4]))
    for name, second in (("v2", "learned"), ("v1", "set aside"), ("v2", "learned")):
        versions.activate(*taught.at, name)
        assert [state for _, state in taught.tasks] == ["learned", second, "pending"]
    taught.train()
    assert taught.learner.cultivars == [A, B, C, D, E]


def test_an_accuracy_comes_with_its_counts_and_few_photos_give_no_percentage(taught):
    version = taught.plan.active
    assert versions.accuracy(taught.home, version) == "100% (24 of 24)"
    version.accuracy = {"1": [1, 1]}
    assert versions.accuracy(taught.home, version) == "1 of 1"


def test_a_model_of_one_cultivar_has_no_accuracy(station, leaves):
    assert "100%" not in station.job(station.teach(leaves([0])).result["measuring"]).outcome
    assert versions.accuracy(station.home, station.plan.active).startswith("not measured")


def test_going_back_brings_back_the_versions_settings(taught):
    collections.configure(*taught.at, None, {"shrinkage": 0.9})
    taught.train()
    versions.activate(*taught.at, "v1")
    assert (taught.plan.recipe.settings["shrinkage"], taught.plan.needed) == (0.3, False)


def test_the_last_ten_and_the_pinned_are_kept(station, leaves):
    station.teach(leaves(range(2), range(2)))
    versions.pin(*station.at, "v1")
    for _ in range(lineage.KEPT + 1):
        station.train(rebuild=True)
    assert station.versions == [f"v{number}" for number in (*range(12, 2, -1), 1)]
    assert len(list(station.home.versions.root.iterdir())) == 11
    for use in (versions.activate, versions.pin, report.report):
        with pytest.raises(UnicError, match="v2 is gone"):
            use(*station.at, "v2")
    with pytest.raises(UnicError, match="no version “v13”"):
        versions.activate(*station.at, "v13")
    versions.activate(*station.at, "v1")
    assert station.names(leaves([0], [0])) == [A]


def test_a_clearly_worse_version_is_kept_but_not_activated(taught, leaves, monkeypatch):
    monkeypatch.setattr(lineage, "KEPT", 1)  # The active one is kept besides.
    job = taught.teach(leaves(range(3), range(8, 24), names=[B, C, A]))
    assert job.outcome.startswith("v2 is kept. Not activated: on the same 24 photos it is right")
    assert (taught.plan.active.name, taught.versions) == ("v1", ["v2", "v1"])
    assert (taught.tasks[1], taught.train()) == (("HC", "set aside"), None)
    worse, better = (versions.accuracy(taught.home, one) for one in versions.every(*taught.at))
    assert worse != better == "100% (24 of 24)"

    versions.activate(*taught.at, "v2")
    assert (taught.tasks[1], taught.plan.needed) == (("HC", "learned"), False)
    assert taught.plan.active.note == ""
    assert "has been made active since" in descriptions.outcome(job, taught.plan.active)


def test_new_look_alikes_do_not_count_as_getting_worse(taught, leaves):
    taught.teach(leaves(range(3), range(8, 24), names=["X", "Y", "Z"]))
    before, after = report.report(*taught.at).change
    assert (taught.plan.active.name, before.right) == ("v2", 24)
    assert after.right < 18
