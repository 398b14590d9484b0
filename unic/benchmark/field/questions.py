"""The breeder's questions, on plots, lots and duplicates that are made up of real leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from unic.benchmark.datasets import Dataset
from unic.benchmark.field.situations import Situations
from unic.evaluation import Case
from unic.evaluation.splits import by_cultivar
from unic.learners.base import Learner
from unic.measurements import measure
from unic.purity import purity
from unic.similarity import similarity
from unic.task import Photo
from unic.verification import verify

PLOTS, LOTS = 300, 10  # of each kind; the lots for each model
SPLIT_CULTIVARS, SPLITS = 16, 2
TWIN = "its twin"

Checks = Iterator[tuple[str, list[bool]]]


@dataclass
class _Draws:
    photos: dict[str, list[Photo]]  # by cultivar
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def two(self, names: Sequence[str]) -> list[str]:
        return [names[i] for i in self.rng.choice(len(names), 2, replace=False)]

    def tagged(self, tag: str, cultivar: str, count: int) -> list[Photo]:
        own = self.photos[cultivar]
        drawn = self.rng.choice(len(own), count, replace=False)
        return [replace(own[i], cultivar=tag) for i in drawn]

    def having(self, count: int) -> list[str]:
        return [name for name, own in self.photos.items() if len(own) >= count]


def plots(learner: Learner, photos: Sequence[Photo]) -> Checks:
    draws = _Draws(by_cultivar(photos))
    wrong = ("does not match", "suspect")
    for check, own, others, findings in (
        ("Plots of 10 leaves with 2 strays, found mixed", 8, 2, ("mixed",)),
        ("Pure plots of 10, found mixed", 10, 0, ("mixed",)),
        ("Swapped plots of 3, found “does not match” or suspect", 0, 3, wrong),
        ("True plots of 3, so found", 3, 0, wrong),
    ):
        if len(names := draws.having(own + others)) > 1:
            cases = [
                Case(draws.tagged(tag, tag, own) + draws.tagged(tag, other, others), [])
                for tag, other in (draws.two(names) for _ in range(PLOTS))
            ]
            yield check, [one.finding in findings for one in verify(learner, cases)]


def lots(learner: Learner, photos: Sequence[Photo]) -> Checks:
    """The contaminants are of those cultivars in `photos` that `learner` lacks."""
    draws = _Draws(by_cultivar(photos))
    taught = [name for name in draws.having(20) if name in learner.labels]
    untaught = [name for name in draws.having(2) if name not in learner.labels]
    for turn in range(LOTS if taught and untaught else 0):
        tag, other = taught[turn % len(taught)], untaught[turn % len(untaught)]
        mixed, pure = (
            purity(learner, [Case([photo], []) for photo in lot])
            for lot in (
                draws.tagged(tag, other, 2) + draws.tagged(tag, tag, 18),
                draws.tagged(tag, tag, 20),
            )
        )
        distant = {one.plant for one in sorted(mixed.plants, key=lambda one: -one.distance)[:4]}
        yield "Lots of 20 with 2 untaught: both among the 4 most distant", [distant >= {0, 1}]
        yield "Those 2 called off-types", [one.off_type for one in mixed.plants if one.plant < 2]
        yield "Those lots rejected at 1% and 95%", [not mixed.accepted]
        yield "Pure lots of 20 rejected", [not pure.accepted]


def duplicates(situations: Situations, dataset: Dataset) -> Checks:
    """Half of one cultivar's plants get a second name. Where none is named, a leaf is a plant."""
    photos, rng = dataset.train + dataset.test, np.random.default_rng(0)
    for name in dataset.cultivars[:SPLIT_CULTIVARS] * SPLITS:
        plants = sorted({p.plant or p.digest for p in photos if p.cultivar == name})
        if not (half := set(rng.permutation(plants)[: len(plants) // 2])):
            continue
        split = [
            replace(p, cultivar=TWIN) if p.cultivar == name and (p.plant or p.digest) in half else p
            for p in photos
        ]
        pairs = similarity(situations.summed(split)).pairs(5)
        is_it = [set(pair.cultivars) == {name, TWIN} for pair in pairs]
        yield "A cultivar under two names: that pair first", [is_it[0]]
        yield "That pair among the first five", [any(is_it[:5])]
        said = any(pair.alike for pair, own in zip(pairs, is_it, strict=True) if own)
        yield "That pair called alike", [said]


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
