"""The sheets of the trials that a phone can walk. A sheet never changes once it is added."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.display import words
from app.home import Home
from app.records.corrections import known_names
from app.records.names import Names
from app.records.queries import collection_row, owned
from app.workflows.answering.verify import tagged_twice
from storage.schema import Cultivar, Shot, Stage, TrialSheet, Walk
from unic.errors import UnicError
from unic.intake import Options, read_plots
from unic.intake.records import Remarks
from unic.names import clean_name, name_key, some


@dataclass(frozen=True)
class Plot:
    name: str
    trial: str
    cultivar: int  # The id that it was tagged with, which no rename or merge changes.
    tag: str  # That cultivar's present name.
    given: str  # The name that it was tagged with, if that is an old name now. Else the tag.
    stage: str | None
    columns: Mapping[str, str]  # The user's own.

    @property
    def in_full(self) -> str:
        """Tells it from any other plot of its sheet."""
        return f"{self.name}, {self.trial}, {self.tag}"


@dataclass(frozen=True)
class Sheet:
    id: int
    uid: str
    name: str
    plots: list[Plot]  # In the order of walking. A plot's place is its index here.

    @cached_property
    def has_several_trials(self) -> bool:
        return len({plot.trial for plot in self.plots}) > 1

    def title_of(self, place: int) -> str:
        plot = self.plots[place]
        return f"{plot.name} ({plot.trial})" if self.has_several_trials else plot.name

    def place_of(self, typed: str) -> int:
        """Of the one plot that has this name, or this name in full."""
        places = [
            place
            for place, plot in enumerate(self.plots)
            if name_key(typed) in (name_key(plot.name), name_key(plot.in_full))
        ]
        if not places:
            raise UnicError(f"“{self.name}” has no plot “{typed}”.")
        if len(places) > 1:
            choices = some((self.plots[place].in_full for place in places), most=10)
            raise UnicError(f"Several plots are called “{typed}”. Type one of {choices}.")
        return places[0]


def add(home: Home, collection: int, name: str, file: Path, options: Options) -> str:
    """The trial is named after the file, unless the options or a column name it."""
    with home.db.read() as session:
        known = known_names(session, collection)
    rows = read_plots(file, name, options, known, remarks := Remarks())
    title = clean_name((options.trial or "").strip() or PurePath(name).stem)
    with home.db.write() as session:
        owner = collection_row(session, collection)
        owner.readings = {**(owner.readings or {}), **remarks.readings}
        if session.scalar(select(TrialSheet.id).filter_by(collection_id=collection, name=title)):
            raise UnicError(
                f"There is a sheet “{title}” already. Remove it first, or name the trial otherwise."
            )
        cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
        plots = [
            {
                "name": row.plant,
                "trial": row.trial or title,
                "cultivar": cultivars.as_written(str(row.given_cultivar)),
                "stage": stages.ensure(row.stage) if row.stage else None,
                "columns": dict(row.columns),
            }
            for row in rows
        ]
        session.add(TrialSheet(collection_id=collection, name=title, plots=plots))
    left_out = words.listing([f"{one.name}: {one.reason}" for one in remarks.left_out], 5)
    told = [tagged_twice(rows, are_plots=True), left_out and f"Left out: {left_out}."]
    said = f"“{title}” has {words.count(len(plots), 'plot')}."
    return " ".join(filter(None, [said, *told, *remarks.notes]))


def every(home: Home, collection: int) -> list[Sheet]:
    """The latest first."""
    query = select(TrialSheet).filter_by(collection_id=collection).order_by(TrialSheet.id.desc())
    with home.db.read() as session:
        return [load(session, row) for row in session.scalars(query)]


def find(session: Session, collection: int, uid: str) -> TrialSheet | None:
    return session.scalar(select(TrialSheet).filter_by(collection_id=collection, uid=uid))


def load(session: Session, row: TrialSheet) -> Sheet:
    """Under today's names."""
    cultivars = Names(session, Cultivar, row.collection_id)
    stages = Names(session, Stage, row.collection_id)
    plots = [
        Plot(
            name=plot["name"],
            trial=plot["trial"],
            cultivar=plot["cultivar"],
            tag=cultivars[cultivars.present(plot["cultivar"])],
            given=cultivars.spoken(plot["cultivar"]),
            stage=plot["stage"] and stages[stages.present(plot["stage"])],
            columns=plot["columns"],
        )
        for plot in row.plots
    ]
    return Sheet(row.id, row.uid, row.name, plots)


def remove(home: Home, collection: int, sheet: int) -> None:
    """Walks without a shot go with it. Shots that phones still hold for it will be unplaced."""
    with home.db.write() as session:
        row = owned(session, TrialSheet, collection, sheet)
        if session.scalar(select(Shot.id).join(Walk).where(Walk.sheet_id == sheet).limit(1)):
            raise UnicError(
                f"“{row.name}” has been walked. Delete its walks first, or add the new sheet under "
                "another name."
            )
        session.delete(row)
