"""The full report of a version, which follows the sample that calibrated it."""

from itertools import chain

from sqlalchemy.orm import Session

from app import words
from app.jobs import Finish, Work, results
from app.records import for_learning, live, photos_where
from storage.schema import Version
from unic import evaluation


def run(work: Work) -> Finish:
    home, progress = work.home, work.progress()
    with home.db.read() as session:
        version = session.get_one(Version, work.job.arguments["version"])
        rows = photos_where(session, live(work.collection))
    if not version.folder:
        return lambda _: f"{version.name} has made way for newer versions."
    learner = home.versions.load(version.folder, progress)
    learned, tests = (
        results.readable(learner, (for_learning(home, row) for row in rows if row.split == split))
        for split in ("train", "test")
    )
    held_out = evaluation.held_out(learner, learned, progress) if learner.keeps_statistics else []
    found = results.condense(
        learner, chain(held_out, evaluation.unseen(learner, tests, learned, progress))
    )

    def finish(session: Session) -> str:
        measured = session.get_one(Version, version.id)
        results.store(session, measured, found)
        measured.measured = True
        if not found:
            return f"{version.name} has too few photos to be measured."
        right = sum(row["rank"] == 1 for row in found.values())
        photos = words.count(len(found), "held-out photo")
        return f"{version.name} is right on {right:,} of {photos} ({right / len(found):.0%})."

    return finish
