"""CODA-Prompt: Smith, Karlinsky, Gutta, Cascante-Bonilla, Kim, Arbelle and others, CVPR 2023."""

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
from unic.settings import between
from unic.training.batches import Batch, TrainingSet
from unic.training.loop import Objective, Run

BLOCKS, LENGTH = 5, 8  # Half of the length is keys, and half values.
ORTHOGONALITY = 0.1  # λ
ROWS = [1, 1, LENGTH]  # A component's rows: its attention vector A, its key K and its prompt P.


@dataclass(frozen=True)
class CodaSettings(LinearSettings):
    components: int = between(1, 1000, default=10)  # of each task

    usual_rates = 0.01, 0.001


def forward(
    vit: Any, components: Tensor, images: Tensor, queries: Tensor, **options: bool
) -> Output:
    """Each block's prefix is Σ cos(q ⊙ A, K)·P. `components` is (blocks, count, rows, width)."""
    attention, keys, prompts = components.to(images.device).split(ROWS, dim=2)
    attended = queries.to(images.device) * attention  # (blocks, count, n, width)
    weights = F.cosine_similarity(attended, keys, dim=3)
    prefixes = torch.einsum("bcn,bclw->bnlw", weights, prompts).unflatten(2, (2, -1))
    return vit(images, prefixes=dict(enumerate(prefixes)), **options)


def overlap(components: Tensor) -> Tensor:
    """The mean square of B·Bᵀ − I, summed over the blocks and over B = A, K and P."""
    identity = torch.eye(components.shape[1], device=components.device)
    bases = [part.flatten(2) for part in components.split(ROWS, dim=2)]
    errors = torch.stack([basis @ basis.mT - identity for basis in bases])
    return errors.square().mean(dim=(2, 3)).sum()


class ComponentObjective(Objective):
    earlier: Tensor
    queries: Tensor

    def __init__(
        self, backbone: Backbone, earlier: Tensor, new: Tensor, head: LocalHead, queries: Tensor
    ) -> None:
        super().__init__(backbone)
        self.new, self.head = nn.Parameter(new.clone()), head
        self.register_buffer("earlier", earlier, persistent=False)
        self.register_buffer("queries", queries, persistent=False)

    def forward(self, batch: Batch) -> Tensor:
        components = torch.cat([self.earlier, self.new], dim=1)
        queries = self.queries[batch.leaves]
        cls = forward(self.vit, components, batch.images, queries, taps=False).cls
        classifying = self.head(cls, batch.labels) + self.head.rehearse(batch)
        return classifying + ORTHOGONALITY * overlap(components)


class CodaPrompt(Prompted):
    """A leaf's prefixes are a weighted sum of components. Each task adds some, and fixes the rest.

    The paper's penalty is a norm, and ours its mean square.
    """

    Settings = CodaSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        self.components = torch.zeros(min(BLOCKS, backbone.depth), 0, sum(ROWS), backbone.width)

    def tune(self, data: TrainingSet, run: Run) -> int:
        earlier, new = self.components, self._orthogonal(run.seed)
        at_first = partial(forward, self.backbone, torch.cat([earlier, new], dim=1), taps=False)
        head = self.started_head(data, run, self.querying(at_first), self.classifier)
        queries = self.training_queries(data)
        objective = ComponentObjective(self.backbone, earlier, new, head, queries).to(data.device)
        self.optimise(objective, head, [(objective.new, 1)], data, run)

        self.components = torch.cat([earlier, objective.new.detach().cpu()], dim=1)
        self.classifier = head.merged_into(self.classifier)
        return 0

    def through(self, images: Tensor, groups: Tensor) -> Output:
        return self.querying(partial(forward, self.backbone, self.components))(images)

    def predict(self, leaves: Leaves) -> Prediction:
        prompted, queries = partial(forward, self.backbone, self.components), self.queries(leaves)
        cls, _ = self.tuned_pass(lambda images, which: prompted(images, queries[which]), leaves)
        return Prediction(linear(cls, self.classifier))

    def state(self) -> dict[str, Tensor]:
        return super().state() | {"components": self.components}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.components = state["components"]

    def _orthogonal(self, seed: int) -> Tensor:
        """A task's components, whose A, K and P each start orthonormal among themselves."""
        generator = torch.Generator().manual_seed(seed)

        def basis(rows: int) -> Tensor:
            empty = torch.empty(self.settings.components, rows, self.backbone.width)
            return nn.init.orthogonal_(empty, generator=generator)

        blocks = range(len(self.components))
        return torch.stack([torch.cat([basis(rows) for rows in ROWS], dim=1) for _ in blocks])
