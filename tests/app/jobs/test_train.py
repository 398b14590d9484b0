"""What may happen to a collection while, or before, it trains."""

import shutil
from contextlib import contextmanager

import pytest

from app.jobs import measure, queue, train
from app.jobs.work import Work
from app.workflows import collections
from app.workflows.correcting import curate, trash
from app.workflows.inspecting import studies
from app.workflows.keeping import versions
from app.workflows.reporting import report
from app.workflows.teaching import teach
from storage.schema import Job
from tests.app.station import A, B, C, D
from unic import UnicError


@contextmanager
def meanwhile(station, kind=train):
    """The block runs between a job's work and the recording of its results."""
    home = station.home
    with station.working():
        id = teach.train(*station.at)
        with home.db.write() as session:
            (job := session.get_one(Job, id)).state = "running"
        finish = kind.run(Work(home, job))
        yield id
        with home.db.write() as session:
            job = session.get_one(Job, id)
            job.state, job.outcome = "done", finish(session)


def damage(station, photo):
    path = station.home.photos.path(photo.checksum)
    path.write_bytes(path.read_bytes()[:200])


def test_changes_made_during_training_get_a_job_of_their_own(taught, leaves):
    taught.add(leaves([3]))
    with meanwhile(taught) as job:
        assert teach.train(*taught.at) == job
        curate.relabel(*taught.at, [photo.id for photo in taught.photos(D)], "Nazli")
        assert teach.train(*taught.at) != job
    assert (taught.plan.active.name, taught.learner.cultivars) == ("v3", [A, B, C, "Nazli"])


def test_a_version_that_was_chosen_during_training_stays_active(taught, leaves):
    taught.train(rebuild=True)
    taught.add(leaves([3]))
    with meanwhile(taught) as job:
        versions.activate(*taught.at, "v1")
    assert taught.job(job).outcome.startswith("v3 is kept. Not activated: another version")
    assert taught.plan.active.name == "v1"


def test_a_worse_version_sets_aside_its_own_tasks_and_no_later_one(taught, leaves):
    taught.add(leaves(range(3), range(8, 24), names=[B, C, A]))
    with meanwhile(taught):
        taught.add(leaves([3]))
    assert [state for _, state in taught.tasks] == ["learned", "set aside", "pending"]


def test_test_photos_added_while_it_is_measured_are_not_missed(taught, leaves, tmp_path):
    for number in (20, 21):
        shutil.copytree(leaves([0], [number]), tmp_path / str(number) / "test")
    taught.add(tmp_path / "20")
    with meanwhile(taught, measure):
        taught.add(tmp_path / "21")
        teach.train(*taught.at)
    found = report.report(*taught.at)
    assert (found.overall.total, found.notes[:1]) == (26, [report.FLATTERS.format(count=2)])


def test_lost_photos_are_left_out_by_name_and_can_be_brought_back(taught, leaves):
    taught.add(leaves([3]))
    gone, cut = taught.photos(D)[:2]
    taught.home.photos.path(gone.checksum).unlink()
    damage(taught, cut)
    outcome = taught.train().outcome
    assert outcome.startswith("v2 is ready and active. It knows 4 cultivars. Left out 2 photos")
    assert gone.name in outcome and cut.name in outcome
    taught.teach(leaves([3]))
    assert (taught.counts[D], trash.contents(*taught.at), taught.plan.needed) == (8, [], False)


def test_damaged_photos_of_earlier_tasks_stop_no_job(station, leaves, tmp_path):
    shutil.copytree(leaves(range(2)), tmp_path / "train")
    shutil.copytree(leaves([0], [20]), tmp_path / "test")
    station.teach(tmp_path, "unic", {"epochs": 1, "holdout": 0.5})
    for photo in station.photos(A):
        damage(station, photo)
    assert station.teach(leaves([2])).outcome == "v2 is ready and active. It knows 3 cultivars."
    assert station.plan.active.measured
    assert station.run(studies.start_check).state == "done"
    assert station.run(studies.start_comparison, ["unic"]).state == "done"


def test_a_loss_that_is_no_number_leaves_the_active_version(taught, leaves):
    collections.configure(*taught.at, "unic", {"epochs": 2, "learning_rate": 1e30})
    with pytest.raises(UnicError, match=r"no longer a number\. Lower learning_rate"):
        taught.train()
    assert (taught.versions, taught.names(leaves([0], [20]))) == (["v1"], [A])
    collections.configure(*taught.at, None, {"learning_rate": 0.03})
    assert len(taught.train().losses) == 2
    assert queue.unfinished(*taught.at) == list(taught.home.training.glob("*/*")) == []
