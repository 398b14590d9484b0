"""A job in words: what it is, and what it waits for."""

from sqlalchemy import select

from app.home import Home
from app.jobs.queue import UNFINISHED
from app.jobs.work import BACKGROUND
from storage.schema import Collection, Job, Version

_TITLES = {"train": "Training", "check": "Data check", "compare": "Comparing methods"}


def title(home: Home, job: Job) -> str:
    if job.kind in _TITLES:
        return _TITLES[job.kind]
    with home.db.read() as session:
        version = session.get(Version, job.arguments.get("version", 0))
    return f"Measuring {version.name if version else 'accuracy'}"


def waiting_for(home: Home, job: Job) -> str:
    order = Job.state != "running", Job.kind == BACKGROUND, Job.id
    with home.db.read() as session:
        first = session.scalar(select(Job).where(UNFINISHED).order_by(*order).limit(1))
        if not first or first.id == job.id:
            return "Waiting for the training process to start"
        name = session.get_one(Collection, first.collection_id).name
    elsewhere = f" in “{name}”" if first.collection_id != job.collection_id else ""
    return f"Waiting for another job{elsewhere}: {title(home, first)}"
