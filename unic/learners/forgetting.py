"""Taking photos back out of a model that is only sums, given nothing but those photos."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import torch

from unic.encoder.encoder import Specimen
from unic.errors import UnicError
from unic.evaluation import holdout
from unic.learners.base import Learner
from unic.progress import Progress, Step
from unic.scoring import leaf_sums
from unic.scoring.sums.experts import Experts
from unic.task import Lesson, Photo, own_trial


def as_they_were_learned(learner: Learner, photos: Sequence[Photo]) -> list[Photo | None]:
    """Each learned photo with the cultivar, outlines and scale that the model took it with.

    None for one whose outlines of that time are not to be had.
    """
    cultivars, is_as_learned = holdout.learned(learner), holdout.as_learned(learner)
    variants = {key: how for lesson in learner.lessons for key, how in lesson.variants.items()}
    found = []
    for photo in photos:
        _, _, scale = variants.get(photo.digest, "").partition("@")
        then = replace(photo, cultivar=cultivars[photo.digest], scale=float(scale or 0) or None)
        found.append(next(filter(is_as_learned, (then, replace(then, outlines=None))), None))
    return found


def without(learner: Learner, photos: Sequence[Photo], progress: Progress) -> Learner:
    """The model that never saw `photos`, which are as they were learned, and not all that it did.

    A cultivar goes with its last photo. The calibration stays, for the cultivars that do.
    """
    gone = {photo.digest for photo in photos}
    lessons = [_lesson_without(lesson, gone) for lesson in learner.lessons]
    lessons = [lesson for lesson in lessons if lesson.photos]
    staying = sorted({label for lesson in lessons for label in lesson.photos.values()})
    sums = _sums_without(learner, photos, progress)
    if sums.counts.nonzero().flatten().tolist() != staying or (sums.counts < 0).any():
        raise UnicError(
            "The photos cannot be taken out of the model: it found other leaves in them than this "
            "computer does."
        )

    # A cultivar that has no leaves left adds nothing to the one that it is pooled with.
    places = {label: place for place, label in enumerate(staying)}
    labels = [places.get(label, 0) for label in range(len(learner.labels))]
    covered = [label for label in learner.calibration.covered if label in places]
    names, twin = learner.cultivars, copy.copy(learner)
    twin.labels = {names[label]: place for label, place in places.items()}
    twin.frozen = sums.pooled(torch.tensor(labels))
    twin.lessons = [lesson.relabelled(labels) for lesson in lessons]
    twin.calibration = replace(learner.calibration, covered=covered).relabelled(labels)
    return twin


def restaged(lesson: Lesson, stages: Mapping[str, str]) -> Lesson:
    """With these stages of its photos, by digest.

    A lesson does not say which photo had which stage. So a cultivar keeps the stages that it had,
    unless every one of its photos is given one.
    """
    unsure = {label for digest, label in lesson.photos.items() if digest not in stages}
    given = [(label, stages[digest]) for digest, label in lesson.photos.items() if digest in stages]
    stated = set(given)
    kept = [pair for pair in lesson.taught if pair[0] in unsure or pair in stated]
    return replace(lesson, taught=list(dict.fromkeys([*kept, *given])))


def _lesson_without(lesson: Lesson, gone: Collection[str]) -> Lesson:
    photos = {digest: label for digest, label in lesson.photos.items() if digest not in gone}
    labels = set(photos.values())
    return Lesson(
        taught=[(label, stage) for label, stage in lesson.taught if label in labels],
        photos=photos,
        held_out=[digest for digest in lesson.held_out if digest in photos],
        variants={digest: how for digest, how in lesson.variants.items() if digest in photos},
        stands_for={digest: n for digest, n in lesson.stands_for.items() if digest in photos},
    )


def _sums_without(learner: Learner, photos: Sequence[Photo], progress: Progress) -> Experts:
    own_trials: dict[str, str] = {}
    for lesson in filter(lambda lesson: lesson.photos, learner.lessons):
        own_trials |= dict.fromkeys(lesson.photos, own_trial(lesson.photos))
    trials = learner.frozen.trials

    def specimens() -> Iterator[Specimen]:
        nonlocal trials
        for done, one in enumerate(leaf_sums.taught(learner, photos)):
            progress(Step("Taking photos out", done, len(photos)))
            name = leaf_sums.trial_of(one.photo, own_trials[one.photo.digest])
            if name and trials.are_kept:
                features, conditions = learner.frozen.as_in_a_trial(one.rows)
                trials = trials.less(name, features, conditions, learner.labels[one.photo.cultivar])
            yield one

    taken = leaf_sums.sums_of(learner, specimens(), lambda photo: None)
    return replace(learner.frozen.without(taken), trials=trials)
