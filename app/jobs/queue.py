"""The queue of jobs in the database, and starting the worker that runs them."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from filelock import Timeout
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.home import Home
from app.records.queries import active_version, collection_row
from app.records.recipes import Recipe
from storage.schema import Job
from unic.errors import UnicError

UNFINISHED = Job.state.in_(["queued", "running"])
FALSE_STARTS = 3
TAKEN_BACK = "The method and settings are as they were before the change."
# Or glibc hands each photo's arrays back to the system, and teaching takes a tenth longer.
_KEEPING_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
_started: dict[Path, subprocess.Popen[bytes]] = {}
_deaths: dict[Path, list[object]] = {}
_starting = threading.Lock()


def enqueue(session: Session, collection: int, kind: str, **arguments: Any) -> int:
    """Queue a job, unless the same one is waiting already."""
    waiting = select(Job).filter_by(collection_id=collection, kind=kind, state="queued")
    job = next((job for job in session.scalars(waiting) if job.arguments == arguments), None)
    if not job:
        session.add(job := Job(collection_id=collection, kind=kind, arguments=arguments))
        session.flush()
    return job.id


def submit(home: Home, collection: int, kind: str, **arguments: Any) -> int:
    with home.db.write() as session:
        job = enqueue(session, collection, kind, **arguments)
    wake(home)
    return job


def cancel(home: Home, id: int) -> bool:
    """Takes effect at once: a job that is no longer running cannot record anything.

    Returns whether a change of method or settings was taken back with it.
    """
    with home.db.write() as session:
        if not (job := session.scalar(select(Job).where(Job.id == id, UNFINISHED))):
            return False
        job.state, job.outcome = "cancelled", "Cancelled. The active model is unchanged."
        if taken_back := job.kind == "train" and _take_back_recipe(session, job):
            job.outcome += f" {TAKEN_BACK}"
        return taken_back


def _take_back_recipe(session: Session, cancelled: Job) -> bool:
    """Return to the recipe of a training that goes on, or else to the active version's."""
    collection = collection_row(session, cancelled.collection_id)
    wanted = Recipe(**collection.recipe)
    if Recipe(**cancelled.result.get("recipe", collection.recipe)) != wanted:
        return False  # The change came after it started, and is another job's.
    others = select(Job.result).filter_by(collection_id=collection.id, kind="train")
    results = session.scalars(others.where(UNFINISHED, Job.id != cancelled.id))
    earlier = [result["recipe"] for result in results if "recipe" in result]
    if active := active_version(session, collection.id):
        earlier.append(active.recipe)
    if not earlier or Recipe(**earlier[0]) == wanted:
        return False
    collection.recipe = earlier[0]
    return True


def recent(home: Home, collection: int, limit: int = 12) -> list[Job]:
    """The latest jobs, newest first. Asking also restarts a worker that was killed."""
    wake(home)
    with home.db.read() as session:
        query = select(Job).filter_by(collection_id=collection).order_by(Job.id.desc())
        return list(session.scalars(query.limit(limit)))


def in_line(jobs: Sequence[Job]) -> list[Job]:
    """Of `recent` jobs, the running one and then those that wait, even if they are older."""
    return [job for state in ("running", "queued") for job in reversed(jobs) if job.state == state]


def unfinished(home: Home, collection: int) -> list[Job]:
    with home.db.read() as session:
        return list(
            session.scalars(select(Job).filter_by(collection_id=collection).where(UNFINISHED))
        )


def wait(home: Home, id: int, watch: Callable[[Job], None] = lambda job: None) -> Job:
    """The job once it is done. Raises if it failed or was cancelled."""
    while True:
        wake(home)
        with home.db.read() as session:
            job = session.get(Job, id)
        if not job or job.state in ("failed", "cancelled"):
            raise UnicError(job.outcome if job else "The job's collection was deleted.")
        if job.state == "done":
            return job
        watch(job)
        time.sleep(0.2)


def wake(home: Home) -> None:
    """Start a worker if there is work and none is alive. It outlives this process."""
    with _starting:
        worker = _started.get(home.root)
        if worker and worker.poll() is None:
            return
        _started.pop(home.root, None)
        with home.db.read() as session:
            standing = select(Job.id, Job.state, Job.interruptions, Job.done).where(UNFINISHED)
            waiting = list(session.execute(standing))
        if not waiting or is_working(home):
            return
        if worker and worker.returncode and _keeps_failing(home, waiting):
            with home.db.write() as session:
                outcome = f"The worker process stopped. The reason is in {home.log}."
                session.execute(
                    update(Job).where(UNFINISHED).values(state="failed", outcome=outcome)
                )
            return
        _started[home.root] = _spawn(home)


def _keeps_failing(home: Home, jobs: object) -> bool:
    """Whether worker after worker has died with the jobs just as they were.

    The exit status cannot tell: on Windows, a process that is killed exits with 1 too.
    """
    deaths = _deaths[home.root] = [*_deaths.get(home.root, []), jobs][-FALSE_STARTS:]
    return deaths.count(jobs) == FALSE_STARTS


def is_working(home: Home) -> bool:
    try:
        with home.worker_lock().acquire(blocking=False):
            return False
    except Timeout:
        return True


def _spawn(home: Home) -> subprocess.Popen[bytes]:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
    with home.log.open("ab") as log:
        return subprocess.Popen(
            # -P keeps a user's own app.py or models/ from being taken for ours.
            [sys.executable, "-P", "-m", "app.jobs.worker", home.root],
            env=_KEEPING_MEMORY | dict(os.environ),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
        )
