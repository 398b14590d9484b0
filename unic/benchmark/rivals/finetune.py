"""What one would do without Unic: train all of the network's weights on all of the photos."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from unic.backbone.vit import Backbone, Output
from unic.benchmark.references import LinearSettings, UnderALinearHead
from unic.learners.heads import LocalHead, linear
from unic.scoring.scorer import Leaves, Prediction
from unic.training.batches import Batch, TrainingSet
from unic.training.loop import Objective, Run, train


@dataclass(frozen=True)
class FinetuneSettings(LinearSettings):
    usual_rates = 4e-6, 4e-6


class WholeObjective(Objective):
    def __init__(self, network: Backbone, head: LocalHead) -> None:
        super().__init__(network)
        self.network, self.head = network, head

    def forward(self, batch: Batch) -> Tensor:
        return self.head(self.vit(batch.images, taps=False).cls, batch.labels)


class Finetune(UnderALinearHead):
    """With `head=statistics`, its features are tuned experts beside the frozen ones."""

    Settings = FinetuneSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        self.network = copy.deepcopy(backbone)

    def tune(self, data: TrainingSet, run: Run) -> int:
        network = copy.deepcopy(self.network).requires_grad_()
        head = self.started_head(data, run, partial(network, taps=False), self.classifier)
        objective = WholeObjective(network, head).to(data.device)
        optimizer = torch.optim.AdamW(
            head.parameters(), head.RATE, fused=data.device.type in ("cpu", "cuda")
        )
        optimizer.add_param_group({"params": network.parameters(), "lr": self.settings.rate})
        train(objective, optimizer, data, run)
        self.network = network.requires_grad_(False)
        self.classifier = head.merged_into(self.classifier)
        return 0

    def through(self, images: Tensor, groups: Tensor) -> Output:
        return self.network(images)

    def predict(self, leaves: Leaves) -> Prediction:
        if self.settings.head == "statistics":
            return super().predict(leaves)
        cls, _ = self.tuned_pass(lambda images, _: self.network(images), leaves)
        return Prediction(linear(cls, self.classifier))

    def state(self) -> dict[str, Tensor]:
        return super().state() | self.network.state_dict(prefix="network.")

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        names = self.network.state_dict()
        self.network.load_state_dict({name: state[f"network.{name}"] for name in names})
