"""RanPAC: McDonnell, Gong, Parvaneh, Abbasnejad and van den Hengel, NeurIPS 2023."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.backbone.vit import Backbone
from unic.benchmark.references import OnFrozenTokens
from unic.learners.base import Classroom
from unic.learners.heads import linear
from unic.scoring.scorer import Leaves, Prediction
from unic.scoring.sums.statistics import Statistics
from unic.settings import Settings, between
from unic.task import Photo, Task

RIDGES = (0.001, 0.01, 0.1, 1, 10)  # of the features' mean variance


@dataclass(frozen=True)
class RanPacSettings(Settings):
    projections: int = between(1, 20_000, default=2000)  # The paper has 10,000.
    seed: int = between(0, 2**20, default=0)


class RanPac(OnFrozenTokens):
    """Ridge regression on a fixed random layer, without the paper's tuning on the first task."""

    Settings = RanPacSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        generator = torch.Generator().manual_seed(settings.seed)
        self.projection = torch.randn(backbone.width, settings.projections, generator=generator)
        self.sums, self.classifier = Statistics.empty(settings.projections), torch.zeros(0)

    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        tokens, labels = self.tokens(task, room)
        features = F.relu(tokens @ self.projection)
        # As in the paper, a fifth of the task chooses the ridge.
        leaf_of_row = torch.arange(len(labels)) // len(self.encoder.teaching)
        tested = leaf_of_row % 5 == 4
        rest = self.sums.add(features[~tested], labels[~tested])
        self.sums = self.sums.add(features, labels)
        variance = float(self.sums.overall[1].square().mean())

        def error(ridge: float) -> float:
            given = linear(features[tested], rest.regression(ridge * variance))
            wanted = labels[tested, None] == torch.arange(given.shape[1])
            return float((given - wanted.float()).square().sum())

        self.classifier = self.sums.regression(min(RIDGES, key=error) * variance)
        return []

    def predict(self, leaves: Leaves) -> Prediction:
        tokens = self.final_cls(leaves.features.mean(dim=1))
        return Prediction(linear(F.relu(tokens @ self.projection), self.classifier))

    def state(self) -> dict[str, Tensor]:
        return self.sums.state("sums") | {"classifier": self.classifier}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.sums, self.classifier = self.sums.restored("sums", state), state["classifier"]
