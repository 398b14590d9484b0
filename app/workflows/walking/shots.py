"""What a phone sends from the field. A shot is stored before it is judged, and only once."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sqlalchemy import select, update
from sqlalchemy.orm import Session

import unic
from app.home import Home
from app.records import leftovers
from app.records.queries import owned
from app.records.serving import active_model
from app.workflows import browse
from app.workflows.answering import claims, identify, outlines
from app.workflows.walking import walks
from app.workflows.walking.walks import Walked
from storage.schema import Identification, Shot, TrialSheet, Walk
from unic.answers import Answer
from unic.errors import UnicError
from unic.files.photos import checksum
from unic.leaves.decoder import decode
from unic.names import clean_name, name_key, trim
from unic.outlines import Polygon

_judging = threading.Lock()  # Or an older finding could be written over a newer one.


@dataclass(frozen=True)
class Round:
    """How a phone names a walk, which it may have begun with no network."""

    sheet: int
    purpose: Literal["verify", "collect"]
    stage: str = ""


@dataclass(frozen=True)
class Looked:
    outlines: list[Polygon]
    advice: list[str]  # If there is any, it should be taken again.


def current(home: Home, collection: int, which: Round) -> Walked | None:
    with home.db.read() as session:
        walk = _open(session, collection, which)
    return walks.get(home, collection, walk.id) if walk else None


def store(home: Home, collection: int, which: Round, plot: int, key: str, file: Path) -> Shot:
    decode(file, cover=32)  # Refuses what is no photo.
    leftovers.expect_photos(home, [own := checksum(file)])
    with home.db.write() as session:
        if shot := session.scalar(select(Shot).filter_by(collection_id=collection, key=key)):
            return shot
        if not 0 <= plot < len(owned(session, TrialSheet, collection, which.sheet).plots):
            raise UnicError("The sheet has no such plot.")
        if not (walk := _open(session, collection, which)):
            stage = clean_name(which.stage) if trim(which.stage) else ""
            walk = Walk(sheet_id=which.sheet, purpose=which.purpose, stage=stage)
            walk.collection_id = collection
            session.add(walk)
            session.flush()
        same = {"collection_id": collection, "walk_id": walk.id, "plot": plot, "checksum": own}
        session.add(shot := session.scalar(select(Shot).filter_by(**same)) or Shot(key=key, **same))
        leftovers.claim(session, "photo", [own])
        home.photos.put(file, own)
    return shot


def look_at(home: Home, shot: Shot) -> Looked:
    """Outline a stored shot, see whether it is poor, and bring its plot's finding up to date."""
    photo = unic.Photo(home.photos.path(shot.checksum), checksum=shot.checksum)
    if (plan := browse.plan(home, shot.collection_id)).active:
        outliner = active_model(home, shot.collection_id).learner.encoder.outliner
    else:
        outliner = outlines.outliner(home, plan.recipe)
    shot.problems = list(outliner.problems(photo))
    with home.db.write() as session:
        session.execute(update(Shot).filter_by(id=shot.id).values(problems=shot.problems))
    _judge_plot(home, shot)
    return Looked(outliner.outlines(photo).polygons, walks.advice(shot))


def discard(home: Home, collection: int, key: str) -> Shot | None:
    """Take back a shot, such as one of the wrong plot. Returns it, if it was there."""
    with home.db.write() as session:
        if not (shot := session.scalar(select(Shot).filter_by(collection_id=collection, key=key))):
            return None
        if shot.reviewed or session.get_one(Walk, shot.walk_id).closed:
            raise UnicError("This shot has been approved or filed on the laptop, so it stays.")
        leftovers.let_go(session, "photo", [shot.checksum])
        session.delete(shot)
    _judge_plot(home, shot)
    return shot


def identify_plant(
    home: Home, collection: int, plant: str, key: str, file: Path
) -> tuple[Looked, Answer]:
    """A shot, and the answer of all its plant's. They are kept in the history."""
    decode(file, cover=32)
    query = select(Identification).filter_by(collection_id=collection).order_by(Identification.id)
    query = query.where(
        Identification.name.startswith(folder := f"phone/{plant}/", autoescape=True)
    )
    with _judging:
        with home.db.read() as session:
            earlier = list(session.scalars(query))
        files = {row.checksum: (row.name, home.photos.path(row.checksum)) for row in earlier}
        files.setdefault(own := checksum(file), (f"{folder}{key}.jpg", file))
        again = {row.checksum: row.id for row in earlier}
        found = identify.identify(home, collection, [*files.values()], (), True, True, again=again)
    assert found.together
    answer = found.each[list(files).index(own)].answer
    return Looked(answer.outlines, answer.advice), found.together


def _open(session: Session, collection: int, which: Round) -> Walk | None:
    same = {"collection_id": collection, "sheet_id": which.sheet, "purpose": which.purpose}
    rows = session.scalars(select(Walk).filter_by(**same, closed=False))
    return next((row for row in rows if name_key(row.stage) == name_key(which.stage)), None)


def _judge_plot(home: Home, shot: Shot) -> None:
    from unic.verification import verify

    with _judging:
        walked, found = walks.get(home, shot.collection_id, shot.walk_id), {}
        if walked.walk.purpose != "verify":
            return
        if entries := walked.intake(walked.by_plot.get(shot.plot, []), poor_too=True).entries:
            model = active_model(home, shot.collection_id)
            [finding] = verify(model.learner, claims.cases(model, [entries]))
            found = {shot.plot: {"finding": finding.finding, "reason": finding.reason}}
        with home.db.write() as session:
            walk = session.get_one(Walk, shot.walk_id)
            walk.findings = {k: v for k, v in walk.findings.items() if k != shot.plot} | found
