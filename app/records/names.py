"""A collection's cultivars and stages: their ids, their names, and their old names."""

from typing import Any, Generic, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from storage.schema import Cultivar, Stage
from unic.errors import UnicError
from unic.names import clean_name, name_key, stage_key

Named = TypeVar("Named", Cultivar, Stage)


class Names(Generic[Named]):
    """One collection's cultivars or stages. Models know each only by its id."""

    def __init__(self, session: Session, table: type[Named], collection: int) -> None:
        self._session, self._collection = session, collection
        self._table: type[Named] = table
        rows = session.scalars(select(table).where(table.collection_id == collection))
        self.rows: dict[int, Named] = {row.id: row for row in rows}
        self.by_key: dict[str, Named] = {row.key: row for row in self.rows.values()}

    def __getitem__(self, id: int) -> str:
        return self.rows[id].name

    def get(self, id: int | None) -> str | None:
        return None if id is None else self[id]

    def present(self, id: int) -> int:
        """The id itself, or that of the name that it was merged into."""
        return self.rows[id].alias_of or id

    def spoken(self, id: int) -> str:
        """A row's name, or the present one if it has been merged and has given up its own."""
        return self[self.present(id) if self.is_retired(id) else id]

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

    def as_written(self, name: str) -> int:
        """Like `ensure`, but an old name gives its own row, which an undo may set free again."""
        self.ensure(name)
        return self.by_key[name_key(name)].id

    def release(self, id: int) -> None:
        """Free a row's name for another. The row stays, because a version may know its id."""
        row = self.rows[id]
        del self.by_key[row.key]
        row.name = f"{row.name} (no. {id})"
        row.key = f" {id}" if row.alias_of else name_key(row.name)
        self.by_key[row.key] = row
        self._session.flush()

    def retire(self, id: int) -> None:
        """For a released row that has since become part of another: no name finds it any more."""
        self.rows[id].key = f" {id}"
        self.reindex()

    def is_retired(self, id: int) -> bool:
        return self.rows[id].key.startswith(" ")

    def reindex(self) -> None:
        """After the rows' keys have been changed directly."""
        self.by_key = {row.key: row for row in self.rows.values()}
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
