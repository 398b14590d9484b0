"""Results that go into the breeder's file: keeping them, opening them again, and saving them."""

import hashlib
import json
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.display import tables, words
from app.display.tables import Cell, Table
from app.home import Home
from app.records.queries import collection_row, owned
from app.records.saved_parts import SavedLeftOut
from storage.schema import Filing, now
from unic.errors import UnicError
from unic.files.staging import staged

FORMAT = 2
KINDS = {
    "verification": "app.workflows.answering.verify:Verification",
    "purity": "app.workflows.inspecting.purity:Lots",
    "duplicates": "app.workflows.inspecting.duplicates:Duplicates",
    "measurements": "app.workflows.inspecting.leaf_measurements:Measurements",
    "explanation": "app.workflows.inspecting.explanations:Explanation",
}
PICTURE_SIDE = 160


@dataclass(frozen=True, kw_only=True)
class Filed(ABC):
    """Its fields are the stored schema: they hold what was said, in no class of the library.

    A new field needs a default that is true of the results saved before it. Any other change
    needs a new `FORMAT` and a migration.

    The template `filed/<kind>.html` draws it, for the page and for print alike.
    """

    __pydantic_config__ = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    kind: ClassVar[str]

    format: int = FORMAT
    title: str
    model: str | None
    notes: list[str] = field(default_factory=list)
    left_out: list[SavedLeftOut] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict, repr=False)  # Each once, by a key.
    collection: str = ""
    created: datetime = field(default_factory=now)
    id: int = 0

    @property
    @abstractmethod
    def summary(self) -> str: ...

    @abstractmethod
    def as_json(self) -> Any: ...

    @abstractmethod
    def tables(self) -> list[Table]: ...

    def flat_tables(self) -> list[Table]:
        """What a CSV holds."""
        return self.tables()

    @property
    def warnings(self) -> list[str]:
        return self.notes

    @property
    def stamp(self) -> dict[str, Cell]:
        """The last columns of a table."""
        return {"Model": self.model, "Date": words.local_time(self.created)}


Kept = TypeVar("Kept", bound=Filed)


class Album(dict[str, bytes]):
    """Gathers `Filed.pictures`."""

    def keys_of(self, jpegs: Iterable[bytes | None]) -> list[str]:
        added = {hashlib.sha256(jpeg).hexdigest()[:12]: jpeg for jpeg in jpegs if jpeg}
        self.update(added)
        return list(added)


def keep(home: Home, collection: int, result: Kept) -> Kept:
    with home.db.write() as session:
        return add(session, collection, result)


def add(session: Session, collection: int, result: Kept) -> Kept:
    """Always as a new one: a saved result never changes."""
    result = replace(result, collection=collection_row(session, collection).name)
    row = Filing(collection_id=collection, kind=result.kind)
    row.title = result.title
    row.summary = result.summary
    row.created = result.created
    row.content = TypeAdapter(type(result)).dump_json(result).decode()
    session.add(row)
    session.flush()
    return replace(result, id=row.id)


def every(home: Home, collection: int, kinds: Sequence[str] = tuple(KINDS)) -> list[Filing]:
    """The latest first."""
    query = select(Filing).filter_by(collection_id=collection).where(Filing.kind.in_(kinds))
    with home.db.read() as session:
        return list(session.scalars(query.order_by(Filing.id.desc())))


def reopen(home: Home, collection: int, id: int) -> Filed:
    with home.db.read() as session:
        row = owned(session, Filing, collection, id)
        schema, content = pkgutil.resolve_name(KINDS[row.kind]), row.content
    try:
        result = TypeAdapter(schema).validate_json(content)
    except ValidationError as error:
        raise UnicError(f"The saved result {id} is damaged, and cannot be opened.") from error
    if result.format != FORMAT:
        raise UnicError(f"The result {id} was saved by another release. Update Unic to open it.")
    return replace(result, id=id)


def delete(home: Home, collection: int, id: int) -> None:
    with home.db.write() as session:
        session.delete(owned(session, Filing, collection, id))


def check_name(home: Home, path: Path) -> None:
    tables.check_name(path, also=[".html", ".json"])
    home.check_export(path)


def save(home: Home, result: Filed, path: Path) -> None:
    from app.display.rendering import Templates

    check_name(home, path)
    suffix = path.suffix.lower()
    if suffix in tables.SUFFIXES:
        tables.write(result.flat_tables() if suffix == ".csv" else result.tables(), path)
        return
    if suffix == ".json":
        text = json.dumps(result.as_json(), ensure_ascii=False)
    else:
        text = Templates().render("filed_file", filed=result)
    with staged(path) as draft:
        draft.write_text(text, encoding="utf-8")
