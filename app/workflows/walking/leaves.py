"""The leaves in a shot: their outlines, whether they are good enough, and a person's correction."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from pydantic import PlainValidator
from sqlalchemy import update

import unic
from app.home import Home
from app.records.queries import owned
from app.records.serving import active_model
from app.workflows import browse
from app.workflows.answering import outlines
from app.workflows.walking import shots, walks
from storage.schema import Shot
from unic.outlines import Outlines

if TYPE_CHECKING:
    from unic.encoder.outliner import Outliner

Checked = Annotated[Outlines, PlainValidator(Outlines.parse)]  # As a phone sends them.


@dataclass(frozen=True)
class Looked:
    checksum: str
    outlines: Outlines
    advice: list[str]  # If there is any, it should be taken again.


def outliner(home: Home, collection: int) -> "Outliner":
    """The model's own, if there is one, so that judging a shot does not examine it again."""
    if (plan := browse.plan(home, collection)).active:
        return active_model(home, collection).learner.encoder.outliner
    return outlines.outliner(home, plan.recipe)


def photo_of(home: Home, shot: Shot) -> unic.Photo:
    path = home.photos.path(shot.checksum)
    return unic.Photo(path, checksum=shot.checksum, outlines=walks.chosen_outlines(shot))


def look_at(home: Home, shot: Shot) -> Looked:
    """Outline a stored shot, and record whether it is poor."""
    finder, photo = outliner(home, shot.collection_id), photo_of(home, shot)
    shot.problems = list(finder.problems(photo))
    with home.db.write() as session:
        same = update(Shot).filter_by(collection_id=shot.collection_id, key=shot.key)
        session.execute(same.values(problems=shot.problems))
    return Looked(shot.checksum, finder.outlines(photo), walks.advice(shot))


def choose(home: Home, collection: int, shot: int, chosen: Outlines | None) -> Looked:
    """Keep a person's outlines with a shot. With None, those that are found count."""
    with home.db.write() as session:
        row = owned(session, Shot, collection, shot)
        shots.refuse_if_taught(session, row)
        row.outlines = chosen.as_json() if chosen else None
        row.problems, row.reviewed = None, False
    return look_at(home, row)
