"""Removing photos and tasks. It can be undone until the trash is emptied."""

from collections.abc import Sequence

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from app import sweeping, words
from app.home import Home
from app.records import live, owned, photos_where, touch
from storage.schema import Photo, Removal, Task
from unic.errors import UnicError
from unic.names import some


def discard(session: Session, collection: int, photos: Sequence[int], description: str) -> None:
    session.add(removal := Removal(collection_id=collection, description=description))
    session.flush()
    rows = [owned(session, Photo, collection, id) for id in photos]
    for row in rows:
        row.removal_id = removal.id
    touch(session, collection, (row.task_id for row in rows))


def remove_photos(home: Home, collection: int, photos: Sequence[int]) -> None:
    if not photos:
        raise UnicError("Choose the photos to remove first.")
    with home.db.write() as session:
        names = some(owned(session, Photo, collection, id).name for id in photos)
        discard(session, collection, photos, f"{words.count(len(photos), 'photo')}: {names}")


def remove_task(home: Home, collection: int, task: int) -> None:
    with home.db.write() as session:
        name = owned(session, Task, collection, task).name
        photos = [row.id for row in photos_where(session, live(collection), Photo.task_id == task)]
        if not photos:
            raise UnicError(f"Task {task} has no photos: they are in the trash already, or gone.")
        discard(session, collection, photos, f"A task from “{name}”")


def contents(home: Home, collection: int) -> list[tuple[Removal, int]]:
    """Each removal, the latest first, with its number of photos."""
    query = select(Removal, func.count()).filter_by(collection_id=collection).join(Photo)
    with home.db.read() as session:
        rows = session.execute(query.group_by(Removal.id).order_by(Removal.id.desc()))
        return [(removal, photos) for removal, photos in rows]


def undo(home: Home, collection: int, removal: int) -> None:
    with home.db.write() as session:
        entry = owned(session, Removal, collection, removal)
        rows = photos_where(session, Photo.removal_id == removal)
        for row in rows:
            row.removal_id = None
        touch(session, collection, (row.task_id for row in rows))
        session.delete(entry)


def empty(home: Home, collection: int) -> None:
    with home.db.write() as session:
        trashed = delete(Photo).filter_by(collection_id=collection)
        session.execute(trashed.where(Photo.removal_id.is_not(None)))
        session.execute(delete(Removal).filter_by(collection_id=collection))
    sweeping.sweep_photos(home)
