"""Duplicate accessions that are made up of real leaves, and generated leaves of a known size."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from unic.benchmark.datasets import Dataset
from unic.benchmark.field.checks import Checks
from unic.learners.base import Learner
from unic.measurements import measure
from unic.similarity import similarity
from unic.task import Photo, Task

SPLIT_CULTIVARS = 16
TWIN = "its twin"


def duplicates(blank: Learner, dataset: Dataset) -> Checks:
    """Half of one cultivar's plants get a second name. Where none is named, a leaf is a plant."""
    photos, rng = dataset.train + dataset.test, np.random.default_rng(0)
    for name in dataset.cultivars[:SPLIT_CULTIVARS]:
        plants = sorted({p.plant or p.digest for p in photos if p.cultivar == name})
        if not (half := set(rng.permutation(plants)[: len(plants) // 2])):
            continue
        split = [
            replace(p, cultivar=TWIN) if p.cultivar == name and (p.plant or p.digest) in half else p
            for p in photos
        ]
        learner = blank.using(blank.encoder)
        learner.learn(Task(split), calibrate=False)
        found = similarity(learner)
        nearest = [set(pair.cultivars) for pair in found.pairs(5)]
        twins = found.pair(learner.labels[name], learner.labels[TWIN])
        yield "A cultivar under two names: that pair first", [nearest[0] == {name, TWIN}]
        yield "That pair among the first five", [{name, TWIN} in nearest[:5]]
        yield "That pair called alike", [twins.alike is True]
        yield "That pair called distinct", [twins.alike is False]


def size_errors(folder: Path, leaves: int = 30) -> tuple[float, float]:
    """The worst relative errors in the length and the area of generated leaves at 100 px/cm."""
    rng, errors = np.random.default_rng(0), []
    for _ in range(leaves):
        length, area = draw_known_leaf(rng, path := folder / "known.jpg")
        [[leaf]] = measure([Photo(path, scale=100)])
        errors.append([leaf.traits["length"] * 10 / length, leaf.traits["area"] * 100 / area])
    in_length, in_area = np.abs(np.subtract(errors, 1)).max(axis=0)
    return float(in_length), float(in_area)


def draw_known_leaf(rng: np.random.Generator, path: Path) -> tuple[float, float]:
    """A toothed blade on a stalk, at any angle. Returns its length and area in pixels."""
    along, length = np.linspace(0, 1, 400), rng.uniform(350, 850)
    teeth = 1 + rng.uniform(0, 0.04) * np.sin(2 * np.pi * rng.integers(8, 20) * along)
    half = rng.uniform(0.2, 0.4) * np.sin(np.pi * along**1.4) ** 0.8 * teeth
    blade = np.concatenate([along + 1j * half, (along - 1j * half)[::-1]])
    turn = length * np.exp(2j * np.pi * rng.uniform())

    def pixels(points: np.ndarray) -> list[float]:
        return (2 * ((points - 0.6) * turn + (800 + 600j))).view(float).tolist()

    photo = Image.new("RGB", (3200, 2400), (246, 246, 242))  # Reduced later, to smooth the edge.
    pen = ImageDraw.Draw(photo)
    pen.line(pixels(np.array([0.98 + 0j, 1.2])), (96, 140, 62), round(length / 35))
    pen.polygon(pixels(blade), (62, 122, 54))
    photo.reduce(2).save(path, quality=92)
    return length, float(2 * np.trapezoid(half, along)) * length**2
