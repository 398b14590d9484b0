"""What the learners that take gradient steps share: held-out plants, groups and two heads."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.backbone.vit import Backbone, Output
from unic.evaluation import holdout
from unic.learners.base import Classroom, Learner
from unic.leaves import views
from unic.progress import Progress, Step
from unic.scoring.scorer import Leaves, Traits
from unic.scoring.statistics import Statistics
from unic.settings import Settings, between
from unic.task import Photo, Task
from unic.training.batches import TrainingSet
from unic.training.loop import Run


@dataclass(frozen=True)
class TuningSettings(Settings):
    head: Literal["statistics", "linear"] = "statistics"
    epochs: int | None = between(1, 10_000, default=None)
    batch_size: int = between(1, 4096, default=16)
    holdout: float = between(0, 0.5, default=0.2)
    mixed_precision: bool = True  # In gradient steps only. Features are always fp32.
    compile: bool | None = None  # The gradient steps. By default, those of a long run on CUDA.
    seed: int = between(0, 2**20, default=0)

    def resolve(self, gpu: bool) -> Self:
        """Without a GPU, small images and few epochs keep a task to minutes."""
        size = self.image_size or (None if gpu else 224 if self.quality == "thorough" else 112)
        epochs = self.epochs or (20 if gpu else 6)
        return Settings.resolve(replace(self, image_size=size, epochs=epochs), gpu)


class TuningLearner(Learner):
    """Gives each group of cultivars its own way through the backbone: prompts, or a context."""

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        kept = settings.holdout > 0 or "statistics" in (settings.head, settings.routing)
        self.traits = Traits(keeps_statistics=kept, reads_features=kept or self.reads_frozen())
        self.tuned = Statistics.empty(
            self.encoder.feature_size, settings.shrinkage, len(self.encoder.teaching)
        )
        self.gaussians = Statistics.empty(backbone.width)  # Of the tuned final CLS token.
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

    def divide(self, photos: Sequence[Photo]) -> list[list[Photo]]:
        """The parts of a task that are tuned one after another."""
        return [list(photos)]

    @classmethod
    def extra_passes(cls, settings: Any) -> float:
        return 3.5 * settings.epochs + len(views.SETS[settings.quality].teaching)

    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        held_out = holdout.set_aside(self, task.photos, self.settings.holdout)
        resting = {photo.digest for photo in held_out}
        self.group_of = F.pad(self.group_of, (0, len(self.labels) - len(self.group_of)), value=-1)
        lesson, settings = len(self.lessons), self.settings
        parts = self.divide([photo for photo in task.photos if photo.digest not in resting])
        for number, photos in enumerate(parts):
            labels = [self.labels[photo.cultivar] for photo in photos]
            data = TrainingSet(self.encoder, photos, labels, room.progress)
            checkpoint = room.checkpoints and room.checkpoints / f"{lesson}-{number}.safetensors"
            seed = (settings.seed * 4099 + lesson) * 4099 + number
            run = Run(
                settings.epochs,
                settings.batch_size,
                seed,
                room.progress,
                checkpoint,
                settings.mixed_precision,
                settings.compile,
            )
            group = self.tune(data, run)
            own = data.labels.unique()
            self.group_of = self.group_of.index_fill(0, own, group)
            homes = torch.tensor([(lesson, label, group) for label in own.tolist()])
            self.homes = torch.cat([self.homes, homes])
            self._summarise(photos, group, room.progress)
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

    def statistics_head(self, features: Tensor, leaves: Leaves) -> Tensor:
        tuned = self.tuned.match(features.mean(dim=1))
        return (tuned.cosines + leaves.scores) / 2 * leaves.familiarity

    def rivals(self, own: Tensor) -> Tensor:
        """Earlier cultivars to train against, where a softmax over `own` alone has no gradient."""
        known = self.gaussians.counts.nonzero().flatten()
        return known[known != own[0]] if len(own) == 1 else known[:0]

    def state(self) -> dict[str, Tensor]:
        own = {"group_of": self.group_of, "homes": self.homes}
        return super().state() | self.tuned.state("tuned") | self.gaussians.state("gaussians") | own

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.tuned = self.tuned.restored("tuned", state)
        self.gaussians = self.gaussians.restored("gaussians", state)
        self.group_of, self.homes = state["group_of"], state["homes"]

    def _summarise(self, photos: Sequence[Photo], group: int, progress: Progress) -> None:
        """Add the tuned features to the statistics, in one pass as inference will make it."""

        def features(images: Tensor, _: slice) -> Tensor:
            return self.through(images, torch.full((len(images),), group)).features

        waiting: list[tuple[Tensor, Tensor]] = []
        done = 0
        for batch in self.encoder.read(photos):
            progress(Step("Summing up", done, len(photos)))
            done += len(batch)
            pixels = torch.cat([specimen.pixels for specimen in batch])
            tuned = self.encoder.apply(features, pixels, self.encoder.teaching)
            waiting.append(self.rows(batch, tuned))
            if done == len(photos) or sum(len(labels) for _, labels in waiting) >= 2048:
                rows, labels = map(torch.cat, zip(*waiting, strict=True))
                self.gaussians = self.gaussians.add(self.final_cls(rows), labels)
                if self.settings.head == "statistics":
                    self.tuned = self.tuned.add(rows, labels)
                waiting.clear()
