"""The protocol of a continual learner, and everything that all learners share."""

import copy
import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn

import unic.settings
from unic import checkpoint, devices, evaluation, weights
from unic.answers import Answer
from unic.backbones import load_backbone
from unic.calibration import Calibration
from unic.devices import Device, gather, place
from unic.encoder import PREPROCESSING, Encoder, Specimen
from unic.errors import DamagedModel, UnicError
from unic.files import STAGING, scratch
from unic.judge import Judge
from unic.loading import batched
from unic.progress import Progress, Step, quiet
from unic.scoring import Leaves, Prediction, Scored, identify, score
from unic.settings import Settings
from unic.statistics import Statistics
from unic.task import Lesson, Photo, Task
from unic.vit import Backbone, Origin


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
    title: ClassVar[str] = ""  # The method and what it is good for, in a user's words.
    summary: ClassVar[str] = ""
    Settings: ClassVar[type[Settings]] = Settings

    needs_pixels = True  # Whether `predict` looks at more than the frozen features.
    needs_features = True
    order_matters = True  # If not, a rebuild may learn all tasks as one.
    keeps_statistics = True  # Whether `frozen` is kept, and `predict` given its scores.

    def __init__(self, settings: Any, backbone: Backbone) -> None:
        self.settings = settings
        self.backbone = backbone
        self.encoder = Encoder(backbone, settings)
        self.labels: dict[str, int] = {}
        self.lessons: list[Lesson] = []
        self.calibration: Calibration | None = None
        views = len(self.encoder.teaching)
        self.frozen = Statistics.empty(backbone.feature_size, settings.shrinkage, views)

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
    def create(cls, progress: Progress = quiet, device: Device = None, **values: Any) -> Self:
        source = values.pop("backbone", Settings.backbone)
        settings = cls.configure(values, device)
        assert settings.image_size
        source = str(source) if isinstance(source, Path) else source
        backbone = load_backbone(source, settings.image_size, progress, device)
        with devices.TURN:
            return cls(dataclasses.replace(settings, backbone=backbone.origin.name), backbone)

    @property
    def cultivars(self) -> list[str]:
        return list(self.labels)

    @property
    def default_scale(self) -> float:
        """Makes probabilities of the scores until they are calibrated."""
        return 100.0 if self.frozen.borrows else 20.0  # Borrowing draws the cosines together.

    @property
    def judge(self) -> Judge:
        return Judge(self.cultivars, self.calibration, self.default_scale)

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
        with self._all_or_nothing(), self._caching():
            new = [name for name in task.cultivars if name not in self.labels]
            self.labels = self.labels | {name: i for i, name in enumerate(new, len(self.labels))}
            if self.keeps_statistics:
                self._add_frozen(task.photos, progress)
            held_out = self.fit(
                task, Classroom(progress, Path(checkpoints) if checkpoints else None)
            )
            taught = dict.fromkeys((self.labels[p.cultivar], p.stage) for p in task.photos)
            photos = {photo.digest: self.labels[photo.cultivar] for photo in task.photos}
            lesson = Lesson(list(taught), photos, [photo.digest for photo in held_out])
            self.lessons = [*self.lessons, lesson]
            if calibrate:
                self.calibrate(task.photos, progress)

    def calibrate(self, photos: Sequence[Photo], progress: Progress = quiet) -> None:
        """Fit probabilities and verdicts on photos that were learned, each without its plant.

        `learn` does this with its own task. Give the photos of all tasks to cover them all.
        """
        with self._caching():
            evaluation.recalibrate(self, photos, progress)

    def prepare(self) -> None:
        """Make the first answer as quick as the later ones."""
        self.frozen.prepare()

    def score(self, photos: Sequence[Photo], progress: Progress = quiet) -> Iterator[Scored]:
        return score(self, photos, progress)

    def identify(
        self,
        paths: Sequence[str | Path],
        *,
        among: Collection[str] | None = None,
        one_plant: bool = False,
        progress: Progress = quiet,
    ) -> list[Answer]:
        """An answer for each photo, or with `one_plant` a single answer for all of them."""
        if isinstance(paths, str | Path):
            paths = [paths]
        return identify(self, [Photo(Path(path)) for path in paths], among, one_plant, progress)

    def save(self, folder: str | Path) -> None:
        folder = Path(folder)
        if not self.lessons:
            raise UnicError("There is nothing to save: this learner has learned no task.")
        others = (path for path in folder.glob("*") if not path.name.startswith(STAGING))
        if not checkpoint.is_model(folder) and (folder.is_file() or any(others)):
            raise UnicError(f"{folder} holds something other than a model. Save elsewhere.")
        manifest = checkpoint.Manifest(
            method=self.name,
            settings=dataclasses.asdict(self.settings),
            backbone=dataclasses.asdict(self.backbone.origin),
            preprocessing=PREPROCESSING,
            cultivars=self.cultivars,
            lessons=self.lessons,
            calibration=self.calibration,
        )
        folder.mkdir(parents=True, exist_ok=True)
        with scratch(folder) as draft:
            tensors = {name: value.cpu().contiguous() for name, value in self.state().items()}
            # safetensors' own writer would let nobody but its owner read the file.
            (draft / checkpoint.TENSORS).write_bytes(save(tensors))
            checkpoint.write_manifest(draft, manifest)
            checkpoint.replace_model(folder, draft)

    @classmethod
    def load(
        cls,
        folder: Path,
        manifest: checkpoint.Manifest,
        module: nn.Module | None = None,
        progress: Progress = quiet,
        device: Device = None,
    ) -> Self:
        if manifest.preprocessing > PREPROCESSING:
            raise UnicError("This model was written by a newer Unic. Update Unic to open it.")
        if (folder / checkpoint.BACKBONE).is_dir():
            weights.install(folder / checkpoint.BACKBONE)
        settings = cls.configure(manifest.settings, device)
        assert settings.image_size
        source = Origin(**manifest.backbone) if module is None else module
        tensors = checkpoint.read_tensors(folder, manifest)
        backbone = load_backbone(source, settings.image_size, progress, device)
        with devices.TURN:
            learner = cls(settings, backbone)
        learner.labels = {name: i for i, name in enumerate(manifest.cultivars)}
        learner.lessons, learner.calibration = manifest.lessons, manifest.calibration
        try:
            with devices.TURN:
                learner.restore({name: torch.tensor(value) for name, value in tensors.items()})
            if learner.keeps_statistics and len(learner.frozen.counts) != len(learner.labels):
                raise KeyError("frozen.counts")
        except (KeyError, RuntimeError) as error:
            raise DamagedModel(f"its numbers do not fit its method ({error})") from error
        return learner

    def prove(self) -> None:
        """Score one generated leaf, which shows numbers that do not work together."""
        from unic.samples import write_leaves

        with scratch() as folder:
            [path] = write_leaves(folder, [0], [0], size=64)
            try:
                [scored] = self.score([Photo(path, self.cultivars[0])])
            except (RuntimeError, IndexError) as error:
                raise DamagedModel(f"it cannot score a leaf ({error})") from error
        if scored.scores.shape[1] != len(self.labels) or not np.isfinite(scored.scores).all():
            raise DamagedModel("its scores do not fit its cultivars")

    def rows(self, specimens: Sequence[Specimen], features: Tensor) -> tuple[Tensor, Tensor]:
        """`features`, (leaves, views, size), as one row a view, with each row's label."""
        labels = [self.labels[s.photo.cultivar] for s in specimens for _ in range(s.leaves)]
        return features.flatten(0, 1), torch.tensor(labels).repeat_interleave(features.shape[1])

    def _add_frozen(self, photos: Sequence[Photo], progress: Progress) -> None:
        rank, processes = place()
        mine = photos[rank::processes]

        def specimens() -> Iterator[Specimen]:
            for done, specimen in enumerate(self.encoder.specimens(mine, self.encoder.teaching)):
                progress(Step("Reading leaves", done, len(mine)))
                yield dataclasses.replace(specimen, cutouts=None)

        part = Statistics.empty(self.backbone.feature_size)
        for chunk in batched(specimens(), 512):
            part = part.add(*self.rows(chunk, torch.cat([one.features for one in chunk])))
        for each in gather(part):
            self.frozen = self.frozen.merge(each)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            vars(self).update(before)
            raise

    @contextmanager
    def _caching(self) -> Iterator[None]:
        """Learning reads each photo's features several times, so it always has a cache."""
        kept = self.encoder.cache
        with scratch() as temporary:
            self.encoder.cache = kept or temporary
            try:
                yield
            finally:
                self.encoder.cache = kept
