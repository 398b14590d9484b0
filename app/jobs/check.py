"""The data check: poor photos, likely wrong labels, near-duplicates and telltale backgrounds."""

from itertools import islice

import unic
from app.display import words
from app.jobs.photos import readable
from app.jobs.work import Finish, Work
from app.records import varieties
from app.records.boundary import for_learning, id_of, with_varieties
from app.records.plan import make_plan
from app.records.queries import live, photos_where
from unic import datacheck
from unic.learners.base import Learner

MOST_FINDINGS = 200


def survey(work: Work) -> tuple[Learner, list[unic.Photo]]:
    """Instant after learning all of the collection's photos as they are labelled now."""
    with work.home.db.read() as session:
        recipe = make_plan(session, work.collection).recipe
        rows = photos_where(session, live(work.collection))
        groups = varieties.groups(session, work.collection)
    learner = recipe.survey().create(work.progress(), work.home.features)
    photos = readable(work, [for_learning(work.home, row) for row in rows], learner)
    learner.learn(unic.Task(photos), work.progress())
    return with_varieties(learner, groups), photos


def run(work: Work) -> Finish:
    learner, photos = survey(work)
    progress = work.progress()
    labels = datacheck.labels(learner, photos, progress)
    twins = datacheck.near_duplicates(learner, photos, progress)
    whole = readable(work, photos)
    borders = datacheck.telltale_borders(whole, progress) if whole else None
    doubtful = [photo.checksum for photo in photos if learner.encoder.outliner.needs_a_look(photo)]
    poor = islice(datacheck.poor_photos(learner, whole, progress), MOST_FINDINGS)
    work.result = {
        "outlines": doubtful,
        "poor": {photo.checksum: problems[0] for photo, problems in poor},
        "suspects": [
            {
                "photos": [photo.checksum for photo in suspect.photos],
                "labelled": id_of(suspect.photos[0].cultivar),
                "looks_like": id_of(suspect.looks_like),
                "probability": suspect.probability,
            }
            for suspect in labels.suspects[:MOST_FINDINGS]
        ],
        "alike": [list(map(id_of, pair.cultivars)) for pair in labels.alike[:MOST_FINDINGS]],
        "twins": [[a.checksum, b.checksum] for a, b in twins[:MOST_FINDINGS]],
        "borders": borders,
    }
    return lambda _: f"Checked {words.count(len(photos), 'photo')}."
