"""Going back to an earlier version, and keeping the ones that matter."""

from sqlalchemy import func, select

from app.display import words
from app.home import Home
from app.records import lineage
from app.records.damage import remedy
from app.records.queries import find_version, owned
from storage.schema import Result, Task, Version
from unic.errors import UnicError


def every(home: Home, collection: int) -> list[Version]:
    """The versions whose files are kept, the newest first."""
    query = select(Version).filter_by(collection_id=collection).where(Version.folder.is_not(None))
    with home.db.read() as session:
        return list(session.scalars(query.order_by(Version.number.desc())))


def accuracy(home: Home, version: Version) -> str:
    """In words, with how many cultivars it speaks for if not for all."""
    right, total = (sum(counts[i] for counts in version.accuracy.values()) for i in (0, 1))
    tested = select(func.count(Result.cultivar_id.distinct())).filter_by(version_id=version.id)
    with home.db.read() as session:
        covers = words.covering(session.scalar(tested) or 0, len(version.cultivars))
    return words.percent(right / total if total else None) + covers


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
