"""Going back to an earlier version, and keeping the ones that matter."""

from sqlalchemy import func, select

from app.display import words
from app.home import Home
from app.records import lineage
from app.records.damage import remedy
from app.records.queries import find_version, owned
from app.records.recipes import Recipe
from app.records.timeline import TaskSummary, timeline
from storage.schema import Result, Task, Version
from unic.errors import UnicError

ENOUGH_FOR_A_PERCENTAGE = 20  # photos


def every(home: Home, collection: int) -> list[Version]:
    """The versions whose files are kept, the newest first."""
    query = select(Version).filter_by(collection_id=collection).where(Version.folder.is_not(None))
    with home.db.read() as session:
        return list(session.scalars(query.order_by(Version.number.desc())))


def recipe_of(version: Version) -> Recipe:
    return Recipe(**version.recipe)


def accuracy(home: Home, version: Version) -> str:
    """In words, with its counts, and with how many cultivars it speaks for if not for all."""
    if len(version.cultivars) == 1:
        return "not measured: it knows one cultivar"
    right = sum(right for right, _ in version.accuracy.values())
    total = sum(total for _, total in version.accuracy.values())
    if not total:
        return "not measured"
    tested = select(func.count(Result.cultivar_id.distinct())).filter_by(version_id=version.id)
    with home.db.read() as session:
        covers = words.covering(session.scalar(tested) or 0, len(version.cultivars))
    counts = f"{right:,} of {total:,}"
    if total < ENOUGH_FOR_A_PERCENTAGE:
        return counts + covers
    return f"{words.percent(right / total)} ({counts}){covers}"


def warning(home: Home, collection: int, name: str) -> str | None:
    """What activating a version would lose, if anything. A damaged one is refused."""
    with home.db.read() as session:
        version = _whole(home, kept(find_version(session, collection, name)))
        return lineage.warning(session, collection, lineage.names_in(session, version))


def activate(home: Home, collection: int, name: str) -> None:
    with home.db.read() as session:
        _whole(home, kept(find_version(session, collection, name)))
    with home.db.write() as session:
        lineage.return_to(session, kept(find_version(session, collection, name)))


def pin(home: Home, collection: int, name: str, pinned: bool = True) -> None:
    with home.db.write() as session:
        kept(find_version(session, collection, name)).pinned = pinned


def restore_task(home: Home, collection: int, task: int) -> None:
    """A task that was set aside is pending again."""
    with home.db.write() as session:
        owned(session, Task, collection, task).set_aside = False


def set_aside(home: Home, collection: int) -> list[TaskSummary]:
    """The tasks that can be restored. Summing tasks up is slow, and mostly there is none."""
    any_task = select(Task.id).filter_by(collection_id=collection, set_aside=True).limit(1)
    with home.db.read() as session:
        tasks = timeline(session, collection).tasks if session.scalar(any_task) else []
    return [task for task in tasks if task.state == "set aside"]


def kept(version: Version) -> Version:
    if not version.folder:
        raise UnicError(
            f"{version.name} is gone: only the last {lineage.KEPT} versions and pinned ones "
            "are kept."
        )
    return version


def _whole(home: Home, version: Version) -> Version:
    if not home.versions.is_whole(str(version.folder)):
        raise UnicError(f"{version.name} is damaged, and cannot answer. {remedy(home, version)}")
    return version
