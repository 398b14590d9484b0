"""The full report of a version, which follows the sample that calibrated it."""

from dataclasses import asdict
from itertools import chain
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

import unic
from app.display import words
from app.jobs import queue, results
from app.jobs.photos import readable
from app.jobs.work import Finish, Work
from app.records import scans, varieties
from app.records.boundary import for_learning, id_of, with_varieties
from app.records.queries import live, photos_where
from app.records.serving import whole
from storage.schema import Photo, Version
from unic.evaluation import holdout, outlook
from unic.learners.base import Learner
from unic.progress import Progress, Step
from unic.similarity import similarity
from unic.task import CORRECTIONS


def run(work: Work) -> Finish:
    home, progress = work.home, work.progress()
    with home.db.read() as session:
        version = session.get_one(Version, work.job.arguments["version"])
        rows = photos_where(session, live(work.collection))
        test_split = _test_split(session, work.collection)
        groups = varieties.groups(session, work.collection)
    if not version.folder:
        return lambda _: f"{version.name} has made way for newer versions."
    with whole(home, version) as folder:
        learner = with_varieties(home.versions.load(folder, progress), groups)
    learned, tests = (
        readable(work, [for_learning(home, row) for row in rows if row.split == split], learner)
        for split in ("train", "test")
    )
    held_out = (
        holdout.held_out(learner, learned, progress) if learner.traits.keeps_statistics else []
    )
    found = results.condense(
        learner, chain(held_out, holdout.unseen(learner, tests, learned, progress))
    )
    ahead = _outlook(learner, learned, tests, progress) if learner.traits.keeps_statistics else None
    # Made here, they slow neither the import nor the first answer that shows them.
    unpictured = [row.checksum for row in rows if not home.thumbnails.path(row.checksum).exists()]
    for done, checksum in enumerate(unpictured):
        progress(Step("Making thumbnails", done, len(unpictured)))
        home.thumbnails.get(checksum)

    def finish(session: Session) -> str:
        measured = session.get_one(Version, version.id)
        results.store(session, measured, found)
        measured.outlook = ahead
        measured.measured = _test_split(session, work.collection) == test_split
        if not measured.measured:  # It changed meanwhile.
            queue.enqueue(session, work.collection, "measure", version=version.id)
        if not found:
            return f"{version.name} has too few photos to be measured."
        if len(version.cultivars) == 1:
            return f"{version.name} knows one cultivar, so it has no accuracy to measure."
        right = sum(right for right, _ in measured.accuracy.values())
        photos = words.count(len(found), "held-out photo")
        covers = words.covering(
            len({row["cultivar_id"] for row in found.values()}), len(version.cultivars)
        )
        figure = f"{right:,} of {photos} ({right / len(found):.0%}){covers}"
        shared = len(found.keys() & scans.sharing_light(session, work.collection))
        caveat = f" {words.sharing_light(shared)}" if shared else ""
        return f"{version.name} is right on {figure}.{caveat}"

    return finish


def _outlook(
    learner: Learner, learned: list[unic.Photo], tests: list[unic.Photo], progress: Progress
) -> dict[str, Any]:
    """Photos that were filed because they were wrong are no plants to count."""
    seen = holdout.learned(learner)
    learned = [photo for photo in learned if photo.digest in seen and photo.trial != CORRECTIONS]
    pairs = similarity(learner).pairs() if len(learner.cultivars) > 1 else []
    return {
        "trials": outlook.by_trial(learner, learned + tests, progress),
        "curve": asdict(outlook.by_plants(learner, learned, progress)),
        "alike": [list(map(id_of, pair.cultivars)) for pair in pairs if pair.alike],
    }


def _test_split(session: Session, collection: int) -> set[tuple[object, ...]]:
    labels = select(Photo.id, Photo.cultivar_id, Photo.trial, Photo.plant)
    return set(map(tuple, session.execute(labels.where(live(collection), Photo.split == "test"))))
