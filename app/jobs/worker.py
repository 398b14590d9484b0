"""The process that runs queued jobs, one at a time, and ends when there are none."""

import os
import pkgutil
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import Timeout
from sqlalchemy import select, update
from sqlalchemy.exc import OperationalError

from app import errors
from app.home import Home
from app.jobs import queue
from app.jobs.work import BACKGROUND, Work
from app.records import leftovers
from storage.schema import Job
from unic.errors import Cancelled

MOST_INTERRUPTIONS = 5
REPORT_SECONDS = 0.5
GRACE_SECONDS = 3  # For a cancelled job to reach the end of its batch.


def main(home: Home) -> None:
    if sys.platform != "win32":
        os.nice(10)  # Identifying comes first.
    errors.log_to(home.log)
    # The wait outlasts anyone who only looks whether the lock is held.
    with suppress(Timeout), home.worker_lock().acquire(timeout=2) as lock:

        def abandon() -> None:
            lock.release()
            queue.wake(home)
            os._exit(0)

        run_all(home, abandon)
    queue.wake(home)  # Whoever queued a job just now saw the lock held, and started no worker.


def run_all(home: Home, abandon: Callable[[], None] = lambda: None) -> None:
    """For the holder of the worker's lock. `abandon` ends a job that is slow to stop."""
    _recover(home)
    while job := _claim(home):
        _run(Work(home, job), abandon)
        leftovers.sweep_versions(home)


def _recover(home: Home) -> None:
    """A job that is running when no worker is alive was interrupted."""
    with home.db.write() as session:
        for job in session.scalars(select(Job).filter_by(state="running")):
            job.state, job.interruptions = "queued", job.interruptions + 1
            if job.interruptions >= MOST_INTERRUPTIONS:
                job.state = "failed"
                job.outcome = (
                    "The job was stopped again and again at the same place, most likely for lack "
                    "of memory. Close other programs, or lower batch_size or image_size."
                )


def _claim(home: Home) -> Job | None:
    with home.db.write() as session:
        waiting = select(Job).filter_by(state="queued").order_by(Job.kind == BACKGROUND, Job.id)
        if job := session.scalar(waiting.limit(1)):
            job.state = "running"
        return job


def _run(work: Work, abandon: Callable[[], None]) -> None:
    home, mine = work.home, (Job.id == work.job.id) & (Job.state == "running")
    ended = threading.Event()
    watcher = threading.Thread(target=_watch, args=(work, ended, abandon), daemon=True)
    watcher.start()
    try:
        finish = pkgutil.resolve_name(f"app.jobs.{work.job.kind}:run")(work)
        with home.db.write() as session:  # The job's results and its end are recorded as one.
            if job := session.scalar(select(Job).where(mine)):
                job.state, job.outcome = "done", finish(session)
                job.losses, job.result = work.losses, work.result
    except Cancelled:
        with home.db.write() as session:  # Still running only if it made way for another job.
            session.execute(update(Job).where(mine).values(state="queued"))
    except Exception as error:
        outcome = errors.explain(error)
        with home.db.write() as session:
            session.execute(update(Job).where(mine).values(state="failed", outcome=outcome))
    finally:
        ended.set()
        watcher.join()


def _watch(work: Work, ended: threading.Event, abandon: Callable[[], None]) -> None:
    """Publish the job's progress, and stop it once it is cancelled or should make way."""
    while not ended.wait(REPORT_SECONDS):
        # On a full disk the job itself fails, with the right message.
        with suppress(OperationalError), work.home.db.write() as session:
            mine = update(Job).filter_by(id=work.job.id, state="running").returning(Job.id)
            cancelled = not session.scalar(mine.values(work.status()))
            urgent = select(Job.id).filter_by(state="queued").where(Job.kind != BACKGROUND)
            if cancelled or (work.job.kind == BACKGROUND and session.scalar(urgent.limit(1))):
                work.stop.set()
        if work.stop.is_set() and not ended.wait(GRACE_SECONDS):
            abandon()


if __name__ == "__main__":
    main(Home(Path(sys.argv[1])))
