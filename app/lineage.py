"""Recording versions: which one is active, and which keep their files."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from app.recipes import Recipe
from app.records import collection_row
from storage.schema import Result, Task, Version
from unic.task import Lesson

KEPT = 10


def taught(cultivars: list[str], lessons: list[Lesson]) -> dict[str, list[int | None]]:
    """A model's cultivars, each with the stages that it was taught at."""
    stages: dict[str, list[int | None]] = {name: [] for name in cultivars}
    pairs = ((label, stage) for lesson in lessons for label, stage in lesson.taught)
    for label, stage in dict.fromkeys(pairs):
        stages[cultivars[label]].append(int(stage) if stage else None)
    return stages


def record(session: Session, collection: int, recipe: Recipe, **columns: Any) -> Version:
    latest = session.scalar(select(func.max(Version.number)).filter_by(collection_id=collection))
    number = (latest or 0) + 1
    version = Version(collection_id=collection, number=number, recipe=asdict(recipe), **columns)
    session.add(version)
    session.flush()
    return version


def make_active(session: Session, version: Version) -> None:
    session.execute(
        update(Version)
        .filter_by(collection_id=version.collection_id)
        .values(active=Version.id == version.id)
    )


def return_to(session: Session, version: Version) -> None:
    """Go on from `version`: its settings hold again, and the tasks that it lacks are set aside."""
    make_active(session, version)
    collection_row(session, version.collection_id).recipe = version.recipe
    for task in session.scalars(select(Task).filter_by(collection_id=version.collection_id)):
        task.set_aside = bool(task.digest) and str(task.id) not in version.tasks


def turn_down(session: Session, version: Version, active: Version) -> None:
    """Stay with `active`. Only what `version` brought is set aside, not what was added since."""
    collection = collection_row(session, version.collection_id)
    if Recipe(**collection.recipe) == Recipe(**version.recipe):
        collection.recipe = active.recipe
    for id in version.tasks.keys() - active.tasks.keys():
        session.get_one(Task, int(id)).set_aside = True


def prune(session: Session, collection: int) -> None:
    """Let go of all but the latest versions, the active and pinned ones, and their bases."""
    query = select(Version).filter_by(collection_id=collection).where(Version.folder.is_not(None))
    versions = list(session.scalars(query.order_by(Version.number.desc())))
    kept = [one for i, one in enumerate(versions) if i < KEPT or one.active or one.pinned]
    needed = {id for version in kept for id in (version.id, version.base_id)}
    for version in versions:
        if version.id not in needed:
            version.folder = None
            session.execute(delete(Result).filter_by(version_id=version.id))
