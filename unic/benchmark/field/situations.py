"""What users meet: a model taught one way, and photos taken another."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from unic.answers import Answer
from unic.benchmark.datasets import Dataset, by_plant_in_turn
from unic.benchmark.field.alterations import ALTERATIONS, BACKGROUNDS, Alteration
from unic.benchmark.field.cameras import CAMERAS
from unic.encoder.cache import FeatureCache
from unic.errors import UnlikeConditions
from unic.evaluation.splits import by_cultivar
from unic.learners.base import Learner
from unic.learners.instant import Instant
from unic.leaves.decoder import decode
from unic.progress import Progress
from unic.scoring.photo_answers import answers
from unic.task import Photo, Task

CHECK_PHOTOS = 10  # of one known cultivar, which the first task then does without
FEW_PHOTOS, DRAWS = 8, 5

Answered = list[tuple[Photo, Answer]]
Rows = Iterator[tuple[str, Answered]]


@dataclass(frozen=True)
class Situations:
    """`instant` with a command's settings. Altered photos are written to `folder`."""

    settings: Mapping[str, Any]
    folder: Path
    progress: Progress
    cache: Path | None = None  # Keeps features between runs.

    def taught(self, *tasks: Sequence[Photo], calibrate_on_all: bool = True) -> Learner:
        cache = FeatureCache(self.cache or self.folder / "features")
        learner = Instant.create(self.progress, cache=cache, **self.settings)
        with warnings.catch_warnings(action="ignore", category=UnlikeConditions):
            for photos in tasks:
                learner.learn(Task(photos), self.progress)
        if len(tasks) > 1 and calibrate_on_all:
            learner.calibrate([photo for photos in tasks for photo in photos], self.progress)
        return learner

    def summed(self, photos: Sequence[Photo]) -> Learner:
        """With no calibration."""
        learner = self.taught()
        learner.learn(Task(photos), self.progress, calibrate=False)
        return learner

    def asked(self, learner: Learner, photos: Sequence[Photo]) -> Answered:
        each, _ = answers(learner, photos, None, self.progress)
        return list(zip(photos, each, strict=True))

    def untouched(self, dataset: Dataset) -> Rows:
        yield "Untouched", self.asked(self.taught(dataset.train), dataset.test)

    def cameras(self, dataset: Dataset) -> Rows:
        learner = self.taught(dataset.train)
        for name, camera in CAMERAS.items():
            yield (
                f"Another camera: {name}",
                self.asked(learner, self.through(camera, dataset.test)),
            )

    def tasks(self, dataset: Dataset) -> Rows:
        """Three fifths of the cultivars, then the others, as in the next season."""
        names = dataset.cultivars
        cut = round(0.6 * len(names))
        old, new = dataset.only(names[:cut]).train, dataset.only(names[cut:]).train
        yield "Two tasks from one camera", self.asked(self.taught(old, new), dataset.test)
        checks = by_cultivar(old)[names[0]][:CHECK_PHOTOS]
        for name, camera in CAMERAS.items():
            test, later = self.through(camera, dataset.test), self.through(camera, new)
            checked = [p for p in old if p not in checks], later + self.through(camera, checks)
            for how, learner in (
                ("", self.taught(old, later)),
                (" and a check", self.taught(*checked)),
                (", the old photos gone", self.taught(old, later, calibrate_on_all=False)),
            ):
                answered = self.asked(learner, test)
                for age, own in (("old", names[:cut]), ("new", names[cut:])):
                    some = [pair for pair in answered if pair[0].cultivar in own]
                    yield f"Second task {name}{how}: the {age} cultivars", some

    def few(self, dataset: Dataset) -> Rows:
        draws = (dataset.thinned(FEW_PHOTOS, seed)[0] for seed in range(DRAWS))
        answered = [pair for one in draws for pair in self.asked(self.taught(one.train), one.test)]
        yield f"From {FEW_PHOTOS} photos a cultivar, drawn {DRAWS} times", answered

    def altered(self, dataset: Dataset) -> Rows:
        learner = self.taught(dataset.train)
        for name, alter in ALTERATIONS.items():
            yield name, self.asked(learner, self.through(alter, dataset.test))
        surfaces, place = list(BACKGROUNDS.values()), learner.labels

        def own(photo: Photo) -> Alteration:
            return surfaces[place[photo.cultivar] % len(surfaces)]

        def another(photo: Photo) -> Alteration:
            shift = 1 + int(photo.digest, 16) % (len(surfaces) - 1)
            return surfaces[(place[photo.cultivar] + shift) % len(surfaces)]

        learner = self.taught(self._copies(dataset.train, own))
        yield (
            "Taught on a background for each cultivar, tested on the others'",
            self.asked(learner, self._copies(dataset.test, another)),
        )

    def each_plant_left_out(self, photos: Sequence[Photo]) -> Answered:
        return [
            pair
            for split in by_plant_in_turn(photos)
            for pair in self.asked(self.taught(split.train), split.test)
        ]

    def through(self, alter: Alteration, photos: list[Photo]) -> list[Photo]:
        return self._copies(photos, lambda _: alter)

    def _copies(self, photos: list[Photo], alter: Callable[[Photo], Alteration]) -> list[Photo]:
        """Each takes the place of the same photo's last copy."""
        copies = []
        for photo in photos:
            path = self.folder / f"{photo.digest}.jpg"
            rng = np.random.default_rng(int(photo.digest, 16))
            alter(photo)(decode(photo.path), rng).save(path, quality=92)
            copies.append(replace(photo, path=path, checksum=None))
        return copies
