"""The losses of one FACET task: equations 6 and 7 of the paper, then classifier alignment."""

import copy
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unic.backbone.devices import send
from unic.backbone.vit import Backbone
from unic.learners.facet.contexts import probe
from unic.learners.facet.settings import FacetSettings
from unic.learners.heads import LocalHead, cosine
from unic.progress import Progress, Step
from unic.scoring.sums.statistics import Statistics
from unic.training.batches import Batch
from unic.training.loop import Objective

ALIGNMENT_DRAWS = 256  # Features drawn for each cultivar in an epoch, and in one batch.


class AdapterObjective(Objective):
    """L_cls, on the final head and on each block's auxiliary classifier, + λ_con·L_con."""

    def __init__(
        self,
        backbone: Backbone,
        settings: FacetSettings,
        adapters: nn.ModuleList,
        head: LocalHead,
        context: int,
        contexts: int,
    ) -> None:
        super().__init__(backbone)
        self.vit = partial(self.vit, unadapted=backbone.depth - len(adapters))
        self.snapshot = list(copy.deepcopy(adapters).requires_grad_(False))  # A list is not saved.
        self.settings, self.adapters, self.head = settings, adapters, head
        self.context, self.contexts = context, contexts
        trained = settings.routing == "entropy" and not settings.scaling.fitted_heads
        shape = (len(adapters), len(head.trained) if trained else 0, backbone.width)
        self.auxiliary = nn.Parameter(torch.zeros(shape))

    def forward(self, batch: Batch) -> Tensor:
        generator, device = batch.generator(), batch.images.device
        context = self.settings.context_noise * torch.randn(1, self.contexts, generator=generator)
        context[0, self.context] += 1
        if not self.settings.scaling.unused_noise:
            context[0, self.context + 1 :] = 0
        context = send(context, device)
        probes = []

        def adapt(block: int, tokens: Tensor) -> Tensor:
            probes.append(probe(tokens))
            return self.adapters[block](tokens, context)

        features = self.vit(batch.images, adapter=adapt, taps=False).cls
        loss = self.head(features, batch.labels) + self.head.rehearse(batch)
        if self.auxiliary.numel():
            logits = torch.stack(probes) @ self.auxiliary.mT  # (blocks, n, cultivars)
            targets = self.head.position[batch.labels].repeat(len(probes))
            loss = loss + F.cross_entropy(logits.flatten(0, 1), targets)
        if self.context and self.settings.consistency:
            earlier = send(torch.randint(self.context, (1,), generator=generator), device)
            loss = loss + self.settings.consistency * self.consistency_loss(batch, earlier)
        return loss

    def consistency_loss(self, batch: Batch, earlier: Tensor) -> Tensor:
        """How far the CLS token has drifted from the snapshot's, under an earlier context."""

        def cls(adapter: Callable[[int], nn.Module]) -> Tensor:
            return self.vit(
                batch.images, adapter=lambda i, x: adapter(i)(x, earlier), taps=False
            ).cls

        with torch.no_grad():
            reference = cls(self.snapshot.__getitem__)
        squares = (cls(self.adapters.__getitem__) - reference).square()
        if self.settings.scaling.summed_consistency:
            return squares.sum(dim=1).mean()
        return squares.mean()


@torch.enable_grad()
def align(
    rows: Tensor, gaussians: Statistics, epochs: int, seed: int, progress: Progress
) -> Tensor:
    """Retrain the whole head on features drawn from every cultivar's Gaussian."""
    generator = torch.Generator().manual_seed(seed)
    rows = rows.clone().requires_grad_()
    optimizer = torch.optim.SGD([rows], lr=0.005, momentum=0.9, weight_decay=5e-4)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, max(1, epochs))
    for epoch in range(epochs):
        shuffled = torch.randperm(len(rows) * ALIGNMENT_DRAWS, generator=generator) % len(rows)
        for labels in shuffled.split(ALIGNMENT_DRAWS):
            progress(Step("Balancing cultivars", epoch, epochs))
            optimizer.zero_grad()
            F.cross_entropy(cosine(gaussians.sample(labels, generator), rows), labels).backward()
            optimizer.step()
        schedule.step()
    return rows.detach()
