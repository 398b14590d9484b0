"""Recording versions: which one is active, and which keep their files."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from app.display import words
from app.records import leftovers
from app.records.names import Names
from app.records.queries import active_version, collection_row, find_version, live
from app.records.recipes import Recipe
from storage.schema import Cultivar, Photo, Result, Task, Version
from unic.names import some

KEPT = 10
NOT_ACTIVATED = "Not activated:"  # How the note of such a version begins.


def record(session: Session, collection: int, recipe: Recipe, **columns: Any) -> Version:
    version = Version(collection_id=collection, recipe=asdict(recipe), **columns)
    enter(session, version)
    return version


def enter(session: Session, version: Version) -> None:
    """Give a new version its collection's next number, and a record."""
    latest = select(func.max(Version.number)).filter_by(collection_id=version.collection_id)
    version.number = (session.scalar(latest) or 0) + 1
    session.add(version)
    session.flush()
    leftovers.claim(session, "version", [str(version.folder)])


def make_active(session: Session, version: Version) -> None:
    """The version that it replaces is pinned, if that alone knows some cultivar."""
    if dropped(session, version.collection_id, names_in(session, version)):
        find_version(session, version.collection_id).pinned = True
    session.execute(
        update(Version)
        .filter_by(collection_id=version.collection_id)
        .values(active=Version.id == version.id)
    )


def dropped(session: Session, collection: int, staying: Iterable[str]) -> list[str]:
    """The imported cultivars that a model of only the `staying` ones would lose for good."""
    active = active_version(session, collection)
    if not active or not active.base_id:
        return []
    names = Names(session, Cultivar, collection)
    imported = set(map(names.present, session.get_one(Version, active.base_id).cultivars))
    taught_here = select(Photo.cultivar_id).where(live(collection), Photo.task_id.is_not(None))
    safe = {*map(names.find, staying), *session.scalars(taught_here.distinct())}
    return sorted(names[id] for id in imported - safe)


def warning(session: Session, collection: int, staying: Iterable[str]) -> str | None:
    """What to say before a model of only the `staying` cultivars takes the active one's place."""
    if not (lost := dropped(session, collection, staying)):
        return None
    return (
        f"This drops {words.count(len(lost), 'cultivar')} with no photos here: {some(lost, 50)}. "
        f"The last version that knows {'it' if len(lost) == 1 else 'them'}, "
        f"{find_version(session, collection).name}, is pinned, so that you can go back."
    )


def names_in(session: Session, version: Version) -> list[str]:
    names = Names(session, Cultivar, version.collection_id)
    return [names[names.present(id)] for id in version.cultivars]


def return_to(session: Session, version: Version) -> None:
    """Go on from `version`: its settings hold again, and what only the active one knows goes aside.

    A task that neither of them has learned stays as it is, waiting or set aside.
    """
    active = active_version(session, version.collection_id)
    left_behind = active.tasks if active else {}
    make_active(session, version)
    if version.note.startswith(NOT_ACTIVATED):
        version.note = ""
    collection_row(session, version.collection_id).recipe = version.recipe
    for task in session.scalars(select(Task).filter_by(collection_id=version.collection_id)):
        if task.id in version.tasks:
            task.set_aside = False
        elif task.id in left_behind and task.digest:
            task.set_aside = True


def turn_down(session: Session, version: Version, active: Version) -> None:
    """Stay with `active`. Only what `version` brought is set aside, not what was added since."""
    collection = collection_row(session, version.collection_id)
    if Recipe(**collection.recipe) == Recipe(**version.recipe):
        collection.recipe = active.recipe
    for id in version.tasks.keys() - active.tasks.keys():
        session.get_one(Task, id).set_aside = True


def prune(session: Session, collection: int) -> None:
    """Let go of all but the latest versions, the active and pinned ones, and their bases."""
    query = select(Version).filter_by(collection_id=collection).where(Version.folder.is_not(None))
    versions = list(session.scalars(query.order_by(Version.number.desc())))
    kept = [one for i, one in enumerate(versions) if i < KEPT or one.active or one.pinned]
    needed = {id for version in kept for id in (version.id, version.base_id)}
    for version in versions:
        if version.id not in needed:
            leftovers.let_go(session, "version", [version.folder])
            version.folder = None
            session.execute(delete(Result).filter_by(version_id=version.id))
