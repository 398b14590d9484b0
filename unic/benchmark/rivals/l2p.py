"""L2P: Wang, Zhang, Lee, Zhang, Sun, Ren, Su, Perot, Dy and Pfister, CVPR 2022."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from unic.backbone.vit import Backbone, Output
from unic.benchmark.references import LinearSettings
from unic.benchmark.rivals.prompted import Prompted
from unic.learners.heads import LocalHead, linear
from unic.learners.unic.pool import similarity
from unic.scoring.scorer import Leaves, Prediction
from unic.training.batches import Batch, TrainingSet
from unic.training.loop import Objective, Run

POOL, SELECTED, LENGTH = 10, 5, 5  # M, N and L_p
MATCH_WEIGHT = 0.5  # λ


@dataclass(frozen=True)
class L2PSettings(LinearSettings):
    # A sixteenth of the paper's 0.03. The head reads the prompts' own outputs, so large steps
    # unsettle it.
    usual_rates = 0.001875, 0.001875


def nearest(keys: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
    """The cosines of each query's N closest keys, and their places in the pool."""
    return similarity(queries, keys.to(queries.device)[None, None])[:, 0, 0].topk(SELECTED)


def forward(
    vit: Any, prompts: Tensor, keys: Tensor, images: Tensor, queries: Tensor, **options: bool
) -> Output:
    """`prompts` is (M, L_p, width), and `keys` (M, width)."""
    _, places = nearest(keys, queries.to(images.device))
    tokens = prompts.to(images.device)[places].flatten(1, 2)
    return vit(images, tokens[:, None], reads_prompts=True, **options)


class PoolObjective(Objective):
    """CE + λ·Σ (1 − cos(q, k)) over the selected keys."""

    queries: Tensor

    def __init__(
        self, backbone: Backbone, prompts: Tensor, keys: Tensor, head: LocalHead, queries: Tensor
    ) -> None:
        super().__init__(backbone)
        self.prompts, self.keys = nn.Parameter(prompts.clone()), nn.Parameter(keys.clone())
        self.head = head
        self.register_buffer("queries", queries, persistent=False)

    def forward(self, batch: Batch) -> Tensor:
        queries = self.queries[batch.leaves]
        output = forward(self.vit, self.prompts, self.keys, batch.images, queries, taps=False)
        cosines, _ = nearest(self.keys, queries)
        matching = (1 - cosines).sum(dim=1).mean()
        classifying = self.head(output.cls, batch.labels) + self.head.rehearse(batch)
        return classifying + MATCH_WEIGHT * matching


class L2P(Prompted):
    """One pool of prompts for all tasks, given to the first block. The head reads their outputs.

    Each photo selects by itself, without the paper's optional penalty on much-used prompts.
    """

    Settings = L2PSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        generator = torch.Generator().manual_seed(settings.seed)
        self.keys = torch.rand(POOL, backbone.width, generator=generator) * 2 - 1
        self.prompts = torch.zeros(0)

    def tune(self, data: TrainingSet, run: Run) -> int:
        start, size = self.input_prompts(data, run, POOL * LENGTH)
        prompts = self.prompts if len(self.prompts) else start.unflatten(0, (POOL, LENGTH))
        at_first = partial(forward, self.backbone, prompts, self.keys, taps=False)
        head = self.started_head(data, run, self.querying(at_first), self.classifier)
        queries = self.training_queries(data)
        objective = PoolObjective(self.backbone, prompts, self.keys, head, queries).to(data.device)
        self.optimise(objective, head, [(objective.prompts, size), (objective.keys, 1)], data, run)

        self.prompts, self.keys = objective.prompts.detach().cpu(), objective.keys.detach().cpu()
        self.classifier = head.merged_into(self.classifier)
        return 0

    def through(self, images: Tensor, groups: Tensor) -> Output:
        return self.querying(partial(forward, self.backbone, self.prompts, self.keys))(images)

    def predict(self, leaves: Leaves) -> Prediction:
        prompted = partial(forward, self.backbone, self.prompts, self.keys)
        queries = self.queries(leaves)
        outputs, _ = self.tuned_pass(lambda images, which: prompted(images, queries[which]), leaves)
        return Prediction(linear(outputs, self.classifier))

    def state(self) -> dict[str, Tensor]:
        return super().state() | {"prompts": self.prompts, "keys": self.keys}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.prompts, self.keys = state["prompts"], state["keys"]
