"""Accessions that the user has marked as one variety, and counting answers with that in mind."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, aliased

from storage.schema import Cultivar, Photo, Result, Version
from unic.names import variety_name


def groups(session: Session, collection: int) -> list[dict[int, str]]:
    """Each variety's accessions: their names by their ids."""
    marked = select(Cultivar).filter_by(collection_id=collection, alias_of=None)
    found: dict[int | None, dict[int, str]] = defaultdict(dict)
    for row in session.scalars(marked.where(Cultivar.variety.is_not(None)).order_by(Cultivar.id)):
        found[row.variety][row.id] = row.name
    return [group for group in found.values() if len(group) > 1]


def group_names(session: Session, collection: int) -> dict[int, str]:
    """The name of its group, by the id of each accession that is in one."""
    return {id: variety_name(own.values()) for own in groups(session, collection) for id in own}


def kin(rows: Mapping[int, Cultivar], ids: Collection[int]) -> list[Cultivar]:
    """These, and all that are marked as one variety with any of them."""
    marks = {rows[id].variety for id in ids} - {None}
    present = (row for row in rows.values() if not row.alias_of)
    return [row for row in present if row.id in ids or row.variety in marks]


def mark(rows: Mapping[int, Cultivar], ids: Collection[int]) -> None:
    """As one variety. `rows` are all of their collection's."""
    number = 1 + max(row.variety or 0 for row in rows.values())
    for row in kin(rows, ids):
        row.variety = number


def is_right() -> ColumnElement[bool]:
    """The condition for a `Result` that names the photo's cultivar, or its variety."""
    truth, answer = aliased(Cultivar), aliased(Cultivar)
    same = select(truth.id).join(answer, truth.variety == answer.variety)
    same = same.where(truth.id == Result.cultivar_id, answer.id == Result.predicted_id)
    return (Result.rank == 1) | same.exists()


def count(session: Session, version: Version) -> None:
    """Bring a version's accuracy on each task in line with its results."""
    by_task = select(Photo.task_id, func.count().filter(is_right()), func.count())
    by_task = by_task.join_from(Result, Photo).where(Result.version_id == version.id)
    rows = session.execute(by_task.group_by(Photo.task_id))
    version.accuracy = {str(task or "test"): [right, total] for task, right, total in rows}


def recount(session: Session, collection: int) -> None:
    """For every version that still has its results."""
    kept = select(Version).filter_by(collection_id=collection).where(Version.folder.is_not(None))
    for version in session.scalars(kept):
        count(session, version)
