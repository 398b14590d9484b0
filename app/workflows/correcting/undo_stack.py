"""The one history of corrections and removals, and taking them back, the latest first."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.display import words
from app.home import Home
from app.records import accessions, varieties
from app.records.corrections import UNDO_FORMAT, Desk, Entries, Rows, put_back
from app.records.queries import discard, touch
from app.workflows.correcting import trash
from app.workflows.correcting.former_names import FormerNames
from storage.schema import Change, Collection, Cultivar, Identification, Photo, Removal, Stage
from unic.errors import UnicError


@dataclass(frozen=True)
class Undoing:
    """What taking back one entry does, in words that fit both before and after."""

    change: int
    description: str  # The entry's own.
    notes: list[str]
    joins: bool  # Two cultivars or stages become one, and no later undo parts them.


def changes(home: Home, collection: int, limit: int | None = None) -> list[Change]:
    """What can be undone, the latest first."""
    with home.db.read() as session:
        return _latest(session, collection, limit)


def stamp(home: Home, collection: int) -> object:
    """Differs after any correction, removal, undo or import, and with the collection's choices."""
    queries = [
        select(func.count(), func.max(table.id)).filter_by(collection_id=collection)
        for table in (Change, Removal, Photo)
    ]
    choices = select(Collection.name, Collection.field_traits).filter_by(id=collection)
    with home.db.read() as session:
        return [session.execute(query).all() for query in (*queries, choices)]


def preview(home: Home, collection: int, expected: int | None = None) -> Undoing:
    """What undoing the latest entry would do. It must be the `expected` one."""
    with home.db.write() as session:
        undoing = _undo(Desk(home, session, collection), expected)
        session.rollback()
    return undoing


def undo(home: Home, collection: int, shown: Undoing | None = None) -> Undoing:
    """Undo the latest entry, but only if that does just what was `shown`."""
    with home.db.write() as session:
        undoing = _undo(Desk(home, session, collection), shown.change if shown else None)
        if shown not in (None, undoing):
            raise UnicError("The collection has changed since you were asked. Try again.")
    return undoing


def _latest(session: Session, collection: int, limit: int | None) -> list[Change]:
    # A removal has nothing left to undo once all its photos have been added again.
    in_the_trash = select(Photo.removal_id).where(Photo.removal_id.is_not(None))
    is_open = Change.removal_id.is_(None) | Change.removal_id.in_(in_the_trash)
    query = select(Change).filter_by(collection_id=collection).where(is_open)
    return list(session.scalars(query.order_by(Change.id.desc()).limit(limit)))


def _next(desk: Desk, expected: int | None) -> Change:
    if not (latest := _latest(desk.session, desk.collection, 1)):
        raise UnicError("There is nothing to undo.")
    [change] = latest
    if expected not in (None, change.id):
        raise UnicError(f"That is no longer the latest change. This is: {change.description}")
    if change.before["format"] != UNDO_FORMAT:
        raise UnicError("Another release made this correction. Update Unic to undo it.")
    return change


def _undo(desk: Desk, expected: int | None) -> Undoing:
    session, change = desk.session, _next(desk, expected)
    before: Rows = change.before["rows"]
    session.delete(change)
    if change.removal_id:
        back = trash.bring_back(session, session.get_one(Removal, change.removal_id))
        desk.notes.append(f"This brings {words.count(len(back), 'photo')} back from the trash.")
    _put_photos_back(desk, before.get("photos", {}), change.description)
    for id, values in before.get("identifications", {}).items():
        entry = session.get(Identification, int(id))
        if entry and values:  # The history may have been cleared.
            put_back(entry, values)
    for id, values in before.get("traits", {}).items():
        cultivar = session.get_one(Cultivar, int(id))
        cultivar.traits = accessions.changed(cultivar.traits, values or {})
    joins = False
    for table in (Cultivar, Stage):
        if table.__tablename__ in before:
            names = FormerNames(desk, table, change)
            names.restore()
            joins |= names.joins
    if "cultivars" in before:
        varieties.recount(session, desk.collection)
    return Undoing(change.id, change.description, desk.notes, joins)


def _put_photos_back(desk: Desk, before: Entries, description: str) -> None:
    changed, made = {}, []
    for id, values in before.items():
        if not (photo := desk.session.get(Photo, int(id))):
            continue
        if values:
            changed[photo] = values
        elif not photo.removal_id:
            made.append(photo)
    tasks = [photo.task_id for photo in changed]  # A photo may go back to another.
    for photo, values in changed.items():
        put_back(photo, values)
    touch(desk.session, desk.collection, tasks + [photo.task_id for photo in changed])
    if shown := sum(not photo.removal_id for photo in changed):
        desk.notes.append(f"This puts {words.count(shown, 'photo')} back as before.")
    if made:
        discard(desk.session, desk.collection, made, f"Undone: {description}")
        desk.notes.append(f"This moves {words.count(len(made), 'photo')} to the trash.")
    if gone := len(before) - len(changed) - len(made):
        desk.notes.append(f"Removed since, and left as it is: {words.count(gone, 'photo')}.")
