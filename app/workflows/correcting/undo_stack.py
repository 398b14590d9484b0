"""Taking corrections back, the latest first."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.home import Home
from app.records import accessions, varieties
from app.records.corrections import UNDO_FORMAT, Rows, Values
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
        if change.before["format"] != UNDO_FORMAT:
            raise UnicError("Another release made this correction. Update Unic to undo it.")
        before: Rows = change.before["rows"]
        _put_names_back(session, Cultivar, collection, before.get("cultivars", {}))
        _put_names_back(session, Stage, collection, before.get("stages", {}))
        _put_photos_back(session, collection, before.get("photos", {}), change.description)
        for id, values in before.get("identifications", {}).items():
            entry = session.get(Identification, int(id))
            if entry and values:  # The history may have been cleared.
                _put_back(entry, values)
        for id, values in before.get("traits", {}).items():
            cultivar = session.get_one(Cultivar, int(id))
            cultivar.traits = accessions.changed(cultivar.traits, values or {})
        if "cultivars" in before:
            varieties.recount(session, collection)
        session.delete(change)
    return change.description


def _latest(session: Session, collection: int, limit: int) -> list[Change]:
    query = select(Change).filter_by(collection_id=collection).order_by(Change.id.desc())
    return list(session.scalars(query.limit(limit)))


def _put_names_back(
    session: Session, table: type[Named], collection: int, before: dict[str, Values | None]
) -> None:
    """A cultivar or stage that the correction made stays, since a version may have learned it."""
    names = Names(session, table, collection)
    for id, values in before.items():
        if values or names.rows[int(id)].alias_of:
            names.release(int(id))
    for id, values in before.items():
        if values:
            if taken := names.by_key.get(values["key"]):  # by an import since
                names.release(taken.id)
            _put_back(names.rows[int(id)], values)
    session.flush()


def _put_photos_back(
    session: Session, collection: int, before: dict[str, Values | None], description: str
) -> None:
    photos = {}
    for id, values in before.items():
        if photo := session.get(Photo, int(id)):  # The trash may have been emptied.
            photos[photo] = values
    tasks = [photo.task_id for photo in photos]  # A photo may go back to another.
    for photo, values in photos.items():
        if values:
            _put_back(photo, values)
        elif not photo.removal_id:
            discard(session, collection, [photo], f"Undone: {description}")
    tasks += [photo.task_id for photo in photos]
    touch(session, collection, tasks)


def _put_back(row: object, values: Values) -> None:
    for column, value in values.items():
        setattr(row, column, value)
