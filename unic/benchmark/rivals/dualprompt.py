"""DualPrompt: Wang, Zhang, Ebrahimi, Sun, Zhang, Lee, Ren, Su, Perot, Dy and Pfister, ECCV 2022."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unic.backbone.devices import exactly
from unic.backbone.vit import Backbone, Output
from unic.benchmark.references import LinearSettings
from unic.benchmark.rivals.prompted import Prompted
from unic.learners.heads import LocalHead, linear
from unic.scoring.scorer import Leaves, Prediction
from unic.training.batches import Batch, TrainingSet
from unic.training.loop import Objective, Run

GENERAL_BLOCKS, GENERAL_LENGTH = 2, 5  # one prefix for all tasks
BLOCKS, EXPERT_LENGTH = 5, 20  # then one for each task


@dataclass(frozen=True)
class DualPromptSettings(LinearSettings):
    usual_rates = 0.03, 0.005


def forward(vit: Any, general: Tensor, experts: Tensor, images: Tensor, **options: bool) -> Output:
    """`general` is (blocks, 2, tokens, width). `experts` has that for each image, or once."""
    each = [*general[:, None], *experts.transpose(0, 1)]
    prefixes = {
        i: one.to(images.device).expand(len(images), -1, -1, -1) for i, one in enumerate(each)
    }
    return vit(images, prefixes=prefixes, **options)


class PrefixObjective(Objective):
    def __init__(
        self, backbone: Backbone, general: Tensor, expert: Tensor, head: LocalHead
    ) -> None:
        super().__init__(backbone)
        self.general, self.expert = nn.Parameter(general.clone()), nn.Parameter(expert.clone())
        self.head = head

    def forward(self, batch: Batch) -> Tensor:
        cls = forward(self.vit, self.general, self.expert, batch.images, taps=False).cls
        return self.head(cls, batch.labels) + self.head.rehearse(batch)


class DualPrompt(Prompted):
    """Prefixes start as real patches' keys and values, and a key is where its loss is least."""

    Settings = DualPromptSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        self.general = self.experts = self.keys = torch.zeros(0)

    def tune(self, data: TrainingSet, run: Run) -> int:
        start = self._real_prefixes(data, run)
        expert = start[None, GENERAL_BLOCKS:]
        general = self.general if len(self.keys) else start[:GENERAL_BLOCKS, :, :GENERAL_LENGTH]
        at_first = partial(forward, self.backbone, general, expert, taps=False)
        head = self.started_head(data, run, at_first, self.classifier)
        objective = PrefixObjective(self.backbone, general, expert, head).to(data.device)
        self.optimise(objective, head, [(objective.general, 1), (objective.expert, 1)], data, run)

        self.general = objective.general.detach().cpu()
        self.classifier = head.merged_into(self.classifier)
        self.experts = torch.cat([self.experts, objective.expert.detach().cpu()])
        key = F.normalize(self.training_queries(data)).mean(dim=0)
        self.keys = torch.cat([self.keys, key[None]])
        return len(self.keys) - 1

    def through(self, images: Tensor, groups: Tensor) -> Output:
        return forward(self.backbone, self.general, self.experts[groups], images)

    def predict(self, leaves: Leaves) -> Prediction:
        groups = (self.queries(leaves) @ F.normalize(self.keys).T).argmax(dim=1)
        cls, _ = self.tuned_pass(lambda images, which: self.through(images, groups[which]), leaves)
        return Prediction(linear(cls, self.classifier), F.one_hot(groups, len(self.keys)).float())

    def state(self) -> dict[str, Tensor]:
        return super().state() | {
            "general": self.general,
            "experts": self.experts,
            "keys": self.keys,
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.general, self.experts, self.keys = state["general"], state["experts"], state["keys"]

    @torch.no_grad()
    @exactly()
    def _real_prefixes(self, data: TrainingSet, run: Run) -> Tensor:
        """(blocks, 2, tokens, width)."""
        blocks = self.backbone.vit.blocks[:BLOCKS]
        tokens = self.patches(data, run, len(blocks), EXPERT_LENGTH)
        projected = [
            block.attn.qkv(block.norm1(own.to(data.device)))
            for block, own in zip(blocks, tokens, strict=True)
        ]
        return torch.stack(projected).unflatten(2, (3, -1)).transpose(1, 2)[:, 1:].cpu()
