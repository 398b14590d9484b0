"""Scores for learned photos from a model that has not seen their season or site."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial

from unic.evaluation import holdout
from unic.evaluation.holdout import Result
from unic.progress import Progress, Step
from unic.scoring.leaf_sums import trial_of
from unic.scoring.scorer import Scorer
from unic.scoring.scores import score
from unic.task import Photo, own_trial

TRIALS = 3  # Each one that is held out costs a new factorisation.
MOST_REMOVED = 0.7  # of all photos. What is left of a model without more says little about it.


def without_their_trials(
    learner: Scorer, photos: Sequence[Photo], sample: Sequence[Photo], progress: Progress
) -> Iterator[Result]:
    """Results for those of `sample` whose cultivar and stage another trial has taught too.

    A trial can be held out only if `photos` has all of it.
    """
    if len(learner.frozen.trials.keys) < 2:
        return
    trials = _by_trial(learner, photos)
    asked = _with_counterparts(learner, trials, sample)
    most = MOST_REMOVED * len(holdout.learned(learner))
    possible = [name for name in trials if asked[name] and len(trials[name]) <= most]
    largest = sorted(possible, key=lambda name: (-len(asked[name]), name))[:TRIALS]
    for done, name in enumerate(largest):
        tick = partial(progress, Step("Testing itself on whole trials", done, len(largest)))
        rest = holdout.without_trial(learner, trials[name], name, tick)
        if rest and rest.counts.count_nonzero() > 1:
            twin = copy(learner)
            twin.frozen = rest
            yield from (Result(one.photo, one.leaves) for one in score(twin, asked[name]))


def _by_trial(learner: Scorer, photos: Sequence[Photo]) -> dict[str, list[Photo]]:
    of_its_task: dict[str, str] = {}
    for lesson in learner.lessons:
        of_its_task |= dict.fromkeys(lesson.photos, own_trial(lesson.photos))
    trials = defaultdict(list)
    for photo in filter(holdout.removable(learner), photos):
        if trial := trial_of(photo, of_its_task[photo.digest]):
            trials[trial].append(photo)
    return trials


def _with_counterparts(
    learner: Scorer, trials: dict[str, list[Photo]], sample: Sequence[Photo]
) -> dict[str, list[Photo]]:
    stages, wanted = defaultdict(set), {photo.digest for photo in sample}
    for lesson in learner.lessons:
        for label, stage in lesson.taught:
            stages[label].add(stage)
    trials_with = Counter(
        pair for own in trials.values() for pair in {(p.cultivar, p.stage) for p in own}
    )

    def has_counterpart(photo: Photo, trial: str) -> bool:
        label = learner.labels[photo.cultivar]
        same_stage = len(stages[label]) == 1 or trials_with[photo.cultivar, photo.stage] > 1
        return same_stage and learner.frozen.trials.has_elsewhere(label, trial)

    return {
        name: [photo for photo in own if photo.digest in wanted and has_counterpart(photo, name)]
        for name, own in trials.items()
    }
