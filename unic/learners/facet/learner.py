"""FACET over any mix of VC and HC tasks."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unic.backbone.vit import Backbone, Output
from unic.errors import UnicError
from unic.learners.base import Classroom
from unic.learners.facet.adapter import ConditionedAdapter
from unic.learners.facet.contexts import Auxiliaries, probe
from unic.learners.facet.objective import AdapterObjective, align
from unic.learners.facet.settings import FacetSettings
from unic.learners.heads import LocalHead, cosine
from unic.learners.tuning import TuningLearner
from unic.progress import Step
from unic.scoring.scorer import Leaves, Prediction
from unic.task import Photo, Task
from unic.training.batches import TrainingSet
from unic.training.loop import Run, train


class Facet(TuningLearner):
    """From the FACET paper: class-incremental learning with one task-conditioned adapter.

    `routing="entropy"` with `head="linear"` is the paper's method. The defaults are our hybrid:
    the frozen statistics choose the context, and statistics classify. We depart in starting W_V
    and W_up at random, pooling the Gaussians' covariance and clipping gradients. Beyond the
    paper, a task may bring known cultivars, or only one. docs/methods.md has the details.
    """

    name = "facet"
    title = "FACET"
    summary = "Also tunes one adapter that all tasks share. The slowest; best with a GPU."
    Settings = FacetSettings
    settings: FacetSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        generator = torch.Generator().manual_seed(settings.seed)
        self.adapters = nn.ModuleList(
            ConditionedAdapter(backbone.width, settings, generator) for _ in range(backbone.depth)
        ).to(backbone.device)
        rows = torch.zeros(backbone.depth, 0, backbone.width)
        self.auxiliaries = Auxiliaries(rows, rows, torch.zeros(0, dtype=torch.long))
        self.classifier = torch.zeros(0, backbone.width)

    def reads_frozen(self) -> bool:
        return self.settings.ensemble

    @classmethod
    def extra_passes(cls, settings: Any) -> float:
        return 1.4 * super().extra_passes(settings)

    @property
    def contexts(self) -> int:
        return int(self.homes[:, 2].max()) + 1 if len(self.homes) else 0

    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        held_out = super().fit(task, room)
        if self.settings.head == "linear" and self.contexts > 1:
            epochs, seed = self.settings.alignment_epochs, self.settings.seed + self.contexts
            self.classifier = align(self.classifier, self.gaussians, epochs, seed, room.progress)
        return held_out

    def tune(self, data: TrainingSet, run: Run) -> int:
        objective = self.objective(data, run)
        optimizer = torch.optim.SGD(
            objective.parameters(),
            lr=self.settings.learning_rate,
            momentum=0.9,
            weight_decay=5e-4,
            fused=data.device.type == "cuda",
        )
        # Fused SGD leaves these uninitialised if loss scaling skips its first step.
        for parameter in objective.parameters():
            optimizer.state[parameter]["momentum_buffer"] = torch.zeros_like(parameter)
        train(objective, optimizer, data, run, clip=1.0)
        self.adapters = objective.adapters
        self.classifier = objective.head.merged_into(self.classifier)
        if self.settings.routing == "entropy":
            means = self._mean_probes(data, run, objective.context)
            rows = objective.auxiliary.detach().cpu()
            self.auxiliaries = self.auxiliaries.extended(rows, means, objective.context)
        return objective.context

    def objective(self, data: TrainingSet, run: Run) -> AdapterObjective:
        """The loss of a task under a new context, on a copy of the adapters."""
        generator = torch.Generator().manual_seed(run.seed)
        context, step, width = self.contexts, self.settings.contexts, self.backbone.width
        adapters: Any = copy.deepcopy(self.adapters)
        for adapter in adapters if context % step == 0 else []:
            adapter.grow(step, generator)
        new = torch.rand(len(self.labels) - len(self.classifier), width, generator=generator)
        self.classifier = torch.cat([self.classifier, (new * 2 - 1) / width**0.5])
        own = data.labels.unique()
        head = LocalHead(cosine, self.classifier, own, self.rivals(own), self.gaussians)
        table = (context // step + 1) * step
        objective = AdapterObjective(self.backbone, self.settings, adapters, head, context, table)
        return objective.to(data.device)

    def through(self, images: Tensor, groups: Tensor) -> Output:
        groups = groups.to(images.device)
        return self.backbone(images, adapter=lambda block, x: self.adapters[block](x, groups))

    def predict(self, leaves: Leaves) -> Prediction:
        given = self._given_contexts(leaves)
        routes = torch.zeros(len(leaves.photos), self.contexts)

        def features(images: Tensor, which: slice) -> Tensor:
            def adapt(block: int, tokens: Tensor) -> Tensor:
                if given is None:
                    chosen = self.auxiliaries.choose(block, probe(tokens).cpu())
                else:
                    chosen = given[which]
                routes[which] += F.one_hot(chosen, routes.shape[1])
                return self.adapters[block](tokens, chosen.to(tokens.device))

            return self.backbone(images, adapter=adapt).features

        tuned = self.encoder.apply(features, leaves.pixels, self.encoder.identifying)
        return Prediction(self._classify(tuned, leaves), F.normalize(routes, p=1))

    def state(self) -> dict[str, Tensor]:
        auxiliaries = {
            f"auxiliaries.{field.name}": getattr(self.auxiliaries, field.name).clone()
            for field in fields(Auxiliaries)
        }
        adapters = self.adapters.state_dict(prefix="adapters.")
        return super().state() | auxiliaries | adapters | {"classifier": self.classifier}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.auxiliaries = Auxiliaries(
            *(state[f"auxiliaries.{f.name}"] for f in fields(Auxiliaries))
        )
        self.classifier = state["classifier"]
        adapters: Any = self.adapters
        for adapter in adapters:
            adapter.grow(len(state["adapters.0.s"]), torch.Generator())
        adapters.load_state_dict({key: state[f"adapters.{key}"] for key in adapters.state_dict()})

    def _classify(self, features: Tensor, leaves: Leaves) -> Tensor:
        if self.settings.head == "statistics":
            if self.settings.ensemble:
                return self.statistics_head(features, leaves)
            match = self.tuned.match(features.mean(dim=1))
            return match.cosines * match.familiarity
        passes = [features, leaves.features] if self.settings.ensemble else [features]
        cls = self.final_cls(torch.stack(passes).mean(dim=2))
        logits = cosine(cls, self.classifier)
        if len(passes) == 1:
            return logits[0]
        # The log of the mean probability, moved to the logits' level: that tells unknown leaves.
        return logits.log_softmax(-1).logsumexp(0) + logits.logsumexp(-1, keepdim=True).mean(0)

    def _given_contexts(self, leaves: Leaves) -> Tensor | None:
        """Each leaf's context for all blocks, or None where each block predicts its own."""
        if self.settings.routing == "statistics":
            return self.routed(leaves)
        if self.settings.routing == "entropy":
            return None
        if not all(photo.cultivar in self.labels for photo in leaves.photos):
            raise UnicError("routing=oracle reads the true label, so it serves benchmarks only.")
        return torch.tensor([self.home_of(photo) for photo in leaves.photos])

    @torch.no_grad()
    def _mean_probes(self, data: TrainingSet, run: Run, context: int) -> Tensor:
        """What each block sees of each of the task's cultivars: (blocks, cultivars, width)."""
        own, counts = data.labels.unique(return_counts=True)
        sums = torch.zeros(self.backbone.depth, len(own), self.backbone.width)
        contexts = torch.tensor([context], device=data.device)

        def probes(images: Tensor, which: slice) -> Tensor:
            seen = []

            def adapt(block: int, tokens: Tensor) -> Tensor:
                seen.append(probe(tokens))
                return self.adapters[block](tokens, contexts)

            self.backbone(images[which], adapter=adapt, taps=False)
            return torch.stack(seen, dim=1)

        for done, batch in enumerate(data.epoch(run.batch_size, run.seed)):
            run.progress(Step("Summing up", done * run.batch_size, len(data)))
            found = self.encoder.in_parts(partial(probes, batch.images), len(batch))
            sums.index_add_(1, torch.searchsorted(own, batch.labels.cpu()), found.transpose(0, 1))
        return sums / counts[:, None]
