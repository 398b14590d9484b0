"""The sheets of the trials that a phone can walk."""

from dataclasses import replace
from pathlib import Path, PurePath

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.display import words
from app.home import Home
from app.records.corrections import known_names
from app.records.names import Names
from app.records.queries import collection_row, owned
from app.workflows.answering.verify import tagged_twice
from storage.schema import Cultivar, TrialSheet, Walk
from unic.errors import UnicError
from unic.intake import Options, Row, read_plots
from unic.intake.records import Remarks
from unic.names import clean_name


def add(home: Home, collection: int, name: str, file: Path, options: Options) -> str:
    """The trial is named after the file, unless the options or a column name it."""
    with home.db.read() as session:
        known = known_names(session, collection)
    rows = read_plots(file, name, options, known, remarks := Remarks())
    title = clean_name((options.trial or "").strip() or PurePath(name).stem)
    plots = [
        {"plant": row.plant, "cultivar": row.cultivar, "stage": row.stage}
        | {"trial": row.trial or title, "columns": dict(row.columns)}
        for row in rows
    ]
    with home.db.write() as session:
        collection_row(session, collection)
        if session.scalar(select(TrialSheet.id).filter_by(collection_id=collection, name=title)):
            raise UnicError(f"There is a sheet “{title}” already. Name the trial otherwise.")
        session.add(TrialSheet(collection_id=collection, name=title, plots=plots))
    left_out = words.listing([f"{one.name}: {one.reason}" for one in remarks.left_out], 5)
    told = [tagged_twice(rows, are_plots=True), left_out and f"Left out: {left_out}."]
    said = f"“{title}” has {words.count(len(plots), 'plot')}."
    return " ".join(filter(None, [said, *told, *remarks.notes]))


def every(home: Home, collection: int) -> list[tuple[TrialSheet, list[Row]]]:
    """The latest first, each with its plots."""
    query = select(TrialSheet).filter_by(collection_id=collection).order_by(TrialSheet.id.desc())
    with home.db.read() as session:
        return [(sheet, plots_of(session, sheet)) for sheet in session.scalars(query)]


def plots_of(session: Session, sheet: TrialSheet) -> list[Row]:
    """Under their cultivars' present names."""
    names = Names(session, Cultivar, sheet.collection_id)
    rows = (Row(**plot) for plot in sheet.plots)
    return [replace(r, cultivar=names.get(names.find(str(r.cultivar))) or r.cultivar) for r in rows]


def remove(home: Home, collection: int, sheet: int) -> None:
    with home.db.write() as session:
        row = owned(session, TrialSheet, collection, sheet)
        if session.scalar(select(Walk.id).filter_by(sheet_id=sheet).limit(1)):
            raise UnicError(f"“{row.name}” has been walked. Delete its walks first.")
        session.delete(row)
