"""Learners that exist only to be compared with, and what the rivals share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.backbone.vit import Backbone
from unic.learners.base import Classroom, Learner
from unic.learners.tuning import TuningLearner, TuningSettings
from unic.learners.unic.learner import Unic
from unic.scoring.scorer import Leaves, Prediction, Traits
from unic.task import Photo, Task


class NearestMean(Learner):
    """The cosine between the frozen final CLS token and each cultivar's mean of it."""

    traits = Traits(reads_pixels=False)

    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        return []

    def predict(self, leaves: Leaves) -> Prediction:
        tokens = self.final_cls(leaves.features.mean(dim=1))
        means = self.final_cls(self.frozen.means)
        return Prediction(F.normalize(tokens) @ F.normalize(means).T)


class Sequential(Unic):
    """One set of prompts and one classifier, tuned on task after task with no protection."""

    def contenders(self, own: Tensor) -> tuple[Tensor, Tensor]:
        return torch.arange(len(self.labels)), own[:0]


class FirstPrompts(Unic):
    """PT* of the Unic paper's figure 4: later tasks keep the first's prompts, and train a head."""

    def trains_prompts(self) -> bool:
        return not len(self.pool.latest)


class OnFrozenTokens(Learner):
    """For a method that keeps sums of its own, of the frozen final CLS token."""

    traits = Traits(reads_pixels=False, keeps_statistics=False)

    def tokens(self, task: Task, room: Classroom) -> tuple[Tensor, Tensor]:
        """One row for each view of each leaf, and the labels."""
        specimens = list(self.encoder.specimens(task.photos, self.encoder.teaching, room.progress))
        return self.rows(specimens, self.final_cls(torch.cat([s.features for s in specimens])))


@dataclass(frozen=True)
class LinearSettings(TuningSettings):
    head: Literal["statistics", "linear"] = "linear"


class UnderALinearHead(TuningLearner):
    Settings = LinearSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        self.classifier = torch.zeros(0, backbone.width + 1)

    def state(self) -> dict[str, Tensor]:
        return super().state() | {"classifier": self.classifier}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.classifier = state["classifier"]
