"""Gathering the held-out results that a model's verdicts are fitted on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial

import numpy as np

from unic.evaluation import holdout
from unic.evaluation.holdout import Result
from unic.progress import Progress, Step
from unic.scoring.evidence import calibration
from unic.scoring.evidence.calibration import Calibration, Evidence
from unic.scoring.leaf_sums import trial_of
from unic.scoring.scorer import Scorer
from unic.scoring.scores import score
from unic.task import Photo, own_trial

TRIALS = 3  # Each one that is held out costs a new factorisation.


def recalibrate(learner: Scorer, photos: Sequence[Photo], progress: Progress) -> list[Result]:
    """Calibrate on a sample of `photos`, and return its results.

    A fit on some of the cultivars replaces an earlier one only if it covers as many.
    """
    both = list(holdout.held_out(learner, photos, progress, holdout.SAMPLE, degraded=True))
    results = [result for result in both if not result.degraded]
    covered = len({photo.cultivar for photo in photos} & set(learner.labels))
    earlier = learner.calibration
    if results and (not earlier or covered >= earlier.cultivars):
        apart = list(without_their_trials(learner, photos, [r.photo for r in results], progress))
        degraded = [result for result in both if result.degraded]
        learner.calibration = _fit(learner, results, degraded, apart, covered) or earlier
    return results


def without_their_trials(
    learner: Scorer, photos: Sequence[Photo], sample: Sequence[Photo], progress: Progress
) -> Iterator[Result]:
    """Results for those of `sample` whose cultivar and stage another trial has taught too.

    A trial can be held out only if `photos` has all of it.
    """
    sums, free = learner.frozen, holdout.removable(learner)
    if len(sums.trials.keys) < 2:
        return
    own = {
        d: name for one in learner.lessons for name in [own_trial(one.photos)] for d in one.photos
    }
    trials, wanted = defaultdict(list), {photo.digest for photo in sample}
    for photo in filter(free, photos):
        if trial := trial_of(photo, own[photo.digest]):
            trials[trial].append(photo)
    stages = defaultdict(set)
    for lesson in learner.lessons:
        for label, stage in lesson.taught:
            stages[label].add(stage)
    taught = Counter(
        pair for all in trials.values() for pair in {(p.cultivar, p.stage) for p in all}
    )

    def can_be_asked(photo: Photo, name: str) -> bool:
        label = learner.labels[photo.cultivar]
        same_stage = len(stages[label]) == 1 or taught[photo.cultivar, photo.stage] > 1
        return photo.digest in wanted and same_stage and sums.trials.has_elsewhere(label, name)

    asked = {name: [p for p in all if can_be_asked(p, name)] for name, all in trials.items()}
    largest = sorted(filter(asked.get, asked), key=lambda name: (-len(asked[name]), name))[:TRIALS]
    for done, name in enumerate(largest):
        tick = partial(progress, Step("Testing itself on whole trials", done, len(largest)))
        if rest := holdout.without_trial(learner, trials[name], name, tick):
            twin = copy(learner)
            twin.frozen = rest
            yield from (Result.of(one) for one in score(twin, asked[name]))


def _fit(
    learner: Scorer,
    usual: list[Result],
    degraded: list[Result],
    apart: list[Result],
    cultivars: int,
) -> Calibration | None:
    """A result without its whole trial takes the place of the same photo's stand-in for one."""

    def evidence(results: list[Result]) -> Evidence:
        labels = [learner.labels[result.photo.cultivar] for result in results]
        return Evidence(
            np.stack([result.scores for result in results]),
            np.array(labels),
            np.stack([result.signs for result in results]),
        )

    def replaced(results: list[Result], better: list[Result]) -> list[Result]:
        photos = {result.photo.digest for result in better}
        return better + [result for result in results if result.photo.digest not in photos]

    if not degraded:
        return calibration.calibrate(*evidence(usual)[:2], cultivars)
    unlike_from = calibration.unlike_from(evidence(usual))
    alike = [result for result in apart if result.signs[1] < unlike_from]
    unlike = [result for result in apart if result.signs[1] >= unlike_from]
    return calibration.for_any_conditions(
        evidence(replaced(usual, alike)),
        evidence(replaced(degraded, unlike)),
        unlike_from,
        cultivars,
    )
