"""The protocol of a continual learner, and everything that all learners share."""

import copy
import warnings
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from torch import Tensor, nn

import unic.settings
from unic.answers import Answer
from unic.backbone import devices
from unic.backbone.devices import Device
from unic.backbone.vit import Backbone
from unic.backbone.weights import Origin
from unic.checkpoint import saving
from unic.encoder.cache import FeatureCache
from unic.encoder.encoder import Encoder, Specimen
from unic.encoder.pipeline import FINAL_CLS, Pipeline
from unic.encoder.sampling import Sample
from unic.errors import UnicError, UnlikeConditions
from unic.evaluation.calibrating import recalibrate
from unic.learners import networks
from unic.leaves.pictures import Picture, as_paths
from unic.leaves.scales import Scale
from unic.names import some
from unic.outlines import Point
from unic.progress import Progress, Step, quiet
from unic.scoring.evidence.calibration import Calibration
from unic.scoring.evidence.judge import Judge
from unic.scoring.leaf_sums import empty_sums, labels_of, sums_of, trial_of
from unic.scoring.novelty import unlike_conditions
from unic.scoring.photo_answers import identify
from unic.scoring.scorer import Leaves, Prediction, Traits
from unic.scoring.scores import Scored, score
from unic.scoring.sums.statistics import BORROWED
from unic.settings import COMPANION, Settings
from unic.task import Lesson, Photo, Task, own_trial


@dataclass(frozen=True)
class Classroom:
    """Whom learning reports to, and the folder where an interrupted run left its epochs."""

    progress: Progress
    checkpoints: Path | None


class Learner(ABC):
    """Learns one task at a time, then scores a photo with no task or stage given.

    A method implements `fit`, `predict`, `state` and `restore`. `fit` must replace attributes
    and never change them in place: that is how a failed task leaves the learner as it was.
    """

    name: ClassVar[str] = "custom"
    title: ClassVar[str] = ""  # How the app offers a method that `forms` does not describe.
    summary: ClassVar[str] = ""
    Settings: ClassVar[type[Settings]] = Settings
    traits = Traits()

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        self.settings = settings
        self.backbone = backbone
        self.encoder = Encoder(Pipeline.of(settings, backbone.origin), backbone, FeatureCache())
        self.labels: dict[str, int] = {}
        self.lessons: list[Lesson] = []
        self.calibration = Calibration()
        self._varieties: Sequence[Collection[str]] = ()
        self.frozen = empty_sums(self.encoder, self.encoder.layout, settings.shrinkage)

    @abstractmethod
    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        """Learn a task, which `labels` and `frozen` already include. Return the photos held out."""

    @abstractmethod
    def predict(self, leaves: Leaves) -> Prediction:
        """Score each leaf by itself."""

    def state(self) -> dict[str, Tensor]:
        return self.frozen.state("frozen")

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.frozen = self.frozen.restored("frozen", state)

    @classmethod
    def extra_passes(cls, settings: Any) -> float:
        """Forward passes that learning one photo costs beyond its frozen features, roughly."""
        return 0

    @classmethod
    def configure(
        cls, values: Mapping[str, object], device: Device = None
    ) -> "unic.settings.Settings":
        return cls.Settings.parse(values).resolve(gpu=devices.choose(device).type == "cuda")

    @classmethod
    def create(
        cls,
        progress: Progress = quiet,
        device: Device = None,
        cache: FeatureCache | None = None,
        backbone: str | Path | Origin | nn.Module | None = None,
        **values: Any,
    ) -> Self:
        if backbone is not None:  # One that is asked for is used alone.
            values = {"companion": "none"} | values
        settings, asked = cls.configure(values, device), values.get("companion") == COMPANION
        settings, network = networks.load(settings, backbone, asked, progress, device)
        with devices.TURN:
            learner = cls(settings, network)
        return (
            learner.using(Encoder(learner.encoder.pipeline, network, cache)) if cache else learner
        )

    @property
    def cultivars(self) -> list[str]:
        return list(self.labels)

    @property
    def default_scale(self) -> float:
        """Makes probabilities of the scores until they are calibrated."""
        return 20.0 * (BORROWED if self.frozen.borrows else 1)

    @property
    def judge(self) -> Judge:
        groups = [[self.labels[n] for n in names if n in self.labels] for names in self._varieties]
        varieties = [group for group in groups if len(group) > 1]
        confounded = self.frozen.trials.confounded
        return Judge(self.cultivars, self.calibration, self.default_scale, varieties, confounded)

    def grouped(self, varieties: Sequence[Collection[str]]) -> Self:
        """The same model, to which each group of names is one variety. That is not saved."""
        names = Counter(name for group in varieties for name in group)
        if repeated := [name for name, times in names.items() if times > 1]:
            raise UnicError(f"A cultivar can be in one group only, unlike {some(repeated)}.")
        twin = copy.copy(self)
        twin._varieties = varieties
        return twin

    def using(self, encoder: Encoder) -> Self:
        """The same model, which gets the same features from another encoder."""
        twin = copy.copy(self)
        twin.encoder = encoder
        return twin

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The same model, with its cultivars called otherwise."""
        twin = copy.copy(self)
        twin.labels = {names[name]: label for name, label in self.labels.items()}
        if len(twin.labels) < len(self.labels):
            raise UnicError(
                "The imported model tells apart two cultivars that are merged here. Undo that "
                "merge, or make another version active."
            )
        return twin

    def learn(
        self,
        task: Task,
        progress: Progress = quiet,
        checkpoints: str | Path | None = None,
        calibrate: bool = True,
    ) -> None:
        """Learn one task. If it fails or is cancelled, the learner stays as it was.

        Given the same `checkpoints` folder again, training resumes from its last epoch.
        """
        if advice := unlike_conditions(self, task.photos, progress):
            warnings.warn(advice, UnlikeConditions, stacklevel=2)
        own = self.encoder
        with own.keeping_cutouts() if self.traits.reads_pixels else nullcontext(own) as encoder:
            pupil = self.using(encoder)
            pupil._study(task, Classroom(progress, Path(checkpoints) if checkpoints else None))
            if calibrate:
                pupil.calibrate(task.photos, progress)
        vars(self).update(vars(pupil.using(own)))

    def calibrate(self, photos: Sequence[Photo], progress: Progress = quiet) -> None:
        """Fit probabilities and verdicts on photos that were learned, each without its plant.

        `learn` does this with its own task. Give the photos of all tasks to cover them all.
        """
        recalibrate(self, photos, progress)

    def prepare(self) -> None:
        """Make the first answer as quick as the later ones."""
        self.frozen.prepare()

    def score(self, photos: Sequence[Photo], progress: Progress = quiet) -> Iterator[Scored]:
        return score(self, photos, progress)

    def identify(
        self,
        paths: Sequence[Picture],
        *,
        among: Collection[str] | None = None,
        one_plant: bool = False,
        point: Point | None = None,
        scale: str | float | None = None,
        progress: Progress = quiet,
    ) -> list[Answer]:
        """An answer for each photo, or with `one_plant` a single answer for all of them.

        With a `point`, x and y as fractions of the upright photo, the leaf is the one under it.
        With a `scale`, as `Task.from_folder` takes it, the leaf's size counts too.
        """
        stated = Scale.parse(scale)
        photos = [Photo(path, scale=stated.of(path)) for path in as_paths(paths)]
        if point is not None:
            photos = [self.encoder.outliner.at(photo, point, progress) for photo in photos]
        return identify(self, photos, among, one_plant, progress)

    def embed(self, paths: Sequence[Picture], progress: Progress = quiet) -> np.ndarray:
        """The frozen networks' features, (photos, size): the mean over leaves and views."""
        encoder, photos = self.encoder, map(Photo, as_paths(paths))
        rows = [
            encoder.layout.seen(one.features).mean(dim=(0, 1)).numpy()
            for one in encoder.specimens(photos, encoder.identifying, progress)
        ]
        return np.reshape(rows, (len(rows), sum(encoder.layout.taps.values())))

    def save(self, folder: str | Path) -> None:
        saving.save(self, Path(folder))

    def final_cls(self, features: Tensor) -> Tensor:
        return self.encoder.block(features, FINAL_CLS)

    def rows(self, specimens: Sequence[Specimen], features: Tensor) -> tuple[Tensor, Tensor]:
        """`features`, (leaves, views, size), as one row a view, with each row's label."""
        return features.flatten(0, 1), labels_of(self, specimens).repeat_interleave(
            features.shape[1]
        )

    def sample(self, photos: Sequence[Photo]) -> dict[str, float]:
        """Which of a task's photos get the degraded view. Beside gradient steps it costs little."""
        return self.encoder.sample(photos) if self.traits.only_sums else {}

    def _study(self, task: Task, room: Classroom) -> None:
        new = [name for name in task.cultivars if name not in self.labels]
        self.labels = self.labels | {name: i for i, name in enumerate(new, len(self.labels))}
        sample = self.sample(task.photos)
        if self.traits.keeps_statistics:
            self._add_frozen(task.photos, sample, room.progress)
        held_out = self.fit(task, room)
        taught = dict.fromkeys((self.labels[p.cultivar], p.stage) for p in task.photos)
        photos = {photo.digest: self.labels[photo.cultivar] for photo in task.photos}
        variants = {photo.digest: self.encoder.variant(photo) for photo in task.photos}
        variants = {digest: variant for digest, variant in variants.items() if variant}
        resting = [photo.digest for photo in held_out]
        self.lessons = [*self.lessons, Lesson(list(taught), photos, resting, variants, sample)]

    def _add_frozen(self, photos: Sequence[Photo], sample: Sample, progress: Progress) -> None:
        rank, processes = devices.place()
        mine, own = photos[rank::processes], own_trial(photo.digest for photo in photos)

        def specimens() -> Iterator[Specimen]:
            for done, specimen in enumerate(
                self.encoder.specimens(mine, self.encoder.teaching, progress, sample)
            ):
                progress(Step("Reading leaves", done, len(mine)))
                yield specimen

        for part in devices.gather(sums_of(self, specimens(), partial(trial_of, own=own))):
            self.frozen = self.frozen.merge(part)
