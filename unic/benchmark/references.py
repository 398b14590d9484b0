"""Learners that exist only to be compared with."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.learners.base import Classroom, Learner
from unic.learners.heads import LocalHead, linear
from unic.learners.unic import Unic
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

    def local_head(self, own: Tensor) -> LocalHead:
        everyone = torch.arange(len(self.labels))
        return LocalHead(linear, self.classifier, everyone, own[:0], self.gaussians)
