"""How every correction is made: it can be rehearsed to see what it would do, and undone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Concatenate, Generic, ParamSpec

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.home import Home
from app.records.accessions import traits_by_id
from app.records.names import Names
from app.records.queries import cultivars_in_use, live
from storage.schema import Change, Collection, Cultivar, Identification, Photo, Removal, Stage
from unic.accessions import Traits
from unic.intake.labels.spelling import settle
from unic.intake.records import Known, Remarks
from unic.names import some

Arguments = ParamSpec("Arguments")
Values = dict[str, Any]  # Of one row, by the names of its columns.
Entries = dict[str, Values | None]  # By id. None for a row that was not there.
Rows = dict[str, Entries]  # By table.
_Snapshot = dict[Any, dict[int, list[Any]]]  # By table and id, in the order of `LABELS`.
UNDO_FORMAT = 2
NOTHING = "Nothing to change: the collection has it that way already."
LABELS: dict[Any, tuple[str, ...]] = {
    Cultivar: ("name", "key", "alias_of", "variety"),
    Stage: ("name", "key", "alias_of", "position"),
    Photo: ("cultivar_id", "stage_id", "trial", "plant", "outlines", "scale", "split", "task_id"),
    Identification: ("filed_as",),
}


def known_names(session: Session, collection: int) -> Known:
    """The spellings that new names are compared with."""
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    in_use = {cultivars[cultivars.present(id)] for id in cultivars_in_use(session, collection)}
    spellings = {
        key: name
        for key, name in cultivars.spellings.items()
        if name in in_use or cultivars.by_key[key].alias_of or cultivars.by_key[key].traits
    }
    readings = session.scalar(select(Collection.readings).filter_by(id=collection))
    return Known(spellings, stages.spellings, readings or {})


@dataclass
class Desk:
    """One collection's records, in the transaction that corrects them."""

    home: Home
    session: Session
    collection: int
    notes: list[str] = field(default_factory=list)
    removal: Removal | None = None  # What the correction has put in the trash.

    @cached_property
    def cultivars(self) -> Names[Cultivar]:
        return Names(self.session, Cultivar, self.collection)

    @cached_property
    def stages(self) -> Names[Stage]:
        return Names(self.session, Stage, self.collection)

    def check_spelling(self, cultivars: list[str], stages: list[str]) -> None:
        """Warn of new names as an import does. Call it before they are recorded."""
        known, remarks = known_names(self.session, self.collection), Remarks()
        for kind, names, spellings in (
            ("cultivar", cultivars, known.cultivars),
            ("stage", stages, known.stages),
        ):
            settled = dict.fromkeys(settle(kind, names, spellings, remarks).values())
            if new := [name for name in settled if name not in spellings.values()]:
                self.notes.append(f"This makes a new {kind}: {some(new, 10)}.")
        self.notes += remarks.notes


@dataclass(frozen=True)
class Effect:
    """What a correction does, in words that fit both before and after."""

    description: str
    notes: list[str]
    relabelled: int = 0  # photos
    changes_nothing: bool = False  # Then it is not to be offered, and the history omits it.

    def __str__(self) -> str:
        return " ".join([self.description, *self.notes])


class correction(Generic[Arguments]):
    """Makes a workflow of a step, which changes the records and says what it has changed."""

    def __init__(self, step: Callable[Concatenate[Desk, Arguments], str]) -> None:
        self._step, self.__doc__ = step, step.__doc__

    def __call__(
        self, home: Home, collection: int, *given: Arguments.args, **named: Arguments.kwargs
    ) -> Effect:
        with home.db.write() as session:
            return self._run(Desk(home, session, collection), *given, **named)

    def rehearse(
        self, home: Home, collection: int, *given: Arguments.args, **named: Arguments.kwargs
    ) -> Effect:
        with home.db.write() as session:
            effect = self._run(Desk(home, session, collection), *given, **named)
            session.rollback()
        return effect

    def _run(self, desk: Desk, *given: Arguments.args, **named: Arguments.kwargs) -> Effect:
        session, collection = desk.session, desk.collection
        before, traits = _labels(session, collection), traits_by_id(session, collection)
        had = _taught_here(desk)
        description = self._step(desk, *given, **named)
        changed = _changed(before, _labels(session, collection))
        if old_traits := _changed_traits(traits, traits_by_id(session, collection)):
            changed["traits"] = old_traits
        if not (changed or desk.removal):
            return Effect(NOTHING, desk.notes, changes_nothing=True)

        # Ids only rise, so these tell what has come since.
        last = {table.__tablename__: max(before[table], default=0) for table in (Photo, Cultivar)}
        change = Change(
            collection_id=collection,
            description=description,
            before={"format": UNDO_FORMAT, "rows": changed, "last": last},
            removal_id=desk.removal.id if desk.removal else None,
        )
        session.add(change)
        emptied = had - _taught_here(desk)
        if gone := sorted(desk.cultivars[id] for id in emptied if desk.cultivars.present(id) == id):
            desk.notes.append(f"No photo of {some(gone, 10)} is left to learn from.")
        return Effect(description, desk.notes, relabelled=len(changed.get("photos", {})))


def put_back(row: object, values: Values) -> None:
    for column, value in values.items():
        setattr(row, column, value)


def _taught_here(desk: Desk) -> set[int]:
    taught = select(Photo.cultivar_id).where(live(desk.collection), Photo.task_id.is_not(None))
    return set(desk.session.scalars(taught.distinct()))


def _labels(session: Session, collection: int) -> _Snapshot:
    snapshot: _Snapshot = {}
    for table, names in LABELS.items():
        query = select(table.id, *(getattr(table, name) for name in names))
        found = session.execute(query.filter_by(collection_id=collection))
        snapshot[table] = {id: values for id, *values in found}
    return snapshot


def _changed_traits(before: dict[int, Traits], after: dict[int, Traits]) -> Entries:
    """Only the values that differ, so that undoing keeps what an import has recorded since."""
    changed: Entries = {}
    for id, new in after.items():
        old = before.get(id, {})
        if old != new:
            headings = (one for one in old | new if old.get(one) != new.get(one))
            changed[str(id)] = {heading: old.get(heading) for heading in headings}
    return changed


def _changed(before: _Snapshot, after: _Snapshot) -> Rows:
    """The rows that differ, as they were before."""
    changed: Rows = {}
    for table, names in LABELS.items():
        for id, values in after[table].items():
            old = before[table].get(id)
            if old != values:
                named = None if old is None else dict(zip(names, old, strict=True))
                changed.setdefault(table.__tablename__, {})[str(id)] = named
    return changed
