"""Earlier identifications, and filing one under its right cultivar."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app import sweeping
from app.home import Home
from app.intake import Entry
from app.pictures import picture
from app.records import Names, live, owned, touch
from app.workflows import teach
from storage.schema import Cultivar, Identification, Photo, Stage, Task, Version
from unic.errors import UnicError
from unic.names import clean_name

CORRECTIONS = "Corrected identifications"


@dataclass(frozen=True)
class Past:
    entry: Identification
    cultivar: str
    filed_as: str | None


def recent(home: Home, collection: int, limit: int) -> list[Past]:
    with home.db.read() as session:
        names = Names(session, Cultivar, collection)
        query = select(Identification).filter_by(collection_id=collection)
        rows = session.scalars(query.order_by(Identification.id.desc()).limit(limit))
        return [Past(row, names[row.cultivar_id], names.get(row.filed_as)) for row in rows]


def thumbnail(home: Home, entry: Identification) -> bytes | None:
    return picture(Path(entry.path)) if entry.path else home.thumbnails.get(entry.checksum)


def file_as(home: Home, collection: int, id: int, cultivar: str, stage: str = "") -> None:
    """“This is really ...”: the photo joins that cultivar's, for the next training."""
    at = clean_name(stage) if stage.strip() else None
    with home.db.write() as session:
        entry = owned(session, Identification, collection, id)
        entry.filed_as = Names(session, Cultivar, collection).ensure(cultivar)
        same = select(Photo).where(live(collection), Photo.checksum == entry.checksum)
        if held := session.scalar(same):
            held.cultivar_id = entry.filed_as
            held.stage_id = Names(session, Stage, collection).ensure(at) if at else held.stage_id
            touch(session, collection, [held.task_id])
            return
        path = Path(entry.path) if entry.path else home.photos.path(entry.checksum)
        if not path.exists():
            raise UnicError(f"{entry.name} is no longer there. Identify the photo again.")
        home.photos.put(path, entry.checksum)
        photo = Entry(entry.name, path, entry.checksum, 0, cultivar, at, None, None, "train")
        teach.record(session, collection, [photo], _corrections(session, collection), CORRECTIONS)


def clear(home: Home, collection: int) -> None:
    with home.db.write() as session:
        session.execute(delete(Identification).filter_by(collection_id=collection))
    sweeping.sweep_photos(home)


def _corrections(session: Session, collection: int) -> int:
    """The task that gathers corrections until a version has learned it."""
    tasks = select(Task).filter_by(collection_id=collection, name=CORRECTIONS, set_aside=False)
    task = session.scalar(tasks.order_by(Task.id.desc()).limit(1))
    versions = session.scalars(select(Version.tasks).filter_by(collection_id=collection))
    if not task or any(str(task.id) in learned for learned in versions):
        session.add(task := Task(collection_id=collection, name=CORRECTIONS))
        session.flush()
    return task.id
