"""Instant: a closed-form classifier on frozen features."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Self

import torch

from unic.errors import UnicError
from unic.evaluation.holdout import learned
from unic.learners.base import Classroom, Learner
from unic.scoring.scorer import Leaves, Prediction, Traits
from unic.settings import InstantSettings
from unic.task import Photo, Task


class Instant(Learner):
    """Not from a paper. Its whole state is the frozen statistics, which only add up sums.

    So it cannot forget, any order of tasks gives the same model, and any plant can be taken
    out again for testing. `unic.scoring.sums.experts` has the arithmetic.
    """

    name = "instant"
    Settings = InstantSettings
    traits = Traits(reads_pixels=False, only_sums=True)

    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        return task.photos

    def predict(self, leaves: Leaves) -> Prediction:
        return Prediction(leaves.scores)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Cultivars that are given the same name become one."""
        kept = dict.fromkeys(names[name] for name in self.labels)
        if len(kept) == len(self.labels):
            return super().renamed(names)
        twin = copy.copy(self)
        twin.labels = {name: label for label, name in enumerate(kept)}
        labels = [twin.labels[names[name]] for name in self.labels]
        twin.frozen = self.frozen.pooled(torch.tensor(labels))
        twin.lessons = [lesson.relabelled(labels) for lesson in self.lessons]
        twin.calibration = self.calibration.relabelled(labels)
        return twin

    def merge(self, other: Learner) -> None:
        """Become the model that both learners' photos together would have given."""
        self.check_mergeable(other)
        new = [name for name in other.labels if name not in self.labels]
        self.labels = self.labels | {name: i for i, name in enumerate(new, len(self.labels))}
        ours = [self.labels[name] for name in other.labels]
        self.frozen = self.frozen.merge(other.frozen, torch.tensor(ours))
        self.lessons = self.lessons + [lesson.relabelled(ours) for lesson in other.lessons]
        self.calibration = self.calibration.joined(other.calibration.relabelled(ours))

    def check_mergeable(self, other: Learner) -> None:
        if not isinstance(other, Instant):
            raise UnicError("The models cannot merge: only instant models can.")
        ours, theirs = (asdict(one.settings) | {"backbone": None} for one in (self, other))
        differing = [f"{k} ({ours[k]} and {theirs[k]})" for k in ours if ours[k] != theirs[k]]
        if differing := differing or self.encoder.pipeline.differences(other.encoder.pipeline):
            raise UnicError(f"The models cannot merge: they differ in {', '.join(differing)}.")
        if shared := learned(self).keys() & learned(other).keys():
            raise UnicError(
                f"The models cannot merge: both have learned the same task ({len(shared)} photos), "
                "which would count twice."
            )
