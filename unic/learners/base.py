"""The protocol of a continual learner, and everything that all learners share."""

import copy
import dataclasses
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

import unic.settings
from unic import checkpoint, evaluation, weights
from unic.answers import Answer
from unic.backbones import load_backbone
from unic.calibration import Calibration
from unic.devices import best_device, gather, place
from unic.encoder import PREPROCESSING, Encoder, Specimen
from unic.errors import UnicError
from unic.files import staged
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
    def configure(cls, values: Mapping[str, object]) -> "unic.settings.Settings":
        return cls.Settings.parse(values).resolve(gpu=best_device().type != "cpu")

    @classmethod
    def create(cls, progress: Progress = quiet, **values: Any) -> Self:
        source = values.pop("backbone", Settings.backbone)
        settings = cls.configure(values)
        assert settings.image_size
        source = str(source) if isinstance(source, Path) else source
        backbone = load_backbone(source, settings.image_size, progress)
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
        occupied = folder.is_file() or any(folder.glob("*"))
        if occupied and not (folder / checkpoint.MANIFEST).exists():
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
        with staged(folder) as draft:
            draft.mkdir()
            tensors = {name: value.cpu().contiguous() for name, value in self.state().items()}
            save_file(tensors, draft / checkpoint.TENSORS)
            checkpoint.write_manifest(draft, manifest)

    @classmethod
    def load(
        cls,
        folder: Path,
        manifest: checkpoint.Manifest,
        module: nn.Module | None = None,
        progress: Progress = quiet,
    ) -> Self:
        if manifest.preprocessing > PREPROCESSING:
            raise UnicError("This model was written by a newer Unic. Update Unic to open it.")
        if (folder / checkpoint.BACKBONE).is_dir():
            weights.install(folder / checkpoint.BACKBONE)
        settings = cls.configure(manifest.settings)
        assert settings.image_size
        source = Origin(**manifest.backbone) if module is None else module
        learner = cls(settings, load_backbone(source, settings.image_size, progress))
        learner.labels = {name: i for i, name in enumerate(manifest.cultivars)}
        learner.lessons, learner.calibration = manifest.lessons, manifest.calibration
        try:
            # Copied, because a mapped file cannot be replaced or deleted on Windows.
            tensors = load_file(folder / checkpoint.TENSORS)
            learner.restore({name: value.clone() for name, value in tensors.items()})
            if learner.keeps_statistics and len(learner.frozen.counts) != len(learner.labels):
                raise KeyError("frozen.counts")
        except (KeyError, RuntimeError, SafetensorError) as error:
            raise checkpoint.damaged(f"its numbers do not fit its method ({error})") from error
        return learner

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
        with tempfile.TemporaryDirectory() as temporary:
            self.encoder.cache = kept or Path(temporary)
            try:
                yield
            finally:
                self.encoder.cache = kept
