"""Taking corrections back, the latest first."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.home import Home
from app.records import varieties
from app.records.corrections import LABELS
from app.records.names import Named, Names
from app.records.queries import discard, touch
from storage.schema import Change, Cultivar, Identification, Photo, Stage
from unic.errors import UnicError


def changes(home: Home, collection: int, limit: int = 20) -> list[Change]:
    """The corrections that can be undone, the latest first."""
    with home.db.read() as session:
        return _latest(session, collection, limit)


def undo(home: Home, collection: int, expected: int | None = None) -> str:
    """Undo the latest correction, which must be the `expected` one. Returns its description."""
    with home.db.write() as session:
        if not (latest := _latest(session, collection, 1)):
            raise UnicError("There is no correction to undo. Removed photos are in the trash.")
        [change] = latest
        if expected not in (None, change.id):
            raise UnicError(
                f"Another correction came after it. Undo that first: {change.description}"
            )
        _put_names_back(session, Cultivar, collection, change.before.get("cultivars", {}))
        _put_names_back(session, Stage, collection, change.before.get("stages", {}))
        _put_photos_back(session, collection, change)
        for id, values in change.before.get("identifications", {}).items():
            _put_back(session.get(Identification, int(id)), values)
        if "cultivars" in change.before:
            varieties.recount(session, collection)
        session.delete(change)
    return change.description


def _latest(session: Session, collection: int, limit: int) -> list[Change]:
    query = select(Change).filter_by(collection_id=collection).order_by(Change.id.desc())
    return list(session.scalars(query.limit(limit)))


def _put_names_back(
    session: Session, table: type[Named], collection: int, before: dict[str, Any]
) -> None:
    """A cultivar or stage that the correction made stays, since a version may have learned it."""
    names = Names(session, table, collection)
    for id, values in before.items():
        if values or names.rows[int(id)].alias_of:
            names.release(int(id))
    for id, values in before.items():
        if values:
            if taken := names.by_key.get(values[1]):  # by an import since
                names.release(taken.id)
            _put_back(names.rows[int(id)], values)
    session.flush()


def _put_photos_back(session: Session, collection: int, change: Change) -> None:
    rows = {session.get(Photo, int(id)): old for id, old in change.before.get("photos", {}).items()}
    photos = {
        row: values for row, values in rows.items() if row
    }  # The trash may have been emptied.
    tasks = [row.task_id for row in photos]  # A photo may go back to another.
    for row, values in photos.items():
        if values:
            _put_back(row, values)
        elif not row.removal_id:
            discard(session, collection, [row], f"Undone: {change.description}")
    touch(session, collection, [*tasks, *(row.task_id for row in photos)])


def _put_back(row: object, values: list[Any]) -> None:
    if row is not None:
        for column, value in zip(LABELS[type(row)], values, strict=True):
            setattr(row, column, value)
