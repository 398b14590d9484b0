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
from unic.learners.heads import COSINE_SCALE, LocalHead, StandardisedHead, cosine
from unic.learners.tuning import TuningLearner
from unic.scoring.scorer import Leaves, Prediction
from unic.scoring.sums.statistics import Statistics
from unic.task import Photo, Task
from unic.training.batches import TrainingSet
from unic.training.loop import Run, train

OWN_RATE, SHARED_RATE = 0.15, 0.015  # Adam's shares of SGD's rate: a context's weights, and shared.


class Facet(TuningLearner):
    """From the FACET paper: class-incremental learning with one task-conditioned adapter.

    `routing="entropy"` with `head="linear"` is the paper's method. The defaults are our hybrid:
    the frozen statistics choose the context, and statistics classify. We pool the Gaussians'
    covariance. At adapted `scales` it steps with Adam, and fits the blocks' classifiers and the
    alignment in closed form. Beyond the paper, a task may bring known cultivars, or only one.
    """

    name = "facet"
    Settings = FacetSettings
    settings: FacetSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        # The first blocks cannot tell the tasks apart, and a wrong context there does most harm.
        blocks = backbone.depth - int(backbone.depth * settings.scaling.unadapted_share)
        self.network = partial(backbone, unadapted=backbone.depth - blocks)
        generator = torch.Generator().manual_seed(settings.seed)
        self.adapters = nn.ModuleList(
            ConditionedAdapter(backbone.width, settings, generator) for _ in range(blocks)
        ).to(backbone.device)
        rows = torch.zeros(blocks, 0, backbone.width)
        self.auxiliaries = Auxiliaries(rows, rows, torch.zeros(0, dtype=torch.long))
        self.probes = [Statistics.empty(backbone.width)] * blocks  # by auxiliaries' row
        self.classifier = torch.zeros(0, backbone.width)

    def reads_frozen(self) -> bool:
        return self.settings.ensemble

    @classmethod
    def extra_passes(cls, settings: Any) -> float:
        return settings.scaling.relative_cost * super().extra_passes(settings)

    @property
    def contexts(self) -> int:
        return int(self.homes[:, 2].max()) + 1 if len(self.homes) else 0

    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        held_out = super().fit(task, room)
        trained_head = self.settings.head == "linear" and not self.settings.scaling.fitted_heads
        if trained_head and self.contexts > 1:
            epochs, seed = self.settings.alignment_epochs, self.settings.seed + self.contexts
            self.classifier = align(self.classifier, self.gaussians, epochs, seed, room.progress)
        return held_out

    def tune(self, data: TrainingSet, run: Run) -> int:
        objective = self.objective(data, run)
        clip = self.settings.scaling.gradient_clip
        train(objective, self._optimizer(objective, data), data, run, clip=clip)
        self.adapters = objective.adapters
        if not self.settings.scaling.fitted_heads:
            self.classifier = objective.head.merged_into(self.classifier)
        if self.settings.routing == "entropy":
            self._learn_context(data, run, objective)
        return objective.context

    def objective(self, data: TrainingSet, run: Run) -> AdapterObjective:
        """The loss of a task under a new context, on a copy of the adapters."""
        generator = torch.Generator().manual_seed(run.seed)
        context, step = self.contexts, self.settings.contexts
        adapters: Any = copy.deepcopy(self.adapters)
        if context % step == 0:
            for adapter in adapters:
                adapter.grow(step, generator)
        head = self._head(data, run, generator)
        table = (context // step + 1) * step
        objective = AdapterObjective(self.backbone, self.settings, adapters, head, context, table)
        return objective.to(data.device)

    def through(self, images: Tensor, groups: Tensor) -> Output:
        groups = groups.to(images.device)
        return self.network(images, adapter=lambda block, x: self.adapters[block](x, groups))

    def predict(self, leaves: Leaves) -> Prediction:
        given = self._given_contexts(leaves)
        routes = torch.zeros(len(leaves.photos), self.contexts)

        def forward(images: Tensor, which: slice) -> Output:
            def adapt(block: int, tokens: Tensor) -> Tensor:
                if given is None:
                    chosen = self.auxiliaries.choose(block, probe(tokens).cpu())
                else:
                    chosen = given[which]
                routes[which] += F.one_hot(chosen, routes.shape[1])
                return self.adapters[block](tokens, chosen.to(tokens.device))

            return self.network(images, adapter=adapt)

        cls, taps = self.tuned_pass(forward, leaves)
        return Prediction(self._classify(cls, taps, leaves), F.normalize(routes, p=1))

    def state(self) -> dict[str, Tensor]:
        auxiliaries = {
            f"auxiliaries.{field.name}": getattr(self.auxiliaries, field.name).clone()
            for field in fields(Auxiliaries)
        }
        for block, sums in enumerate(self.probes):
            auxiliaries |= sums.state(f"probes.{block}")
        adapters = self.adapters.state_dict(prefix="adapters.")
        return super().state() | auxiliaries | adapters | {"classifier": self.classifier}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.auxiliaries = Auxiliaries(
            **{field.name: state[f"auxiliaries.{field.name}"] for field in fields(Auxiliaries)}
        )
        self.probes = [one.restored(f"probes.{i}", state) for i, one in enumerate(self.probes)]
        self.classifier = state["classifier"]
        adapters: Any = self.adapters
        for adapter in adapters:
            adapter.grow(len(state["adapters.0.s"]), torch.Generator())
        adapters.load_state_dict({key: state[f"adapters.{key}"] for key in adapters.state_dict()})

    def _head(self, data: TrainingSet, run: Run, generator: torch.Generator) -> LocalHead:
        if self.settings.scaling.fitted_heads:
            # Under a new context, the network starts as the frozen one.
            head = self.started_head(data, run, partial(self.backbone, taps=False))
            # With both kinds of token in them, the Gaussians discount a context's own shift,
            # which would make every wrong route a wrong answer.
            self.gaussians = head.seen
            return head
        own, width = data.labels.unique(), self.backbone.width
        new = torch.rand(len(self.labels) - len(self.classifier), width, generator=generator)
        self.classifier = torch.cat([self.classifier, (new * 2 - 1) / width**0.5])
        return LocalHead(cosine, self.classifier, own, self.rivals(own), self.gaussians)

    def _optimizer(self, objective: AdapterObjective, data: TrainingSet) -> torch.optim.Optimizer:
        rate, fused = self.settings.rate, data.device.type == "cuda"
        if self.settings.scaling.adam:
            named = list(objective.adapters.named_parameters())
            own = [value for name, value in named if name.endswith((".s", ".u", ".v"))]
            shared = [value for name, value in named if not name.endswith((".s", ".u", ".v"))]
            groups: list[dict[str, Any]] = [
                {"params": own, "lr": OWN_RATE * rate},
                {"params": shared, "lr": SHARED_RATE * rate},
                {"params": objective.head.parameters(), "lr": StandardisedHead.RATE},
            ]
            return torch.optim.Adam(groups, fused=fused)
        sgd = torch.optim.SGD(
            objective.parameters(), rate, momentum=0.9, weight_decay=5e-4, fused=fused
        )
        # Fused SGD leaves these uninitialised if loss scaling skips its first step.
        for parameter in objective.parameters():
            sgd.state[parameter]["momentum_buffer"] = torch.zeros_like(parameter)
        return sgd

    def _classify(self, cls: Tensor, taps: Tensor, leaves: Leaves) -> Tensor:
        if self.settings.head == "statistics":
            if self.settings.ensemble:
                return self.statistics_head(taps, leaves)
            return self.tuned_match(taps, leaves).scores
        passes = [cls]
        if self.settings.ensemble:
            passes.append(self.final_cls(leaves.features.mean(dim=1)))
        if self.settings.scaling.fitted_heads:
            # What alignment on the Gaussians' draws only approaches.
            logits = COSINE_SCALE * torch.stack([self.gaussians.match(c).cosines for c in passes])
        else:
            logits = cosine(torch.stack(passes), self.classifier)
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

    def _learn_context(self, data: TrainingSet, run: Run, objective: AdapterObjective) -> None:
        """Give each block's auxiliary classifier a row for each of the task's cultivars."""
        context = torch.tensor([objective.context], device=data.device)

        def probes(images: Tensor) -> Tensor:
            seen = []

            def adapt(block: int, tokens: Tensor) -> Tensor:
                seen.append(probe(tokens))
                return self.adapters[block](tokens, context)

            self.network(images, adapter=adapt, taps=False)
            return torch.stack(seen, dim=1)

        found, labels = self.survey(data, run, probes)
        first = len(self.auxiliaries.owners)
        rows = first + labels.unique(return_inverse=True)[1]
        sums = [one.add(found[:, block], rows) for block, one in enumerate(self.probes)]
        if self.settings.scaling.fitted_heads:
            self.probes, self.auxiliaries = sums, self.auxiliaries.fitted(sums, objective.context)
        else:
            means = torch.stack([one.means[first:] for one in sums])
            trained = objective.auxiliary.detach().cpu()
            self.auxiliaries = self.auxiliaries.extended(trained, means, objective.context)
