"""Which stored photos a job can use. One that is lost or damaged must not stop it."""

from collections.abc import Sequence

import unic
from app.jobs.work import Work
from unic.learners.base import Learner
from unic.scoring.leaf_sums import sample_of


def readable(
    work: Work, photos: Sequence[unic.Photo], learner: Learner | None = None
) -> list[unic.Photo]:
    """The photos whose files are whole, or whose cached features are all that `learner` needs."""
    progress, found = work.progress(), []
    if learner and learner.traits.reads_pixels:
        learner = None
    sample = sample_of(learner) if learner else {}
    for done, photo in enumerate(photos):
        progress(unic.Step("Checking photos", done, len(photos)))
        cached = learner and learner.encoder.is_cached(photo, sample)
        if cached or work.home.photos.holds(photo.path.name):
            found.append(photo)
    return found
