import subprocess
import sys

import pytest

from app.jobs import queue, worker
from app.jobs.work import Work
from app.records import leftovers
from app.workflows.inspecting import studies
from app.workflows.teaching import teach
from storage.schema import Job
from tests.app.station import A
from unic import UnicError


def interrupt(home, id, times=0):
    with home.db.write() as session:
        job = session.get_one(Job, id)
        job.state, job.interruptions = "running", times


def test_the_same_work_is_queued_once(taught, leaves):
    with taught.working():
        taught.add(leaves([3]))
        job = teach.train(*taught.at)
        taught.add(leaves([4]))
        assert teach.train(*taught.at) == job
    assert taught.job(job).outcome == "v2 is ready and active. It knows 5 cultivars."


def test_train_takes_up_an_interrupted_rebuild(taught):
    with taught.home.worker_lock():
        interrupt(taught.home, job := teach.train(*taught.at, rebuild=True))
    assert (taught.train().id, taught.versions) == (job, ["v2", "v1"])


def test_a_job_that_keeps_dying_is_given_up(taught):
    with taught.working():
        job = teach.train(*taught.at, rebuild=True)
        interrupt(taught.home, job, times=worker.MOST_INTERRUPTIONS - 1)
    with pytest.raises(UnicError, match="stopped again and again"):
        queue.wait(taught.home, job)


def test_a_job_cancelled_at_any_moment_records_nothing(taught):
    with taught.working():
        queue.cancel(taught.home, waiting := studies.start_check(*taught.at))
        teach.train(*taught.at, rebuild=True)
        running = worker._claim(taught.home)
        queue.cancel(taught.home, running.id)
        work = Work(taught.home, running)
        work.stop.is_set = lambda: False  # As if the news came too late to stop it.
        worker._run(work, lambda: None)
    assert [taught.job(id).state for id in (waiting, running.id)] == ["cancelled"] * 2
    assert (taught.versions, taught.plan.active.name) == (["v1"], "v1")


def test_a_worker_that_cannot_start_fails_the_job(taught, leaves, tmp_path, monkeypatch):
    (tmp_path / "filelock.py").write_text("raise ImportError('a broken installation')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(UnicError, match="The worker process stopped"):
        queue.wait(taught.home, teach.train(*taught.at, rebuild=True))
    assert "a broken installation" in taught.home.log.read_text()
    assert taught.names(leaves([0], [20])) == [A]


def test_a_worker_that_is_killed_as_on_windows_is_followed_by_another(taught, monkeypatch):
    started = []

    def killed(home):
        started.append(process := subprocess.Popen([sys.executable, "-c", "raise SystemExit(1)"]))
        process.wait()
        return process

    monkeypatch.setattr(queue, "_spawn", killed)
    job = teach.train(*taught.at, rebuild=True)
    for times in range(4):
        interrupt(taught.home, job, times)
        queue.wake(taught.home)
    assert (taught.job(job).state, len(started)) == ("running", 5)


def test_measuring_waits_for_any_other_job(taught):
    with taught.home.worker_lock():
        queue.submit(*taught.at, "measure", version=taught.plan.active.id)
        job = teach.train(*taught.at, rebuild=True)
        assert worker._claim(taught.home).id == job


def test_a_version_that_is_being_imported_is_not_swept_away(taught):
    with taught.home.files_lock():
        (unrecorded := taught.home.versions.path(leftovers.expect_version(taught.home))).mkdir()
        taught.train(rebuild=True)
        assert unrecorded.exists()
    taught.train(rebuild=True)
    assert not unrecorded.exists()
