"""Research folders as training and test photos."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from unic import intake
from unic.benchmark.history import say
from unic.encoder.cache import FeatureCache
from unic.errors import UnicError
from unic.evaluation import holdout
from unic.evaluation.splits import by_cultivar, lot
from unic.learners.instant import Instant
from unic.names import natural_key, stage_key
from unic.progress import Progress, quiet
from unic.task import Photo, Task


@dataclass(frozen=True)
class Dataset:
    train: list[Photo]
    test: list[Photo]

    @property
    def cultivars(self) -> list[str]:
        return sorted({photo.cultivar for photo in self.train}, key=natural_key)

    @property
    def stages(self) -> list[str]:
        return sorted({photo.stage for photo in self.train if photo.stage}, key=stage_key)

    def only(self, cultivars: list[str], stage: str | None = None) -> "Dataset":
        wanted = set(cultivars)
        train, test = (
            [p for p in photos if p.cultivar in wanted and stage in (None, p.stage)]
            for photos in (self.train, self.test)
        )
        return Dataset(train, test)

    def prefixed(self, prefix: str) -> "Dataset":
        train, test = (
            [replace(photo, cultivar=f"{prefix} {photo.cultivar}") for photo in photos]
            for photos in (self.train, self.test)
        )
        return Dataset(train, test)

    def without_copies(self) -> "Dataset":
        """A test photo that is also a training photo would flatter every method."""
        taught = {photo.digest for photo in self.train} if self.test else set()
        unseen = [photo for photo in self.test if photo.digest not in taught]
        if copies := len(self.test) - len(unseen):
            say(f"Left out {copies:,} test photos that are copies of training photos.")
        return Dataset(self.train, unseen)

    def thinned(self, count: int, seed: int) -> tuple["Dataset", list[Photo]]:
        """With `count` training photos of each cultivar, and the photos that this leaves over."""
        kept, spare = [], []
        for photos in by_cultivar(self.train).values():
            drawn = sorted(photos, key=lambda photo: lot(f"{seed}/{photo.digest}"))
            kept += drawn[:count]
            spare += drawn[count:]
        return Dataset(kept, self.test), spare


def read_dataset(folder: Path) -> Dataset:
    """Any layout that an import reads. No photo is opened, and `test` may be empty."""
    if not folder.is_dir():
        raise UnicError(f"{folder} is not a folder.")
    dataset = Dataset([], [])
    for path, row in intake.claims(folder):
        photo = Photo(path, str(row.cultivar), row.stage, row.plant, row.trial)
        (dataset.test if row.split == "test" else dataset.train).append(photo)
    if not dataset.train:
        raise UnicError(f"Found no labelled training photos in {folder}.")
    return dataset


def digest_of(datasets: Sequence[Dataset], order: Sequence[str] = ()) -> str:
    """Of their photos and labels, and the order in which the cultivars are taught."""
    photos = [
        [(photo.digest, photo.cultivar, photo.stage, photo.plant, photo.trial) for photo in split]
        for dataset in datasets
        for split in (dataset.train, dataset.test)
    ]
    return hashlib.sha256(repr([photos, order]).encode()).hexdigest()[:16]


def by_plant_in_turn(photos: Sequence[Photo]) -> list[Dataset]:
    """Every cultivar's first plant is tested, then every second one, and so on."""
    if not all(photo.plant for photo in photos):
        raise UnicError("To leave out plants, labels.csv must name every photo's plant.")
    folds: dict[int, list[Photo]] = {}
    for group in by_cultivar(photos).values():
        plants = sorted({str(photo.plant) for photo in group}, key=natural_key)
        for photo in group:
            folds.setdefault(plants.index(str(photo.plant)), []).append(photo)
    return [Dataset([p for p in photos if p not in fold], fold) for fold in folds.values()]


class Splitter:
    """Holds plants out as the product does, which takes features to see near-duplicates."""

    def __init__(self, settings: Mapping[str, Any], progress: Progress = quiet) -> None:
        own = {key: settings[key] for key in ("backbone", "image_size") if key in settings}
        self._settings, self._progress = own | {"quality": "plain"}, progress
        self._cache = FeatureCache()

    def tested(self, dataset: Dataset, validate: bool = False, seed: int = 0) -> Dataset:
        """With a third of the training plants as its test, to `validate` or if it has none."""
        if dataset.test and not validate:
            return dataset
        survey = self._survey(dataset.train)
        held = set(holdout.set_aside(survey, dataset.train, 1 / 3, seed if validate else 0))
        return Dataset(
            train=[photo for photo in dataset.train if photo not in held],
            test=[photo for photo in dataset.train if photo in held],
        )

    def apart(self, photos: list[Photo], learned: list[Photo]) -> list[Photo]:
        """Those of `photos` that share no plant with the `learned` ones, and repeat none."""
        survey, taken = self._survey(photos + learned), set(learned)
        groups = by_cultivar(photos + learned).values()
        units = [unit for group in groups for unit in holdout.units_of(survey, group)]
        return [photo for unit in units if taken.isdisjoint(unit.photos) for photo in unit.photos]

    def _survey(self, photos: list[Photo]) -> Instant:
        survey = Instant.create(self._progress, cache=self._cache, **self._settings)
        survey.learn(Task(photos), self._progress, calibrate=False)
        return survey
