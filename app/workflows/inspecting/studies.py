"""Starting the data check and the comparison of methods."""

from collections.abc import Sequence

from sqlalchemy import select

from app.home import Home
from app.jobs import queue
from app.records.queries import live
from storage.schema import Job, Photo
from unic.errors import UnicError
from unic.learners import forms


def start_check(home: Home, collection: int) -> int:
    _require_photos(home, collection)
    return queue.submit(home, collection, "check")


def start_comparison(home: Home, collection: int, methods: Sequence[str]) -> int:
    _require_photos(home, collection)
    if not methods:
        raise UnicError("Choose at least one method to compare.")
    for method in methods:
        forms.named(method)
    return queue.submit(home, collection, "compare", methods=list(dict.fromkeys(methods)))


def latest(home: Home, collection: int, kind: str) -> Job | None:
    query = select(Job).filter_by(collection_id=collection, kind=kind).order_by(Job.id.desc())
    with home.db.read() as session:
        return session.scalar(query.limit(1))


def _require_photos(home: Home, collection: int) -> None:
    with home.db.read() as session:
        if not session.scalar(select(Photo.id).where(live(collection)).limit(1)):
            raise UnicError("This collection has no photos yet.")
