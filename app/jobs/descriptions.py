"""A job in words: what it is, what it waits for, and what came of it."""

from sqlalchemy import select

from app.home import Home
from app.jobs.queue import UNFINISHED
from app.jobs.work import BACKGROUND
from app.records.lineage import NOT_ACTIVATED
from storage.schema import Collection, Job, Version

READY = "is ready and active."
KEPT = "is kept."
NONE_ACTIVE = "No photos are left to learn, so no version is active."
_TITLES = {"train": "Training", "check": "Data check", "compare": "Comparing methods"}


def title(home: Home, job: Job) -> str:
    if job.kind in _TITLES:
        return _TITLES[job.kind]
    with home.db.read() as session:
        version = session.get(Version, job.arguments.get("version", 0))
    return f"Measuring {version.name if version else 'accuracy'}"


def outcome(job: Job, active: Version | None) -> str:
    """What the job said when it ended, as far as that holds with the version now `active`."""
    version, _, said = job.outcome.partition(" ")
    is_active = bool(active and active.name == version)
    if said.startswith(READY) and not is_active:
        return job.outcome.replace(READY, "was trained, but is not the active version now.", 1)
    if said.startswith(f"{KEPT} {NOT_ACTIVATED}") and is_active:
        return f"{version} was held back at first, and has been made active since."
    if job.outcome == NONE_ACTIVE and active:
        return f"No photos were left to learn. {active.name} has been made active since."
    return job.outcome


def waiting_for(home: Home, job: Job) -> str:
    order = Job.state != "running", Job.kind == BACKGROUND, Job.id
    with home.db.read() as session:
        first = session.scalar(select(Job).where(UNFINISHED).order_by(*order).limit(1))
        if not first or first.id == job.id:
            return "Waiting for the training process to start"
        name = session.get_one(Collection, first.collection_id).name
    elsewhere = f" in “{name}”" if first.collection_id != job.collection_id else ""
    return f"Waiting for another job{elsewhere}: {title(home, first)}"
