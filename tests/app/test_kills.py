"""Real processes, really killed. `UNIC_TEST_KILLS=40` makes a longer run of it: 200 kills."""

import os
import random
import signal
import sys
import time
from contextlib import nullcontext, suppress
from functools import partial

import pytest
from safetensors import safe_open

from app.jobs import queue
from app.records import damage, leftovers
from app.workflows import collections
from app.workflows.keeping import backup, doctor, share
from app.workflows.teaching import teach
from tests.app import terminal
from tests.app.processes import start_command, start_worker
from tests.app.station import A, B, C
from tests.app.terminal import until

ROUNDS = int(os.environ.get("UNIC_TEST_KILLS", 3))  # Each kills five processes.
METHODS = {"unic": {"epochs": 3}, "facet": {"epochs": 3, "alignment_epochs": 2}, "instant": {}}


def queued(station):
    with station.home.worker_lock():  # So that the test starts the worker itself.
        return teach.train(*station.at)


def finish(process):
    """How many seconds it took."""
    start = time.monotonic()
    process.join(terminal.PATIENCE)
    assert process.exitcode == 0
    return time.monotonic() - start


def kill_within(process, seconds, lots):
    """Returns whether it had ended well by then."""
    process.join(lots.uniform(0, seconds))
    process.kill()
    process.join()
    return process.exitcode == 0


def numbers(station):
    folder = station.home.versions.path(station.plan.active.folder)
    return (folder / "model.safetensors").read_bytes()


def features(home):
    return {(path, path.stat().st_mtime_ns) for path in home.features.files()}


@pytest.mark.parametrize("method", METHODS)
def test_no_kill_loses_a_photo_or_changes_the_model(station, leaves, tmp_path, method):
    station.add(leaves(range(3)), method, METHODS[method], stage="V3")
    queued(station)
    finish(start_worker(station.home))
    adding = "add", leaves(range(3), stage=1), "--stage", "R1", "--no-train"
    queries = leaves(range(3), [20])

    calm = station.copy(tmp_path / "calm")
    importing = finish(start_command(calm.home, *adding))
    queued(calm)
    training = finish(start_worker(calm.home))
    assert (calm.learner.name, calm.tasks) == (method, [("VC", "learned"), ("HC", "learned")])
    assert calm.names(queries) == calm.names(leaves(range(3), [20], stage=1)) == [A, B, C]

    for round in range(list(METHODS).index(method), ROUNDS, len(METHODS)):
        victim, lots = station.copy(tmp_path / str(round)), random.Random(round)
        home = victim.home
        acknowledged = kill_within(start_command(home, *adding), importing, lots)
        assert victim.overview.photos in ([48] if acknowledged else [24, 48])
        assert all(home.photos.holds(photo.checksum) for photo in victim.photos())
        assert not damage.strays(home)
        finish(start_command(home, *adding))

        job = queued(victim)
        kill_within(start_worker(home), training, lots)
        assert (home.db.problems(), victim.names(queries)) == ([], [A, B, C])
        extracted = features(home)
        print(f"Round {round} killed it at: {victim.job(job).state}, {victim.job(job).activity}")

        finish(start_worker(home))
        assert (victim.versions, victim.plan.active.measured) == (["v2", "v1"], True)
        assert numbers(victim) == numbers(calm)
        assert extracted <= features(home)
        assert len(list(home.versions.root.iterdir())) == 2


def is_sound(station):
    checks = doctor.examine(station.home)
    return not [
        one for one in checks if one.remedy and one.subject in ("Database", "Photos", "Versions")
    ]


@pytest.mark.parametrize("work", ["rebuild", "restore", "merge"])
def test_a_kill_leaves_all_of_a_change_or_none(taught, other, leaves, tmp_path, work):
    other.teach(leaves([3]))
    backup.backup(other.home, tmp_path / "backup.zip")
    share.export(*other.at, tmp_path / "theirs.unic", share.Packing())
    commands = {
        "restore": ("restore", tmp_path / "backup.zip", "--yes"),
        "merge": ("merge", tmp_path / "theirs.unic"),
    }

    def begin(station):
        if work != "rebuild":
            return start_command(station.home, *commands[work])
        with station.home.worker_lock():
            teach.train(*station.at, rebuild=True)
        return start_worker(station.home)

    def state(station):
        return station.counts, station.plan.active.name, station.names(leaves(range(4), [20]))

    def outcome(station, run):
        """After a merge, this process does the measuring, and no worker has to start."""
        with station.working() if work == "merge" else nullcontext():
            return run(begin(station)), state(station)

    before = state(taught)
    seconds, after = outcome(taught.copy(tmp_path / "calm"), finish)
    assert before != after
    for round in range(ROUNDS):
        victim = taught.copy(tmp_path / str(round))
        kill = partial(kill_within, seconds=seconds, lots=random.Random(round))
        acknowledged, found = outcome(victim, kill)
        print(f"Round {round} left it {'changed' if found == after else 'as it was'}")
        assert found in ([after] if acknowledged else [before, after])
        assert is_sound(victim)
        if found == before:
            assert outcome(victim, finish)[1] == after
            assert leftovers.litter(victim.home, caches=False) == []


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_train_resumes_a_killed_job_from_its_epoch_and_ctrl_c_cancels_it(taught, leaves):
    def epochs():
        for checkpoint in taught.home.training.glob("*/*/*.safetensors"):
            with safe_open(checkpoint, "np") as tensors:
                return int(tensors.get_tensor("epochs"))
        return 0

    collections.configure(*taught.at, "unic", {"epochs": 10_000})
    job, worker = queued(taught), start_worker(taught.home)
    until(lambda: epochs() >= 8 and taught.job(job).losses)
    worker.kill()
    worker.join()
    reached, first_loss = epochs(), taught.job(job).losses[0]
    assert "interrupted" in terminal.output(terminal.start(taught.home, "status"))

    # A shell's background job ignores Ctrl-C, and so would any process that it starts.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = terminal.start(taught.home, "train", preexec_fn=listen)
    try:
        until(lambda: epochs() != reached)
        assert epochs() > reached
    finally:
        command.send_signal(signal.SIGINT)
    assert "Cancelled" in command.communicate(timeout=terminal.PATIENCE)[1]
    until(lambda: not queue.is_working(taught.home))
    assert [(one.id, one.state) for one in queue.recent(*taught.at, 1)] == [(job, "cancelled")]
    assert taught.job(job).losses[0] == first_loss
    assert (taught.versions, taught.names(leaves([0], [20]))) == (["v1"], [A])


@pytest.mark.skipif(sys.platform == "win32", reason="There are no named pipes among its files")
def test_a_cancelled_job_that_hangs_is_abandoned(taught):
    def is_being_read():
        with suppress(OSError):
            return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)

    pipe = taught.home.features.files()[0]
    pipe.unlink()
    os.mkfifo(pipe)  # Like a file on a drive that no longer answers.
    collections.configure(*taught.at, None, {"shrinkage": 0.5})
    job, worker = queued(taught), start_worker(taught.home)
    silent_end = until(is_being_read)
    queue.cancel(taught.home, job)
    finish(worker)
    os.close(silent_end)
    assert (taught.job(job).state, taught.versions) == ("cancelled", ["v1"])
