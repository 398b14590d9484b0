"""Unic over any mix of VC and HC tasks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.backbone.devices import exactly
from unic.backbone.vit import Backbone, Output
from unic.learners.heads import LocalHead, linear
from unic.learners.tuning import TuningLearner
from unic.learners.unic.objective import PromptObjective
from unic.learners.unic.pool import Pool, gather, real_tokens, select
from unic.learners.unic.settings import UnicSettings
from unic.scoring.scorer import Leaves, Prediction
from unic.task import Photo
from unic.training.batches import TrainingSet
from unic.training.loop import Run, train


class Unic(TuningLearner):
    """From "Revisiting Continual Ultra-fine-grained Visual Recognition with Pre-trained Models".

    `routing="keys"` with `head="linear"` is the paper's method. The defaults are our hybrid:
    the frozen statistics choose the prompts, and statistics classify. Beyond the paper, a task
    may have one cultivar, or cover parts of several groups. docs/learners.md has the details.
    """

    name = "unic"
    Settings = UnicSettings
    settings: UnicSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        blocks, width = min(settings.prompted_blocks, backbone.depth), backbone.width
        prompts = torch.zeros(0, blocks, settings.prompts, settings.prompt_length, width)
        keys = torch.zeros(0, blocks if settings.deep_keys else 1, settings.prompts, width)
        self.pool = Pool(prompts, prompts, keys, torch.zeros(0, dtype=torch.long), prompts)
        self.classifier = torch.zeros(0, width + 1)

    def reads_frozen(self) -> bool:
        return self.settings.routing == "keys"

    def divide(self, photos: Sequence[Photo]) -> list[list[Photo]]:
        """One part for each known group that the task touches, and one for its new cultivars."""
        if self.settings.routing == "none" or not self.settings.share_prompts:
            return [list(photos)]
        parts: dict[int, list[Photo]] = {}
        for photo in photos:
            parts.setdefault(int(self.group_of[self.labels[photo.cultivar]]), []).append(photo)
        return list(parts.values())

    def tune(self, data: TrainingSet, run: Run) -> int:
        objective, pool = self.objective(data, run)
        settings = self.settings
        groups: list[dict[str, Any]] = [
            {"params": [objective.prompts, objective.keys, objective.bank]},
            {"params": objective.head.parameters(), "lr": settings.head_learning_rate},
        ]
        optimizer = torch.optim.Adam(groups, settings.rate, fused=data.device.type == "cuda")
        train(objective, optimizer, data, run, final_rate=0.01)
        self.pool = objective.result(pool)
        self.classifier = objective.head.merged_into(self.classifier)
        return objective.group

    def objective(self, data: TrainingSet, run: Run) -> tuple[PromptObjective, Pool]:
        """The loss of this part of a task, and the pool with room made for it."""
        generator = torch.Generator().manual_seed(run.seed)

        def extended(tensor: Tensor) -> Tensor:
            new = torch.rand(1, *tensor.shape[1:], generator=generator) * 2 - 1
            return torch.cat([tensor, new])

        own, pool = data.labels.unique(), self.pool
        real_prompts = self.settings.scaling.real_prompts
        if real_prompts and not len(pool.start):
            with exactly():
                images = next(data.epoch(8, run.seed)).images
                start = real_tokens(self.backbone, images, pool.start.shape[1:], generator)
            pool = replace(pool, start=start[None])
        latest, bank, momentum = pool.latest, pool.momentum, None
        group = self._continued_group(own)
        if group is None:
            group = len(latest)
            if real_prompts:
                latest = torch.cat([latest, pool.start / pool.units[..., None]])
            else:
                latest = extended(latest)
            bank = torch.cat([bank, latest[-1:]])
        elif (momentum := self.settings.momentum) is None:
            momentum = math.exp(-0.5 / run.steps(data))
        owners = torch.cat([pool.owners, torch.tensor([group])])
        pool = Pool(latest, bank, extended(pool.keys), owners, pool.start)
        head = self._head(data, run, latest[group].flatten(1, 2) * pool.units)
        objective = PromptObjective(
            self.backbone, self.settings, pool, head, self._queries(data), momentum
        )
        objective.prompts.requires_grad_(self.trains_prompts())
        return objective.to(data.device), pool

    def contenders(self, own: Tensor) -> tuple[Tensor, Tensor]:
        """Whose rows a task of `own` cultivars trains, and the rivals in its softmax."""
        if len(own) == 1:
            return own, self.rivals(own)
        # A first cultivar that came alone has had nothing to learn against.
        lonely = (self.classifier == 0).all(dim=1)[: len(self.gaussians.counts)].nonzero().flatten()
        return own, lonely[~torch.isin(lonely, own) & (self.gaussians.counts[lonely] > 0)]

    def through(self, images: Tensor, groups: Tensor) -> Output:
        prompts = self.pool.momentum[groups].flatten(2, 3) * self.pool.units
        return self.backbone(images, prompts.to(images.device))

    def selection(self, leaves: Leaves) -> Tensor:
        """Each leaf's prompts, as `gather` takes them."""
        pool = self.pool
        if self.settings.routing == "keys":
            queries = self.final_cls(leaves.features.mean(dim=1))
            return select(queries, pool.keys, pool.owners, len(pool.momentum))
        if self.settings.routing == "none":
            return self.all_of(torch.zeros(len(leaves.photos), dtype=torch.long))
        return self.all_of(self.routed(leaves))

    def all_of(self, groups: Tensor) -> Tensor:
        """The selection that gives each leaf all the prompts of its group."""
        count = self.settings.prompts
        return groups[:, None, None] * count + torch.arange(count)

    def trains_prompts(self) -> bool:
        """If not, the next task takes no gradient through the backbone."""
        return self.settings.rate > 0

    def predict(self, leaves: Leaves) -> Prediction:
        pool, count = self.pool, self.settings.prompts
        selected = self.selection(leaves)
        prompts = (gather(pool.momentum, selected) * pool.units).to(self.backbone.device)
        cls, taps = self.tuned_pass(
            lambda images, which: self.backbone(images, prompts[which]), leaves
        )
        routes = F.one_hot(selected.flatten(1) // count, len(pool.momentum)).float().mean(dim=1)
        if self.settings.head == "statistics":
            return Prediction(self.statistics_head(taps, leaves), routes)
        return Prediction(linear(cls, self.classifier), routes)

    def state(self) -> dict[str, Tensor]:
        pool = {f"pool.{name}": tensor.clone() for name, tensor in vars(self.pool).items()}
        return super().state() | pool | {"classifier": self.classifier}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.pool = Pool(**{field.name: state[f"pool.{field.name}"] for field in fields(Pool)})
        self.classifier = state["classifier"]

    def _head(self, data: TrainingSet, run: Run, prompts: Tensor) -> LocalHead:
        self.classifier = F.pad(self.classifier, (0, 0, 0, len(self.labels) - len(self.classifier)))
        own, rivals = self.contenders(data.labels.unique())
        if not self.settings.scaling.fitted_heads:
            return LocalHead(linear, self.classifier, own, rivals, self.gaussians)

        def forward(images: Tensor) -> Output:
            each = prompts.to(images.device).expand(len(images), -1, -1, -1)
            return self.backbone(images, each, taps=False)

        return self.started_head(data, run, forward, self.classifier, own, rivals)

    def _continued_group(self, own: Tensor) -> int | None:
        """The group whose prompts an HC task goes on with; None where new prompts are due."""
        if self.settings.routing == "none":
            return 0 if len(self.pool.latest) else None
        group = int(self.group_of[own[0]])
        return group if group >= 0 and self.settings.share_prompts else None

    def _queries(self, data: TrainingSet) -> Tensor:
        """Each leaf's q. Training crops from a larger size, so a photo's leaves share theirs."""
        if self.settings.routing != "keys":
            return torch.empty(0)
        specimens = self.encoder.specimens(data.photos, self.encoder.identifying)
        means = [self.final_cls(one.features.mean(dim=(0, 1))) for one in specimens]
        return torch.stack(means)[data.owners]
