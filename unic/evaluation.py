"""Honest scores for photos that a model has learned: each is judged without its own plant."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch

from unic import splits
from unic.calibration import calibrate
from unic.encoder import batched
from unic.progress import Progress, Step, quiet
from unic.scoring import Scored, predict
from unic.statistics import Removal
from unic.task import Photo

if TYPE_CHECKING:
    from unic.learners.base import Learner

SAMPLE = 500
"""Calibration uses about this many photos, so that its cost does not grow with a collection."""


@dataclass(frozen=True)
class Case:
    """`photos` to score as if `without`, learned photos of one cultivar, had never been seen."""

    photos: Sequence[Photo]
    without: Sequence[Photo]
    whole_plant: bool = True


@dataclass(frozen=True)
class Result:
    photo: Photo
    scores: np.ndarray  # (cultivars,): the mean over the photo's leaves
    whole_plant: bool  # False if leaves of its plant may have been learned, which flatters.


def learned(learner: "Learner") -> set[str]:
    return {digest for lesson in learner.lessons for digest in lesson.photos}


def removable(learner: "Learner") -> set[str]:
    """The digests of the photos that can be taken out of this model exactly."""
    return {digest for lesson in learner.lessons for digest in lesson.held_out}


def score_apart(learner: "Learner", cases: Iterable[Case]) -> Iterator[tuple[Case, list[Scored]]]:
    """The cases that can be scored, with their scores.

    A case is passed over if its photos took part in gradient steps, or are all that the model
    knows of their cultivar.
    """
    encoder, free = learner.encoder, removable(learner)
    possible = (case for case in cases if all(photo.digest in free for photo in case.without))
    for chunk in batched(possible, 16):
        ready, removals = [], []
        for case in chunk:
            label = learner.labels[case.without[0].cultivar]
            own = encoder.specimens(case.without, encoder.teaching)
            rows = torch.cat([specimen.features.flatten(0, 1) for specimen in own])
            if len(rows) < learner.frozen.counts[label]:
                read = encoder.read(case.photos, encoder.identifying, pixels=learner.needs_pixels)
                specimens = [specimen for batch in read for specimen in batch]
                queries = torch.cat([specimen.features.mean(dim=1) for specimen in specimens])
                ready.append((case, specimens))
                removals.append(Removal(label, rows, queries))
        frozen_scores = learner.frozen.scores_without(removals) if removals else []
        for (case, specimens), scores in zip(ready, frozen_scores, strict=True):
            yield case, predict(learner, specimens, scores)


def held_out(
    learner: "Learner",
    photos: Sequence[Photo],
    progress: Progress = quiet,
    limit: int | None = None,
) -> Iterator[Result]:
    """Results for as many of `photos` as can be held out, or for a fixed sample near `limit`."""
    seen, free = learned(learner), removable(learner)
    groups = splits.by_cultivar(photo for photo in photos if photo.digest in seen)
    total = sum(photo.digest in free for group in groups.values() for photo in group)
    if limit is None or total <= limit:
        limit = quota = total
    else:
        quota = max(limit // len(groups), 5)

    def cases() -> Iterator[Case]:
        taken = 0
        for group in sorted(groups.values(), key=lambda some: min(p.digest for p in some)):
            if taken >= limit or not any(photo.digest in free for photo in group):
                continue
            progress(Step("Testing itself", taken, limit))
            enough = taken + quota
            for unit in sorted(units_of(learner, group), key=lambda unit: unit.lot):
                if taken < enough and all(photo.digest in free for photo in unit.photos):
                    progress(Step("Testing itself", taken, limit))
                    taken += len(unit.photos)
                    yield Case(unit.photos, unit.photos, unit.whole_plant)

    for case, scored in score_apart(learner, cases()):
        for one in scored:
            yield Result(one.photo, one.scores.mean(axis=0), case.whole_plant)


def units_of(learner: "Learner", photos: Sequence[Photo]) -> list[splits.Unit]:
    """One cultivar's photos in the groups that no split may part."""
    specimens = learner.encoder.specimens(photos, learner.encoder.teaching)
    return splits.units(photos, splits.signatures(specimens, learner.frozen.spread))


def recalibrate(learner: "Learner", photos: Sequence[Photo], progress: Progress) -> list[Result]:
    """Calibrate on a sample of `photos`, and return its results.

    A fit on some of the cultivars replaces an earlier one only if it covers as many.
    """
    results = list(held_out(learner, photos, progress, SAMPLE))
    covered = len({photo.cultivar for photo in photos} & set(learner.labels))
    earlier = learner.calibration
    if results and (not earlier or covered >= earlier.cultivars):
        scores = np.stack([result.scores for result in results])
        labels = np.array([learner.labels[result.photo.cultivar] for result in results])
        learner.calibration = calibrate(scores, labels, covered) or earlier
    return results
