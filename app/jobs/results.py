"""Storing what a version said of the photos that it was tested on."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from app.records import varieties
from app.records.boundary import id_of
from storage.schema import Photo, Result, Version
from unic.evaluation import holdout
from unic.learners.base import Learner


def condense(learner: Learner, results: Iterable[holdout.Result]) -> dict[str, dict[str, Any]]:
    """Each result as a row of the table, by its photo's checksum."""
    judge, rows = learner.judge, {}
    for result in results:
        scores, best = result.scores, int(result.scores.argmax())
        weighing = judge.weigh(result.leaves)
        truth = learner.labels[result.photo.cultivar]
        rows[str(result.photo.checksum)] = {
            "cultivar_id": id_of(result.photo.cultivar),
            "predicted_id": id_of(judge.cultivars[best]),
            "probability": weighing.taught(best) * float(weighing.shares()[best]),
            "rank": 1 if best == truth else int((scores >= scores[truth]).sum()),
            "whole_plant": result.whole_plant,
        }
    return rows


def store(session: Session, version: Version, rows: dict[str, dict[str, Any]]) -> None:
    ids = select(Photo.checksum, Photo.id).filter_by(collection_id=version.collection_id)
    values = [
        rows[checksum] | {"version_id": version.id, "photo_id": id}
        for checksum, id in session.execute(ids)
        if checksum in rows
    ]
    session.execute(delete(Result).filter_by(version_id=version.id))
    if values:
        session.execute(insert(Result), values)
    varieties.count(session, version)
