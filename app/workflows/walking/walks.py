"""Walks through a trial: beginning one, and how far each has come."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.home import Home
from app.records import leftovers, plot_tags
from app.records.names import Names
from app.records.queries import owned
from app.workflows.walking import sheets
from app.workflows.walking.sheets import Sheet
from storage.schema import RemovedShot, Shot, Stage, TrialSheet, Walk, new_uid
from unic.answers import ADVICE
from unic.errors import UnicError
from unic.intake import Entry, Intake, LeftOut, Row
from unic.names import trim
from unic.outlines import Outlines

Purpose = Literal["verify", "collect"]
DOING = {"verify": "Verifying", "collect": "Collecting"}
Uid = Annotated[str, Field(pattern=r"^[0-9a-z-]{1,40}$")]
Text = Annotated[str, Field(max_length=1000)]


@dataclass(frozen=True, kw_only=True)
class Outset:
    """A walk as a phone names it, with all that it takes to begin it: that may be done offline."""

    walk: Uid | None = None
    sheet: Uid | None = None
    purpose: Purpose = "verify"
    stage: Text = ""


@dataclass(frozen=True)
class Walked:
    """A walk as far as it had come when it was read."""

    home: Home
    walk: Walk
    sheet: Sheet
    stage: str | None  # Without one, each plot is at the stage that the sheet gives it.
    shots: list[Shot]

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.sheet.name, self.stage)))

    @property
    def heading(self) -> str:
        return f"{DOING[self.walk.purpose]}: {self.title}"

    @cached_property
    def by_plot(self) -> dict[int, list[Shot]]:
        """By the plot's place, in the sheet's order."""
        found = defaultdict(list)
        for shot in self.shots:
            found[place_of(shot)].append(shot)
        return dict(sorted(found.items()))

    @cached_property
    def places(self) -> dict[str, set[int]]:
        """Where each photo lies, by checksum. One that is at two plots counts for neither."""
        found = defaultdict(set)
        for shot in self.shots:
            found[shot.checksum].add(place_of(shot))
        return dict(found)

    @property
    def missing(self) -> list[str]:
        """The plots that have no shot."""
        places = range(len(self.sheet.plots))
        return [self.sheet.title_of(place) for place in places if place not in self.by_plot]

    @property
    def waiting(self) -> list[Shot]:
        """For approval."""
        return [one for one in self.shots if self.walk.purpose == "collect" and not one.reviewed]

    def entry(self, shot: Shot) -> Entry:
        plot, path = self.sheet.plots[place_of(shot)], self.home.photos.path(shot.checksum)
        return Entry(
            name=f"{plot.name}_{shot.id}.jpg",
            path=path,
            checksum=shot.checksum,
            size=path.stat().st_size if path.exists() else 0,
            cultivar=plot.tag,
            stage=self.stage or plot.stage,
            plant=plot.name,
            trial=plot.trial,
            split="train",
            outlines=chosen_outlines(shot),
            columns=plot.columns,
            given_cultivar=plot.given,
        )

    def fault_of(self, shot: Shot) -> str | None:
        """Why a shot cannot be used until somebody sees to it."""
        if not self.home.photos.path(shot.checksum).exists():
            return "its stored file is missing"
        if elsewhere := self.places[shot.checksum] - {shot.plot}:
            return f"the same photo is at plot {self.sheet.title_of(min(elsewhere))} too"
        return None

    def intake(self, shots: Iterable[Shot], *, poor_too: bool) -> Intake:
        """As if the shots had been imported with the sheet."""
        entries: dict[str, Entry] = {}
        left_out = []
        for shot in shots:
            entry = self.entry(shot)
            if fault := self.fault_of(shot):
                reason = fault
            elif shot.problems and not poor_too:
                reason = " ".join(advice(shot))
            elif entry.checksum in entries:
                reason = f"the same photo as {entries[entry.checksum].name}"
            else:
                entries[entry.checksum] = entry
                continue
            left_out.append(LeftOut(entry.name, reason))
        return Intake(self.title, "the plots of its sheet", [*entries.values()], left_out, [], [])

    def whole(self) -> Intake:
        """Every shot, and every plot that lacks one."""
        rows = [
            Row(cultivar=plot.tag, plant=plot.name, trial=plot.trial, columns=plot.columns)
            for plot in self.sheet.plots
        ]
        return replace(self.intake(self.shots, poor_too=True), absent=rows)


def place_of(shot: Shot) -> int:
    assert shot.plot is not None, "only a shot of a walk has a place"
    return shot.plot


def chosen_outlines(shot: Shot) -> Outlines | None:
    return Outlines(**shot.outlines) if shot.outlines else None


def mark(shot: Shot) -> str:
    """Differs once a shot has been moved, or outlined otherwise."""
    chosen = chosen_outlines(shot)
    return f"{shot.key} {shot.plot} {chosen.key if chosen else 'found'}"


def advice(shot: Shot) -> list[str]:
    return [words for problem, words in ADVICE.items() if problem in (shot.problems or ())]


def get(home: Home, collection: int, walk: int) -> Walked:
    with home.db.read() as session:
        return load(home, session, owned(session, Walk, collection, walk))


def every(home: Home, collection: int) -> list[Walked]:
    """The latest first."""
    query = select(Walk).filter_by(collection_id=collection).order_by(Walk.id.desc())
    with home.db.read() as session:
        return [load(home, session, walk) for walk in session.scalars(query)]


def named(home: Home, collection: int, uid: str | None) -> Walked | None:
    with home.db.read() as session:
        walk = _find(session, collection, uid)
        return load(home, session, walk) if walk else None


def under_way(home: Home, collection: int) -> list[Walked]:
    """Those that are not finished, the latest first."""
    query = select(Walk).filter_by(collection_id=collection, finished=False)
    with home.db.read() as session:
        return [load(home, session, row) for row in session.scalars(query.order_by(Walk.id.desc()))]


def load(home: Home, session: Session, walk: Walk) -> Walked:
    sheet = sheets.load(session, session.get_one(TrialSheet, walk.sheet_id))
    stages = Names(session, Stage, walk.collection_id)
    stage = stages[stages.present(walk.stage_id)] if walk.stage_id else None
    shots = session.scalars(select(Shot).filter_by(walk_id=walk.id).order_by(Shot.id))
    return Walked(home, walk, sheet, stage, list(shots))


def changes(home: Home, collection: int) -> object:
    """Differs whenever a walk or a shot has come, gone or changed."""
    queries = [
        select(func.count(), func.max(table.changed)).filter_by(collection_id=collection)
        for table in (Walk, Shot)
    ]
    with home.db.read() as session:
        return [tuple(session.execute(query).one()) for query in queries]


def begin(home: Home, collection: int, outset: Outset) -> int:
    """A walk that is here already is left as it is."""
    with home.db.write() as session:
        return ensure(session, collection, outset).id


def ensure(session: Session, collection: int, outset: Outset) -> Walk:
    if not (sheet := sheets.find(session, collection, outset.sheet or "")):
        raise UnicError("This walk's sheet is no longer on the laptop.")
    if walk := _find(session, collection, outset.walk):
        if (walk.sheet_id, walk.purpose) != (sheet.id, outset.purpose):
            raise UnicError("The laptop has this walk with another sheet or purpose.")
        return walk
    stages = Names(session, Stage, collection)
    walk = Walk(
        collection_id=collection,
        uid=outset.walk or new_uid(),
        sheet_id=sheet.id,
        purpose=outset.purpose,
        stage_id=stages.ensure(outset.stage) if trim(outset.stage) else None,
    )
    session.add(walk)
    session.flush()
    return walk


def can_join(walk: Walk, other: Walk) -> bool:
    alike = (walk.sheet_id, walk.purpose) == (other.sheet_id, other.purpose)
    return alike and walk.id != other.id and not (walk.finished or other.finished)


def join(home: Home, collection: int, walk: int, to: int) -> None:
    """Make one walk of two that phones began apart. It has the stage of the one that stays."""
    with home.db.write() as session:
        goes, stays = owned(session, Walk, collection, walk), owned(session, Walk, collection, to)
        if not can_join(goes, stays):
            raise UnicError("Only unfinished walks of one sheet and purpose can be joined.")
        for shot in session.scalars(select(Shot).filter_by(walk_id=walk)).all():
            shot.walk_id = stays.id
        stays.joined = [*stays.joined, goes.uid, *goes.joined]
        session.flush()
        session.delete(goes)


def delete_shots(session: Session, collection: int, shots: Sequence[Shot]) -> None:
    """Their keys are remembered, so that a phone which sends one again does not bring it back."""
    if approved := [shot.id for shot in shots if shot.reviewed]:
        plot_tags.keep(session, collection, approved)
    for shot in shots:
        leftovers.let_go(session, "photo", [shot.checksum])
        session.add(RemovedShot(collection_id=collection, key=shot.key))
        session.delete(shot)
    session.flush()


def _find(session: Session, collection: int, uid: str | None) -> Walk | None:
    names = select(Walk.id, Walk.uid, Walk.joined).filter_by(collection_id=collection)
    for id, own, joined in session.execute(names).all():
        if uid == own or uid in joined:
            return session.get_one(Walk, id)
    return None
