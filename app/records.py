"""The questions that many workflows ask of the database."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

import unic
from app.home import Home
from storage.schema import Collection, Cultivar, Photo, Stage, Task, Version
from unic.errors import UnicError
from unic.names import clean_name, name_key, stage_key
from unic.task import PlantKey, plant_key

Named = TypeVar("Named", Cultivar, Stage)
Owned = TypeVar("Owned")


class Names(Generic[Named]):
    """One collection's cultivars or stages. Models know each only by its id."""

    def __init__(self, session: Session, table: type[Named], collection: int) -> None:
        self._session, self._collection = session, collection
        self._table: type[Named] = table
        rows = session.scalars(select(table).where(table.collection_id == collection))
        self.rows: dict[int, Named] = {row.id: row for row in rows}
        self.by_key: dict[str, Named] = {row.key: row for row in self.rows.values()}

    def __getitem__(self, id: int | str) -> str:
        return self.rows[int(id)].name

    def get(self, id: int | None) -> str | None:
        return None if id is None else self[id]

    def present(self, id: int | str) -> int:
        """The id itself, or that of the name that it was merged into."""
        return self.rows[int(id)].alias_of or int(id)

    def find(self, name: str) -> int | None:
        row = self.by_key.get(name_key(name))
        return self.present(row.id) if row else None

    def require(self, name: str) -> int:
        if (id := self.find(name)) is None:
            raise UnicError(f"There is no {self._table.__name__.lower()} “{name}” here.")
        return id

    def ensure(self, name: str) -> int:
        if (id := self.find(name)) is not None:
            return id
        name = clean_name(name)
        row = self._table(collection_id=self._collection, name=name, key=name_key(name))
        self._session.add(row)
        self._session.flush()
        self.rows[row.id] = self.by_key[row.key] = row
        return row.id

    def release(self, id: int) -> None:
        """Free a row's name for another. The row stays, because a version may know its id."""
        row = self.rows[id]
        del self.by_key[row.key]
        row.name = f"{row.name} (no. {id})"
        row.key = f" {id}" if row.alias_of else name_key(row.name)
        self.by_key[row.key] = row
        self._session.flush()

    @property
    def spellings(self) -> dict[str, str]:
        """Each present and old name's key, with the present name."""
        named = (row for key, row in self.by_key.items() if not key.startswith(" "))
        return {row.key: self[self.present(row.id)] for row in named}

    @property
    def old(self) -> dict[str, str]:
        """Each old name that still works, with the present one."""
        rows = (self.by_key[key] for key in self.spellings)
        return {row.name: self[row.alias_of] for row in rows if row.alias_of}


def stage_order(stages: Names[Stage], name: str | None) -> tuple[Any, ...]:
    """Sorts no stage first, then those that the user has placed, then the rest as plants grow."""
    if name is None:
        return (0,)
    id = stages.find(name)
    position = None if id is None else stages.rows[id].position
    return (2, stage_key(name)) if position is None else (1, position)


def owned(session: Session, table: type[Owned], collection: int, id: int) -> Owned:
    row: Any = session.get(table, id) if abs(id) < 2**63 else None
    if row is None or row.collection_id != collection:
        raise UnicError(f"There is no such {table.__name__.lower()} in this collection.")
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
    return {*pictured, *map(int, version.cultivars if version else [])}


def live(collection: int) -> ColumnElement[bool]:
    """The condition for a collection's photos that are not in the trash."""
    return (Photo.collection_id == collection) & Photo.removal_id.is_(None)


def photos_where(session: Session, *conditions: ColumnElement[bool]) -> list[Photo]:
    return list(session.scalars(select(Photo).where(*conditions).order_by(Photo.id)))


def plant_of(row: Photo) -> PlantKey | None:
    return plant_key(row.trial, row.cultivar_id, row.plant)


def for_learning(home: Home, row: Photo) -> unic.Photo:
    """A stored photo as learners take it, labelled with ids so that renaming touches no model."""
    stage = None if row.stage_id is None else str(row.stage_id)
    path = home.photos.path(row.checksum)
    return unic.Photo(path, str(row.cultivar_id), stage, row.plant, row.trial, row.checksum)


def touch(session: Session, collection: int, tasks: Iterable[int | None]) -> None:
    """Record what these tasks hold now. A version that learned them otherwise is out of date.

    None stands for the test split, a change to which outdates only the active version's report.
    """
    columns = Photo.checksum, Photo.cultivar_id, Photo.stage_id, Photo.trial, Photo.plant
    changed = set(tasks)
    if None in changed and (version := active_version(session, collection)):
        version.measured = False
    for id in changed - {None}:
        query = select(*columns).filter_by(task_id=id, removal_id=None).order_by(Photo.checksum)
        rows = [tuple(row) for row in session.execute(query)]
        digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16]
        session.get_one(Task, id).digest = digest if rows else ""
