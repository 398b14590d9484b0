"""The loss of one Unic task."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from unic.backbone.vit import Backbone
from unic.learners.heads import LocalHead
from unic.learners.unic.pool import Pool, gather, select, similarity
from unic.learners.unic.settings import UnicSettings
from unic.training.batches import Batch
from unic.training.loop import Objective


class PromptObjective(Objective):
    """CE(f(x; P)) + λ·CE(f(x; stopgrad(selected prompts))) + β·L_match.

    `pool` already holds this task's group and, last, its keys. `momentum` is μ on an HC task,
    and None on a VC task, where P is its own momentum prompt.
    """

    earlier_keys: Tensor
    owners: Tensor
    queries: Tensor
    units: Tensor

    def __init__(
        self,
        backbone: Backbone,
        settings: UnicSettings,
        pool: Pool,
        head: LocalHead,
        queries: Tensor,  # (leaves, width): q, computed once
        momentum: float | None,
    ) -> None:
        super().__init__(backbone)
        self.settings, self.head, self.momentum = settings, head, momentum
        self.group = int(pool.owners[-1])
        self.prompts = nn.Parameter(pool.latest[self.group].clone())
        self.keys = nn.Parameter(pool.keys[-1].clone())
        adapts_prompts = settings.adaptation in ("apa", "aja")
        self.bank = nn.Parameter(pool.momentum.clone(), requires_grad=adapts_prompts)
        self.register_buffer("earlier_keys", pool.keys[:-1], persistent=False)
        self.register_buffer("owners", pool.owners, persistent=False)
        self.register_buffer("queries", queries, persistent=False)
        self.register_buffer("units", pool.units, persistent=False)

    def forward(self, batch: Batch) -> Tensor:
        own = self.prompts.flatten(1, 2).expand(len(batch), -1, -1, -1)
        features = self.cls(batch, own)
        loss = self.head(features, batch.labels) + self.head.rehearse(batch)
        weight = self.settings.vc_weight if self.momentum is None else self.settings.hc_weight
        if self.settings.routing == "none" and self.momentum is None:
            return loss  # Unic-H begins with plain prompt tuning.
        if self.settings.adaptation != "none":
            loss = loss + weight * self.adaptation_loss(batch, features)
        if self.settings.routing == "keys":
            loss = loss + self.settings.match_weight * self.matching_loss(batch)
        return loss

    def cls(self, batch: Batch, prompts: Tensor) -> Tensor:
        return self.vit(batch.images, prompts * self.units, taps=False).cls

    def matching_loss(self, batch: Batch) -> Tensor:
        return (1 - similarity(self.queries[batch.leaves], self.keys[None])).mean()

    def adaptation_loss(self, batch: Batch, features: Tensor) -> Tensor:
        """The loss under inference's prompts: ACA trains f on it, APA the prompts, AJA both."""
        kind = self.settings.adaptation
        others_compete = self.settings.routing == "keys" and len(self.bank) > 1
        with torch.set_grad_enabled(kind != "aca"):
            if others_compete or self.momentum is not None:
                features = self.cls(batch, self._selected(batch))
        features = features.detach() if kind == "aca" else features
        return self.head(features, batch.labels, learn=kind != "apa")

    @torch.no_grad()
    def after_step(self) -> None:
        """P_mt ← μ·P_mt + (1 − μ)·P"""
        self.bank[self.group].lerp_(self.prompts, 1 - (self.momentum or 0))

    def result(self, pool: Pool) -> Pool:
        latest = pool.latest.clone()
        latest[self.group] = self.prompts.detach().cpu()
        keys = torch.cat([pool.keys[:-1], self.keys.detach().cpu()[None]])
        return replace(pool, latest=latest, momentum=self.bank.detach().cpu(), keys=keys)

    def _selected(self, batch: Batch) -> Tensor:
        bank: Tensor = self.bank
        if self.momentum is None:  # A VC task's group is the newest.
            bank = torch.cat([bank[:-1], self.prompts[None]])
        if self.settings.routing != "keys":
            return bank[self.group].flatten(1, 2).expand(len(batch), -1, -1, -1)
        keys = torch.cat([self.earlier_keys, self.keys[None]])
        return gather(bank, select(self.queries[batch.leaves], keys, self.owners, len(bank)))
