"""What the learners that take gradient steps share: held-out plants, groups and two heads."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Literal, Self

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.backbone.vit import Backbone, Output
from unic.encoder.encoder import Specimen
from unic.evaluation import holdout
from unic.learners.base import Classroom, Learner
from unic.learners.heads import StandardisedHead
from unic.learners.scales import SCALES, Scales
from unic.leaves import views
from unic.progress import Progress, Step
from unic.scoring.leaf_sums import empty_sums, sums_of, trial_of
from unic.scoring.scorer import Leaves, Prediction, Traits
from unic.scoring.sums.experts import ALL_TAPS, Match
from unic.scoring.sums.statistics import Statistics
from unic.settings import Settings, between
from unic.task import Photo, Task, own_trial
from unic.training.batches import TrainingSet
from unic.training.loop import Run

TUNED_SHARE = 0.25  # Of the score: two tuned experts, beside six frozen ones.


@dataclass(frozen=True)
class TuningSettings(Settings):
    scales: Literal["adapted", "paper", "first"] | None = None
    head: Literal["statistics", "linear"] = "statistics"
    routing: str = "none"
    epochs: int | None = between(1, 10_000, default=None)
    learning_rate: float | None = between(0, 1e30, default=None)
    batch_size: int = between(1, 4096, default=16)
    holdout: float = between(0, 0.5, default=0.2)
    mixed_precision: bool = True  # In gradient steps only. Features are always fp32.
    compile: bool | None = None  # The gradient steps. By default, those of a long run on CUDA.
    seed: int = between(0, 2**20, default=0)

    usual_rates: ClassVar[tuple[float, float]] = 0.001, 0.001  # ours, and the paper's

    @property
    def rate(self) -> float:
        if self.learning_rate is not None:
            return self.learning_rate
        adapted, papers = self.usual_rates
        return papers if self.scaling.papers_rate else adapted

    @property
    def takes_experts(self) -> bool:
        return self.head == "statistics" and self.routing != "keys"

    @property
    def scaling(self) -> Scales:
        """What `scales` stands for."""
        assert self.scales, "not resolved"
        return SCALES[self.scales]

    def resolve(self, gpu: bool) -> Self:
        """Small images keep a task to minutes on a CPU, and so do few epochs."""
        full = Settings.resolve(self, gpu)
        assert full.image_size
        small = not (self.image_size or full.features == "experts")
        # A collection that stays with its first preprocessing is rebuilt as it was trained.
        usual_scales: Literal["first", "adapted"] = (
            "first" if full.preprocessing == 1 else "adapted"
        )
        full = replace(
            full,
            image_size=full.image_size // 2 if small else full.image_size,
            epochs=self.epochs or (20 if gpu else 6),
            scales=self.scales or usual_scales,
        )
        return replace(full, learning_rate=full.rate)


class TuningLearner(Learner):
    """Gives each group of cultivars its own way through the backbone: prompts, or a context."""

    Settings: ClassVar[type[Settings]] = TuningSettings

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        kept = settings.holdout > 0 or "statistics" in (settings.head, settings.routing)
        self.traits = Traits(keeps_statistics=kept, reads_features=kept or self.reads_frozen())
        layout = self.encoder.describer.backbone_layout
        self.tuned = empty_sums(self.encoder, layout, settings.shrinkage)
        self.gaussians = Statistics.empty(backbone.width)  # Of the tuned final CLS token.
        self.standard = torch.zeros(0)  # Its centre and deviation, for a `started_head`.
        self.group_of = torch.zeros(0, dtype=torch.long)  # Each cultivar's latest group.
        self.homes = torch.zeros(0, 3, dtype=torch.long)  # (lesson, cultivar, group)

    @property
    def default_scale(self) -> float:
        return 1.0 if self.settings.head == "linear" else super().default_scale

    def reads_frozen(self) -> bool:
        """Whether `predict` reads the frozen features for a purpose of the method's own."""
        return False

    @abstractmethod
    def tune(self, data: TrainingSet, run: Run) -> int:
        """Take the gradient steps of one part of a task, and return its group."""

    @abstractmethod
    def through(self, images: Tensor, groups: Tensor) -> Output:
        """The forward pass with each image's group given."""

    def predict(self, leaves: Leaves) -> Prediction:
        """As a hybrid: the frozen statistics choose the group, and the tuned ones join them."""
        groups = self.routed(leaves)
        _, taps = self.tuned_pass(lambda images, which: self.through(images, groups[which]), leaves)
        return Prediction(self.statistics_head(taps, leaves))

    def divide(self, photos: Sequence[Photo]) -> list[list[Photo]]:
        """The parts of a task that are tuned one after another."""
        return [list(photos)]

    @classmethod
    def extra_passes(cls, settings: Any) -> float:
        return 3 * settings.epochs + 1 + len(views.SETS[settings.quality].teaching)

    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        held_out = holdout.set_aside(self, task.photos, self.settings.holdout)
        resting = {photo.digest for photo in held_out}
        self.group_of = F.pad(self.group_of, (0, len(self.labels) - len(self.group_of)), value=-1)
        lesson, settings = len(self.lessons), self.settings
        task_trial = own_trial(photo.digest for photo in task.photos)
        parts = self.divide([photo for photo in task.photos if photo.digest not in resting])
        for number, photos in enumerate(parts):
            labels = [self.labels[photo.cultivar] for photo in photos]
            data = TrainingSet(
                self.encoder, photos, labels, room.progress, crop=settings.scaling.crops
            )
            checkpoint = room.checkpoints and room.checkpoints / f"{lesson}-{number}.safetensors"
            seed = (settings.seed * 4099 + lesson) * 4099 + number
            run = Run(
                epochs=settings.epochs,
                batch_size=settings.batch_size,
                seed=seed,
                progress=room.progress,
                checkpoint=checkpoint,
                mixed_precision=settings.mixed_precision,
                compile=settings.compile,
            )
            group = self.tune(data, run)
            own = data.labels.unique()
            self.group_of = self.group_of.index_fill(0, own, group)
            homes = torch.tensor([(lesson, label, group) for label in own.tolist()])
            self.homes = torch.cat([self.homes, homes])
            self._summarise(photos, group, task_trial, room.progress)
        return held_out

    def prepare(self) -> None:
        super().prepare()
        self.tuned.prepare()

    def home_of(self, photo: Photo) -> int:
        """The group that learned a labelled photo's cultivar at its stage: the right route."""
        taught = (self.labels[photo.cultivar], photo.stage)
        for lesson, _, group in self.homes[self.homes[:, 1] == taught[0]].flip(0).tolist():
            if taught in map(tuple, self.lessons[lesson].taught):
                return group
        return int(self.group_of[taught[0]])

    def routed(self, leaves: Leaves) -> Tensor:
        """The group of each leaf's best cultivar under the frozen statistics."""
        return self.group_of[leaves.scores.argmax(dim=1)]

    def tuned_pass(
        self, forward: Callable[[Tensor, slice], Output], leaves: Leaves
    ) -> tuple[Tensor, Tensor]:
        """The final CLS token and the taps, each as its mean over the identifying views."""
        cls, taps = self.encoder.tuned(forward, leaves.pixels, self.encoder.identifying)
        return cls.mean(dim=1), taps.mean(dim=1)

    def tuned_match(self, taps: Tensor, leaves: Leaves) -> Match:
        measures = self.encoder.layout.measures(leaves.features[:, 0])
        return self.tuned.match(torch.cat([taps, measures], dim=1))

    def statistics_head(self, taps: Tensor, leaves: Leaves) -> Tensor:
        tuned = self.tuned_match(taps, leaves)
        if ALL_TAPS not in self.tuned.blocks:
            return leaves.scores.lerp(tuned.scores, TUNED_SHARE)
        # One expert beside one: they count alike, and the frozen one says how familiar a leaf is.
        discount = tuned.remoteness.clamp(min=1) / leaves.remoteness.clamp(min=1)
        return (leaves.scores + tuned.scores * discount[:, None]) / 2

    def started_head(
        self,
        data: TrainingSet,
        run: Run,
        forward: Callable[[Tensor], Output],
        rows: Tensor | None = None,
        own: Tensor | None = None,
        rivals: Tensor | None = None,
    ) -> StandardisedHead:
        """A classifier that suits what `forward` gives at the first step.

        It goes on from `rows`, and trains those of `own` cultivars, which are the task's.
        """
        own = data.labels.unique() if own is None else own
        rivals = self.rivals(own) if rivals is None else rivals
        rows = torch.zeros(0, self.backbone.width + 1) if rows is None else rows
        rows = F.pad(rows, (0, 0, 0, len(self.labels) - len(rows)))
        tokens, labels = self.survey(data, run, lambda images: forward(images).cls)
        seen = self.gaussians.add(tokens, labels)
        if self.gaussians.counts.count_nonzero() < 2:  # Then it stays, so that heads compare.
            self.standard = torch.stack(seen.overall)
        return StandardisedHead(rows, own, rivals, self.gaussians, self.standard, seen)

    @torch.no_grad()
    def survey(
        self, data: TrainingSet, run: Run, function: Callable[[Tensor], Tensor]
    ) -> tuple[Tensor, Tensor]:
        """`function` of every leaf as an epoch shows it, and the labels."""
        rows, labels = [], []
        for done, batch in enumerate(data.epoch(run.batch_size, run.seed)):
            run.progress(Step("Summing up", done * run.batch_size, len(data)))
            parts = partial(_on_part, function, batch.images)
            rows.append(self.encoder.in_parts(parts, len(batch)))
            labels.append(batch.labels.cpu())
        return torch.cat(rows), torch.cat(labels)

    def rivals(self, own: Tensor) -> Tensor:
        """Earlier cultivars to train against, where a softmax over `own` alone has no gradient."""
        known = self.gaussians.counts.nonzero().flatten()
        return known[known != own[0]] if len(own) == 1 else known[:0]

    def state(self) -> dict[str, Tensor]:
        own = {"group_of": self.group_of, "homes": self.homes, "standard": self.standard}
        return super().state() | self.tuned.state("tuned") | self.gaussians.state("gaussians") | own

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.tuned = self.tuned.restored("tuned", state)
        self.gaussians = self.gaussians.restored("gaussians", state)
        self.group_of, self.homes = state["group_of"], state["homes"]
        self.standard = state["standard"]

    def _summarise(
        self,
        photos: Sequence[Photo],
        group: int,
        task_trial: str,
        progress: Progress,
    ) -> None:
        """Add the tuned features to the statistics, in one pass as inference will make it."""
        encoder, tokens = self.encoder, []
        counted = self.settings.head == "statistics"

        def forward(images: Tensor, _: slice) -> Output:
            return self.through(images, torch.full((len(images),), group))

        def specimens() -> Iterator[Specimen]:
            done = 0
            for batch in encoder.read(photos, encoder.teaching if counted else (), pixels=True):
                progress(Step("Summing up", done, len(photos)))
                done += len(batch)
                pixels = torch.cat([specimen.pixels for specimen in batch])
                cls, taps = encoder.tuned(forward, pixels, encoder.teaching)
                tokens.append(self.rows(batch, cls))
                if not counted:
                    continue
                for one, own in zip(batch, taps.split([one.leaves for one in batch]), strict=True):
                    measures = encoder.layout.measures(one.features)
                    yield replace(one, features=torch.cat([own, measures], dim=2))

        trial = partial(trial_of, own=task_trial)
        self.tuned = self.tuned.merge(sums_of(self, specimens(), trial, like=self.tuned))
        rows, labels = zip(*tokens, strict=True)
        self.gaussians = self.gaussians.add(torch.cat(rows), torch.cat(labels))


def _on_part(function: Callable[[Tensor], Tensor], images: Tensor, which: slice) -> Tensor:
    return function(images[which])
