"""Removing photos and tasks. It can be undone until the trash is emptied."""

from collections import Counter
from collections.abc import Collection, Sequence

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from app.display import words
from app.home import Home
from app.jobs import queue
from app.records import imported, leftovers
from app.records.corrections import Desk, correction
from app.records.plan import make_plan
from app.records.queries import discard, live, owned, photos_where, touch
from storage.schema import Job, Photo, Removal, Task
from unic.errors import UnicError
from unic.names import some


@correction
def remove_photos(desk: Desk, photos: Sequence[int]) -> str:
    if not photos:
        raise UnicError("Choose the photos to remove first.")
    rows = [owned(desk.session, Photo, desk.collection, id) for id in photos]
    if not (rows := [row for row in rows if not row.removal_id]):
        raise UnicError("These photos are in the trash already.")
    names = some(row.name for row in rows)
    return _remove(desk, rows, f"{words.count(len(rows), 'photo')}: {names}")


@correction
def remove_task(desk: Desk, task: int) -> str:
    name = owned(desk.session, Task, desk.collection, task).name
    if not (rows := photos_where(desk.session, live(desk.collection), Photo.task_id == task)):
        raise UnicError(f"Task {task} has no photos: they are in the trash already, or gone.")
    return _remove(desk, rows, f"A task from “{name}”")


@correction
def remove_waiting(desk: Desk) -> str:
    if not (rows := waiting(desk.session, desk.collection)):
        raise UnicError("No photos wait to be learned, or a training is under way.")
    return _remove(desk, rows, "Photos that waited to be learned")


def waiting(session: Session, collection: int) -> list[Photo]:
    """The photos of tasks that the active version has never learned, unless a job is at it."""
    jobs = select(Job.id).filter_by(collection_id=collection, kind="train").where(queue.UNFINISHED)
    plan = make_plan(session, collection)
    tasks = plan.tasks.keys() - (plan.active.tasks if plan.active else ())
    if session.scalar(jobs) or not tasks:
        return []
    return photos_where(session, live(collection), Photo.task_id.in_(tasks))


def any_waiting(home: Home, collection: int) -> bool:
    with home.db.read() as session:
        return bool(waiting(session, collection))


def _remove(desk: Desk, rows: Sequence[Photo], description: str) -> str:
    desk.removal = discard(desk.session, desk.collection, rows, description)
    desk.notes += imported.review(desk.home, desk.session, desk.collection, rows)
    counts = Counter(desk.cultivars[row.cultivar_id] for row in rows)
    each = words.listing([f"{number:,} of “{name}”" for name, number in counts.items()])
    return f"Move {words.count(len(rows), 'photo')} to the trash: {each}."


def contents(home: Home, collection: int) -> list[tuple[Removal, int]]:
    """Each removal, the latest first, with its number of photos."""
    query = select(Removal, func.count()).filter_by(collection_id=collection).join(Photo)
    with home.db.read() as session:
        rows = session.execute(query.group_by(Removal.id).order_by(Removal.id.desc()))
        return [(removal, photos) for removal, photos in rows]


def undo(home: Home, collection: int, removal: int) -> None:
    """Bring back any one entry. Its removal leaves the history."""
    with home.db.write() as session:
        bring_back(session, owned(session, Removal, collection, removal))


def bring_back(session: Session, removal: Removal) -> list[Photo]:
    rows = photos_where(session, Photo.removal_id == removal.id)
    for row in rows:
        row.removal_id = None
    touch(session, removal.collection_id, (row.task_id for row in rows))
    session.flush()
    session.delete(removal)
    return rows


def bring_back_found(home: Home, session: Session, collection: int) -> None:
    """Photos that are in the trash because their files were lost leave it once those are back."""
    lost = select(Removal.id).filter_by(collection_id=collection, lost=True)
    rows = photos_where(session, Photo.removal_id.in_(lost))
    found = [row for row in rows if home.photos.holds(row.checksum)]
    for row in found:
        row.removal_id = None
    touch(session, collection, (row.task_id for row in found))


def empty(home: Home, collection: int, shown: Collection[int] | None = None) -> None:
    """If the removals that were `shown` are given, the trash must hold no other."""
    held = select(Removal.id).filter_by(collection_id=collection).join(Photo)
    with home.files_lock():
        with home.db.write() as session:
            if shown is not None and set(session.scalars(held)).difference(shown):
                raise UnicError(
                    "More has gone into the trash since it was shown, so nothing was deleted. "
                    "Look again."
                )
            bring_back_found(home, session, collection)
            imported.require_settled(home, session, collection)
            is_trashed = Photo.removal_id.is_not(None)
            leftovers.delete_photos(session, Photo.collection_id == collection, is_trashed)
            session.execute(delete(Removal).filter_by(collection_id=collection))
        leftovers.sweep_photos(home)
