"""A whole round of teaching in one call: score what is new, learn it, then calibrate on all."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from unic.encoder.sampling import Sample
from unic.errors import UnlikeConditions
from unic.evaluation import holdout
from unic.evaluation.calibrating import recalibrate
from unic.learners.base import Learner
from unic.progress import Progress, Step
from unic.task import Photo, Task


@dataclass(frozen=True)
class Taught:
    before: dict[int, tuple[int, int]]  # By task: right and total, before it was learned.
    sample: list[holdout.Result]  # The held-out results that calibrated the model.


def teach(
    learner: Learner,
    tasks: Mapping[int, Task],
    earlier: Sequence[Photo],
    first_time: set[int],
    progress_of: Callable[[int | None], Progress],
    checkpoints: Path,
) -> Taught:
    """Learn `tasks` in order. The `earlier` tasks' photos serve evaluation, never learning.

    The tasks in `first_time` are scored before they are learned. `progress_of` gives the
    callback for a task, or for None the one for calibration.
    """
    before, photos = {}, list(earlier)
    waiting: list[Photo] = []

    def learn(progress: Progress) -> None:
        if waiting:
            # The import's preview has warned of that.
            with warnings.catch_warnings(action="ignore", category=UnlikeConditions):
                learner.learn(Task(list(waiting)), progress, checkpoints, calibrate=False)
            waiting.clear()

    seen = holdout.learned(learner)  # An imported model may know some of the photos already.
    for key, task in tasks.items():
        new, progress = [p for p in task.photos if p.digest not in seen], progress_of(key)
        if key in first_time:
            learn(progress)
            if known := [photo for photo in new if photo.cultivar in learner.labels]:
                before[key] = _score_first(learner, known, learner.sample(new), progress)
        waiting += new
        if not learner.traits.only_sums or key in first_time:
            learn(progress)
        photos += task.photos
    learn(progress_of(list(tasks)[-1] if tasks else None))
    once_each = list({photo.digest: photo for photo in photos}.values())
    return Taught(before, recalibrate(learner, once_each, progress_of(None)))


def _score_first(
    learner: Learner, photos: list[Photo], sample: Sample, progress: Progress
) -> tuple[int, int]:
    if learner.traits.keeps_statistics:
        # Learning needs every view next, and scoring finds them cached.
        specimens = learner.encoder.specimens(photos, learner.encoder.teaching, progress, sample)
        for done, _ in enumerate(specimens):
            progress(Step("Reading leaves", done, len(photos)))
    return sum(holdout.top1(learner, photos, progress)), len(photos)
