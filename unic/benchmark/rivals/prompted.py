"""What the rivals that train prompts share."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from unic.backbone.devices import exactly
from unic.backbone.vit import Output
from unic.benchmark.references import UnderALinearHead
from unic.learners.heads import StandardisedHead
from unic.learners.unic.pool import real_tokens
from unic.scoring.scorer import Leaves
from unic.training.batches import TrainingSet
from unic.training.loop import Objective, Run, train

Rates = Sequence[tuple[nn.Parameter, float]]
"""Parameters, each with its share of the learning rate."""


class Prompted(UnderALinearHead):
    """Chooses its prompts by a query, which is the frozen backbone's final CLS token.

    As in our Unic, a photo's query is computed once, and not for each random crop.
    """

    def reads_frozen(self) -> bool:
        return True

    def queries(self, leaves: Leaves) -> Tensor:
        return self.final_cls(leaves.features.mean(dim=1))

    def training_queries(self, data: TrainingSet) -> Tensor:
        """One for each leaf of `data`."""
        specimens = self.encoder.specimens(data.photos, self.encoder.identifying)
        return torch.cat([self.final_cls(one.features.mean(dim=1)) for one in specimens])

    def querying(self, forward: Callable[[Tensor, Tensor], Output]) -> Callable[[Tensor], Output]:
        """`forward(images, queries)`, for images that have no cached query."""
        return lambda images: forward(images, self.backbone(images, taps=False).cls)

    @torch.no_grad()
    @exactly()
    def patches(self, data: TrainingSet, run: Run, blocks: int, count: int) -> Tensor:
        """Patches of the task's leaves as they enter the first blocks: (blocks, count, width)."""
        generator = torch.Generator().manual_seed(run.seed)
        shape = torch.Size([blocks, count, 1, self.backbone.width])
        images = next(data.epoch(8, run.seed)).images
        return real_tokens(self.backbone, images, shape, generator)[:, :, 0]

    def input_prompts(self, data: TrainingSet, run: Run, count: int) -> tuple[Tensor, float]:
        """New tokens for the first block, (count, width), and the size to step them in."""
        if self.settings.scaling.real_prompts:
            tokens = self.patches(data, run, 1, count)[0]
            return tokens, float(tokens.square().mean().sqrt())
        generator = torch.Generator().manual_seed(run.seed)
        return torch.rand(count, self.backbone.width, generator=generator) * 2 - 1, 1.0

    def optimise(
        self,
        objective: Objective,
        head: StandardisedHead,
        rates: Rates,
        data: TrainingSet,
        run: Run,
    ) -> None:
        """With Adam, under the loop's cosine schedule."""
        optimizer = torch.optim.Adam(head.parameters(), head.RATE)
        for parameter, share in rates:
            optimizer.add_param_group({"params": [parameter], "lr": share * self.settings.rate})
        train(objective, optimizer, data, run)
