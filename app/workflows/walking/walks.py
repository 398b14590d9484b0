"""Walks through a trial as the laptop sees them: their progress, and what becomes of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from app.home import Home
from app.records import leftovers
from app.records.names import Names
from app.records.queries import owned
from app.workflows.answering import verify
from app.workflows.answering.verify import Verification
from app.workflows.walking import sheets
from storage.schema import Shot, Stage, TrialSheet, Walk
from unic.answers import ADVICE
from unic.errors import UnicError
from unic.intake import Entry, Intake, LeftOut, Row
from unic.progress import Progress, quiet


@dataclass(frozen=True)
class Walked:
    """A walk as far as it has come."""

    home: Home
    walk: Walk
    name: str
    plots: list[Row]  # Each at the walk's stage, if it has one.
    shots: list[Shot]

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.name, self.walk.stage)))

    @cached_property
    def by_plot(self) -> dict[int, list[Shot]]:
        """In the sheet's order."""
        found = defaultdict(list)
        for shot in sorted(self.shots, key=lambda one: one.plot):
            found[shot.plot].append(shot)
        return dict(found)

    @property
    def counts(self) -> Counter[str]:
        return Counter(one["finding"] for one in self.walk.findings.values())

    @property
    def waiting(self) -> list[Shot]:
        """For approval."""
        return [one for one in self.shots if self.walk.purpose == "collect" and not one.reviewed]

    def entry(self, shot: Shot) -> Entry:
        plot, path = self.plots[shot.plot], self.home.photos.path(shot.checksum)
        size = path.stat().st_size if path.exists() else 0
        labels = str(plot.cultivar), plot.stage, plot.plant, plot.trial
        name = f"{plot.plant}_{shot.id}.jpg"
        return Entry(name, path, shot.checksum, size, *labels, "train", columns=plot.columns)

    def intake(self, shots: Iterable[Shot], poor_too: bool) -> Intake:
        """As if the shots had been imported with the sheet."""
        entries: dict[str, Entry] = {}
        left_out = []
        for shot, entry in ((one, self.entry(one)) for one in shots):
            if not entry.size:
                left_out.append(LeftOut(entry.name, "its stored file is missing"))
            elif shot.problems and not poor_too:
                left_out.append(LeftOut(entry.name, " ".join(advice(shot))))
            elif (first := entries.setdefault(entry.checksum, entry)) is not entry:
                left_out.append(LeftOut(entry.name, f"the same photo as {first.name}"))
        layout = "the plots of its sheet"
        return Intake(self.title, layout, [*entries.values()], left_out, [], [], absent=self.plots)


def advice(shot: Shot) -> list[str]:
    return [words for problem, words in ADVICE.items() if problem in shot.problems]


def get(home: Home, collection: int, walk: int) -> Walked:
    with home.db.read() as session:
        return _walked(home, session, owned(session, Walk, collection, walk))


def every(home: Home, collection: int) -> list[Walked]:
    """The latest first."""
    query = select(Walk).filter_by(collection_id=collection).order_by(Walk.id.desc())
    with home.db.read() as session:
        return [_walked(home, session, walk) for walk in session.scalars(query)]


def waiting(home: Home, collection: int) -> list[Walked]:
    """Those with collected shots that wait for approval."""
    query = select(Walk).filter_by(collection_id=collection, purpose="collect").join(Shot)
    with home.db.read() as session:
        rows = session.scalars(query.filter_by(reviewed=False).distinct())
        return [_walked(home, session, walk) for walk in rows]


def changes(home: Home, collection: int) -> object:
    """Differs whenever a phone has sent something."""
    shots = select(func.count(), func.max(Shot.id)).filter_by(collection_id=collection)
    walks = select(func.sum(func.length(Walk.findings) + Walk.filing_id))
    with home.db.read() as session:
        return *session.execute(shots).one(), session.scalar(walks)


def file(home: Home, collection: int, walk: int, progress: Progress = quiet) -> Verification:
    """Judge all its plots with the active version, in place of what was saved of it before."""
    walked = get(home, collection, walk)
    found = walked.intake(walked.shots, poor_too=True)
    result = verify.verify(home, collection, found, progress, replacing=walked.walk.filing_id)
    with home.db.write() as session:
        session.execute(update(Walk).filter_by(id=walk).values(filing_id=result.id))
    return result


def close(home: Home, collection: int, walk: int, progress: Progress = quiet) -> Verification:
    with home.db.write() as session:
        owned(session, Walk, collection, walk).closed = True
    return file(home, collection, walk, progress)


def to_review(home: Home, collection: int, walk: int) -> tuple[Intake, list[int]]:
    """The shots that wait, as an import to preview, and their ids."""
    walked = get(home, collection, walk)
    if not (found := walked.intake(walked.waiting, poor_too=False)).entries:
        raise UnicError("None of this walk's waiting shots is good enough to learn from.")
    return found, [shot.id for shot in walked.waiting]


def mark_reviewed(home: Home, shots: Iterable[int]) -> None:
    with home.db.write() as session:
        for id in shots:
            session.execute(update(Shot).filter_by(id=id).values(reviewed=True))


def remove(home: Home, collection: int, walk: int) -> None:
    """Its saved verification stays, and so do the photos that were approved."""
    with home.files_lock():
        with home.db.write() as session:
            row = owned(session, Walk, collection, walk)
            gone = delete(Shot).filter_by(walk_id=walk).returning(Shot.checksum)
            leftovers.let_go(session, "photo", session.scalars(gone))
            session.delete(row)
        leftovers.sweep_photos(home)


def _walked(home: Home, session: Session, walk: Walk) -> Walked:
    sheet = session.get_one(TrialSheet, walk.sheet_id)
    stages = Names(session, Stage, walk.collection_id)
    plots = [
        replace(plot, stage=stage and (stages.get(stages.find(stage)) or stage))
        for plot in sheets.plots_of(session, sheet)
        for stage in [walk.stage or plot.stage]
    ]
    shots = session.scalars(select(Shot).filter_by(walk_id=walk.id).order_by(Shot.id))
    return Walked(home, walk, sheet.name, plots, list(shots))
