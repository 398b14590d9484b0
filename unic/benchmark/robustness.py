"""`bench robustness`: does the leaf decide, or the way it was photographed?"""

import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from unic.benchmark.alterations import ALTERATIONS, BACKGROUNDS, Alteration
from unic.benchmark.datasets import Dataset, Splitter, read_dataset
from unic.benchmark.results import markdown
from unic.encoder.cache import FeatureCache
from unic.evaluation.holdout import top1
from unic.learners.base import Learner
from unic.learners.instant import Instant
from unic.leaves.decoding import decode
from unic.progress import Progress, terminal
from unic.settings import assignments
from unic.task import Photo, Task


def measure(options: Namespace) -> None:
    with terminal() as progress:
        rows = [(name, f"{value:.1f}", count) for name, value, count in _rows(options, progress)]
    print(markdown(["Test photos", "Top-1, %", "Photos"], rows))


def taught(photos: Sequence[Photo], options: Namespace, progress: Progress) -> Learner:
    """`instant` with the command's settings and feature cache, after learning `photos`."""
    cache = FeatureCache(options.cache)
    learner = Instant.create(progress, cache=cache, **assignments(options.set))
    learner.learn(Task(photos), progress)
    return learner


def _rows(options: Namespace, progress: Progress) -> Iterator[tuple[str, float, int]]:
    def read(folder: Path) -> Dataset:
        return Splitter(assignments(options.set)).tested(read_dataset(folder), options.validate)

    def row(name: str, learner: Learner, photos: list[Photo]) -> tuple[str, float, int]:
        right = top1(learner, photos, progress)
        return name, 100 * fmean(right), len(right)

    for folder in options.untouched:
        other = read(folder)
        yield row(f"{folder.name}, untouched", taught(other.train, options, progress), other.test)
    if not options.folder:
        return
    dataset = read(options.folder)
    learner = taught(dataset.train, options, progress)
    yield row("Untouched", learner, dataset.test)
    with tempfile.TemporaryDirectory() as folder:
        for name, alter in ALTERATIONS.items():
            yield row(name, learner, _altered(dataset.test, Path(folder), lambda _: alter))  # noqa: B023

        surfaces, place = list(BACKGROUNDS.values()), learner.labels

        def own(photo: Photo) -> Alteration:
            return surfaces[place[photo.cultivar] % len(surfaces)]

        def another(photo: Photo) -> Alteration:
            shift = 1 + int(photo.digest, 16) % (len(surfaces) - 1)
            return surfaces[(place[photo.cultivar] + shift) % len(surfaces)]

        yield row(
            "Taught on a background for each cultivar, tested on the others'",
            taught(_altered(dataset.train, Path(folder), own), options, progress),
            _altered(dataset.test, Path(folder), another),
        )


def _altered(
    photos: list[Photo], folder: Path, alteration_of: Callable[[Photo], Alteration]
) -> list[Photo]:
    copies = []
    for photo in photos:
        path, rng = folder / f"{photo.digest}.jpg", np.random.default_rng(int(photo.digest, 16))
        alteration_of(photo)(decode(photo.path), rng).save(path, quality=92)
        copies.append(replace(photo, path=path, checksum=None))
    return copies
