"""S-Prompts on a ViT (S-iPrompts): Wang, Huang and Hong, NeurIPS 2022."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unic.backbone.vit import Backbone, Output
from unic.benchmark.references import LinearSettings
from unic.benchmark.rivals.prompted import Prompted
from unic.learners.heads import LocalHead, linear
from unic.scoring.scorer import Leaves, Prediction
from unic.training.batches import Batch, TrainingSet
from unic.training.loop import Objective, Run

LENGTH = 10  # tokens
CENTRES, ROUNDS = 5, 50  # of K-means
RULED_OUT = 20.0  # How far another task's cultivars score below the worst of the chosen task's.


@dataclass(frozen=True)
class SPromptsSettings(LinearSettings):
    usual_rates = 0.05, 0.03


def forward(vit: Any, prompts: Tensor, images: Tensor, **options: bool) -> Output:
    """`prompts` is (tokens, width) for each image, or once."""
    each = prompts.to(images.device).expand(len(images), -1, -1)
    return vit(images, each[:, None], **options)


def k_means(points: Tensor, seed: int) -> Tensor:
    """Lloyd's rounds from points drawn by lot. Where there are too few, some centres repeat."""
    drawn = torch.randperm(len(points), generator=torch.Generator().manual_seed(seed))
    centres = points[drawn.repeat(CENTRES)[:CENTRES]]
    for _ in range(ROUNDS):
        members = F.one_hot(torch.cdist(points, centres).argmin(dim=1), CENTRES).T.float()
        counts = members.sum(dim=1, keepdim=True)
        centres = torch.where(counts > 0, members @ points / counts, centres)
    return centres


class TaskObjective(Objective):
    def __init__(self, backbone: Backbone, prompts: Tensor, head: LocalHead) -> None:
        super().__init__(backbone)
        self.prompts, self.head = nn.Parameter(prompts.clone()), head

    def forward(self, batch: Batch) -> Tensor:
        cls = forward(self.vit, self.prompts, batch.images, taps=False).cls
        return self.head(cls, batch.labels) + self.head.rehearse(batch)


class SPrompts(Prompted):
    """Each task has prompts and a classifier of its own, and the nearest centre names the task.

    So `classifier` has a row for each row of `homes`. It steps with Adam, where the paper has SGD.
    """

    Settings = SPromptsSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        self.prompts = torch.zeros(0, LENGTH, backbone.width)
        self.centres = torch.zeros(0, CENTRES, backbone.width)

    def tune(self, data: TrainingSet, run: Run) -> int:
        start, size = self.input_prompts(data, run, LENGTH)
        head = self.started_head(data, run, partial(forward, self.backbone, start, taps=False))
        objective = TaskObjective(self.backbone, start, head).to(data.device)
        self.optimise(objective, head, [(objective.prompts, size)], data, run)

        rows = head.merged_into(self.classifier[:0])[data.labels.unique()]
        centres = k_means(F.normalize(self.training_queries(data)), run.seed)
        self.classifier = torch.cat([self.classifier, rows])
        self.prompts = torch.cat([self.prompts, objective.prompts.detach().cpu()[None]])
        self.centres = torch.cat([self.centres, centres[None]])
        return len(self.prompts) - 1

    def through(self, images: Tensor, groups: Tensor) -> Output:
        return forward(self.backbone, self.prompts[groups], images)

    def predict(self, leaves: Leaves) -> Prediction:
        distances = torch.cdist(F.normalize(self.queries(leaves)), self.centres.flatten(0, 1))
        groups = distances.argmin(dim=1) // CENTRES
        cls, _ = self.tuned_pass(lambda images, which: self.through(images, groups[which]), leaves)
        _, row_labels, row_groups = self.homes.T
        scores = torch.empty(len(cls), len(self.labels))
        for leaf, group in enumerate(groups):
            logits = linear(cls[leaf], self.classifier[row_groups == group])
            scores[leaf] = logits.min() - RULED_OUT
            scores[leaf, row_labels[row_groups == group]] = logits
        return Prediction(scores, F.one_hot(groups, len(self.prompts)).float())

    def state(self) -> dict[str, Tensor]:
        return super().state() | {"prompts": self.prompts, "centres": self.centres}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.prompts, self.centres = state["prompts"], state["centres"]
