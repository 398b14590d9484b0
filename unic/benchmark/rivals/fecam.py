"""FeCAM: Goswami, Liu, Twardowski and van de Weijer, NeurIPS 2023."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.backbone.vit import Backbone
from unic.benchmark.references import OnFrozenTokens
from unic.learners.base import Classroom
from unic.scoring.scorer import Leaves, Prediction
from unic.scoring.sums.statistics import Statistics
from unic.task import Photo, Task


class FeCam(OnFrozenTokens):
    """The Mahalanobis distance under each cultivar's own shrunken correlations.

    A ViT's tokens can be negative, so Tukey's transformation is left out.
    """

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        self.empty = Statistics.empty(backbone.width)
        self.sums: dict[int, Statistics] = {}

    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        tokens, labels = self.tokens(task, room)
        for label in labels.unique().tolist():
            own = tokens[labels == label]
            sums = self.sums.get(label, self.empty).add(own, torch.zeros(len(own)).long())
            self.sums = self.sums | {label: sums}
        return []

    def predict(self, leaves: Leaves) -> Prediction:
        tokens = F.normalize(self.final_cls(leaves.features.mean(dim=1)))
        distances = [_distances(tokens, self.sums[label]) for label in range(len(self.labels))]
        return Prediction(-torch.stack(distances, dim=1))

    def state(self) -> dict[str, Tensor]:
        parts = (sums.state(f"sums.{label}") for label, sums in self.sums.items())
        return {name: tensor for part in parts for name, tensor in part.items()}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.sums = {i: self.empty.restored(f"sums.{i}", state) for i in self.labels.values()}


def _distances(tokens: Tensor, sums: Statistics) -> Tensor:
    covariance = sums.scatter / sums.counts
    diagonal = torch.eye(len(covariance)).bool()
    mean_variance = covariance[diagonal].mean() + 1e-8
    mean_covariance = covariance[~diagonal].mean()
    shrunken = covariance + torch.where(diagonal, mean_variance, mean_covariance)
    deviations = shrunken.diagonal().sqrt()
    correlations = shrunken / deviations / deviations[:, None]
    differences = tokens - F.normalize(sums.means)
    return (differences * torch.linalg.solve(correlations, differences.T).T).sum(dim=1)
