"""The questions that many workflows ask of the database."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from storage.schema import Collection, Identification, Photo, Removal, Task, Version
from unic.errors import UnicError
from unic.outlines import Outlines
from unic.task import PlantKey, plant_key

Owned = TypeVar("Owned")


def owned(session: Session, table: type[Owned], collection: int, id: int) -> Owned:
    row: Any = session.get(table, id) if abs(id) < 2**63 else None
    if row is None or row.collection_id != collection:
        noun = {"Filing": "result", "TrialSheet": "sheet"}.get(
            table.__name__, table.__name__.lower()
        )
        raise UnicError(f"There is no such {noun} in this collection.")
    return row


def collection_row(session: Session, collection: int) -> Collection:
    if not (row := session.get(Collection, collection)):
        raise UnicError("This collection has been deleted.")
    return row


def active_version(session: Session, collection: int) -> Version | None:
    return session.scalar(select(Version).filter_by(collection_id=collection, active=True))


def find_version(session: Session, collection: int, name: str | None = None) -> Version:
    """The version called `v3` or `3`, or else the active one."""
    if name is None:
        if not (version := active_version(session, collection)):
            raise UnicError(
                "This collection has no model yet. Teach it some photos first (`unic add`), or "
                "let its training finish (`unic train`)."
            )
        return version
    number = name.strip().lower().removeprefix("v")
    if not (
        version := session.scalar(
            select(Version).filter_by(collection_id=collection, number=number)
        )
    ):
        raise UnicError(f"There is no version “{name}” in this collection.")
    return version


def cultivars_in_use(session: Session, collection: int) -> set[int]:
    """Those with photos, and those of the active version. A typo that was mended is neither."""
    version = active_version(session, collection)
    pictured = session.scalars(select(Photo.cultivar_id).where(live(collection)).distinct())
    return {*pictured, *(version.cultivars if version else [])}


def live(collection: int) -> ColumnElement[bool]:
    """The condition for a collection's photos that are not in the trash."""
    return (Photo.collection_id == collection) & Photo.removal_id.is_(None)


def photos_where(session: Session, *conditions: ColumnElement[bool]) -> list[Photo]:
    return list(session.scalars(select(Photo).where(*conditions).order_by(Photo.id)))


def chosen_outlines(session: Session, collection: int) -> dict[str, Outlines]:
    """What the user last chose for each photo, in the collection or the history, by checksum."""
    chosen: dict[str, Any] = {}
    for table in (Identification, Photo):
        query = select(table.checksum, table.outlines).filter_by(collection_id=collection)
        chosen |= dict(
            session.execute(query.where(table.outlines.is_not(None)).order_by(table.id)).all()
        )
    return {checksum: Outlines(**value) for checksum, value in chosen.items() if value}


def plant_of(row: Photo) -> PlantKey | None:
    return plant_key(row.trial, row.cultivar_id, row.plant)


def touch(session: Session, collection: int, tasks: Iterable[int | None]) -> None:
    """Record what these tasks hold now. A version that learned them otherwise is out of date.

    None stands for the test split, a change to which outdates only the active version's report.
    """
    columns = Photo.checksum, Photo.cultivar_id, Photo.stage_id, Photo.trial, Photo.plant
    changed = set(tasks)
    if None in changed and (version := active_version(session, collection)):
        version.measured = False
    for id in changed - {None}:
        query = select(*columns, Photo.outlines, Photo.scale).filter_by(task_id=id, removal_id=None)
        rows = []
        for *labels, outlines, scale in session.execute(query.order_by(Photo.checksum)):
            # What the first format lacked counts only where it is set, so its digests still hold.
            rows.append(labels + [value for value in (outlines, scale) if value])
        digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16]
        session.get_one(Task, id).digest = digest if rows else ""


def discard(
    session: Session, collection: int, rows: Sequence[Photo], description: str, lost: bool = False
) -> Removal:
    session.add(removal := Removal(collection_id=collection, description=description, lost=lost))
    session.flush()
    for row in rows:
        session.get_one(Photo, row.id).removal_id = removal.id
    touch(session, collection, (row.task_id for row in rows))
    return removal
