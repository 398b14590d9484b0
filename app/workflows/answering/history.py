"""Earlier identifications, and filing one under its right cultivar."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.display.pictures import picture
from app.home import Home
from app.records import imported, leftovers, varieties
from app.records.corrections import Desk, correction
from app.records.names import Names
from app.records.queries import live, owned, photos_where
from app.workflows.correcting import curate
from app.workflows.teaching import teach
from storage.schema import Cultivar, Identification, Photo, Task, Version
from unic.answers import Answer, Candidate, Verdict
from unic.errors import UnicError
from unic.intake import Entry, Row
from unic.names import clean_name
from unic.task import CORRECTIONS


@dataclass(frozen=True)
class Past:
    entry: Identification
    answer: Answer  # As far as the history has it, under today's names.
    filed_as: str | None


def recent(home: Home, collection: int, limit: int) -> list[Past]:
    with home.db.read() as session:
        names = Names(session, Cultivar, collection)
        query = select(Identification).filter_by(collection_id=collection)
        rows = session.scalars(query.order_by(Identification.id.desc()).limit(limit))
        groups = varieties.group_names(session, collection)
        return [Past(row, _answer(row, names, groups), names.get(row.filed_as)) for row in rows]


def _answer(row: Identification, names: Names[Cultivar], groups: dict[int, str]) -> Answer:
    def candidate(id: int) -> Candidate:
        return Candidate(names.spoken(id), row.probability, groups.get(id))

    doubt = row.doubt or {"shortlist": [], "outside": None, "problems": []}
    return Answer(
        cast(Verdict, row.verdict),
        [candidate(id) for id in (row.cultivar_id, *doubt["shortlist"])],
        [names.spoken(id) for id in doubt["shortlist"]],
        problems=doubt["problems"],
        ruled_out=doubt.get("ruled_out"),
        coverage=doubt.get("coverage"),
        outside=doubt["outside"] and candidate(doubt["outside"]),
    )


def thumbnail(home: Home, entry: Identification) -> bytes | None:
    return picture(Path(entry.path)) if entry.path else home.thumbnails.get(entry.checksum)


@correction
def file_as(desk: Desk, id: int, cultivar: str, stage: str = "") -> str:
    """“This is really ...”: the photo joins that cultivar's, for the next training."""
    home, session, collection = desk.home, desk.session, desk.collection
    cultivar, at = clean_name(cultivar), clean_name(stage) if stage.strip() else None
    entry = owned(session, Identification, collection, id)
    if held := session.scalar(
        select(Photo).where(live(collection), Photo.checksum == entry.checksum)
    ):
        description = curate.correct(desk, {held: Row(cultivar=cultivar, stage=at)})
        if description:
            entry.filed_as = held.cultivar_id
        else:
            desk.notes.append(f"It holds this photo under “{desk.cultivars[held.cultivar_id]}”.")
        if held.task_id is None:
            desk.notes.append(
                "It is a test photo, so it counts in the report and is never learned."
            )
        elif session.get_one(Task, held.task_id).set_aside:
            desk.notes.append("Its task is set aside, so it is learned only once that is restored.")
        return description
    path = Path(entry.path) if entry.path else home.photos.path(entry.checksum)
    if not path.is_file():
        raise UnicError(f"{entry.name} is no longer there. Identify the photo again.")
    home.photos.put(path, entry.checksum)  # The history names it, whether or not it is filed.
    desk.check_spelling([cultivar], [at] if at else [])
    entry.filed_as = desk.cultivars.ensure(cultivar)
    photo = Entry(entry.name, path, entry.checksum, 0, cultivar, at, None, None, "train")
    teach.record(session, collection, [photo], _corrections(session, collection), CORRECTIONS)
    filed = photos_where(session, live(collection), Photo.checksum == entry.checksum)
    desk.notes += imported.review(home, session, collection, filed)
    name = desk.cultivars[entry.filed_as]
    return f"File 1 photo, {entry.name}, under “{name}” for the next training."


def clear(home: Home, collection: int) -> None:
    with home.files_lock():
        with home.db.write() as session:
            cleared = delete(Identification).filter_by(collection_id=collection)
            leftovers.let_go(
                session, "photo", session.scalars(cleared.returning(Identification.checksum))
            )
        leftovers.sweep_photos(home)


def _corrections(session: Session, collection: int) -> int:
    """The task that gathers corrections until a version has learned it."""
    tasks = select(Task).filter_by(collection_id=collection, name=CORRECTIONS, set_aside=False)
    task = session.scalar(tasks.order_by(Task.id.desc()).limit(1))
    versions = session.scalars(select(Version.tasks).filter_by(collection_id=collection))
    if not task or any(task.id in learned for learned in versions):
        session.add(task := Task(collection_id=collection, name=CORRECTIONS))
        session.flush()
    return task.id
