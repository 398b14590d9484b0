"""Which accessions the leaves cannot tell apart. It takes a model's sums alone, and no photo."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from unic.errors import UnicError
from unic.scoring.scorer import Scorer
from unic.scoring.sums import votes
from unic.scoring.sums.experts import Experts
from unic.scoring.sums.statistics import Centres

ALIKE_BELOW = 0.35  # A distance,
DISTINCT_FROM = 0.7  # and one that the plants of a single variety hardly ever reach,
FROM_FEW = 7  # but for this, over the accessions' number and the root of the pair's fewer leaves.
LEAST_LEAVES = 2  # of an accession, or nothing shows how it varies
LEAST_SIGNAL = 0.2  # of a mean's squared length, however much chance could explain
BY_CHANCE = 2  # Two halves of one accession differ by up to this many times their leaves' chance.
MOST_PAIRS = 2000  # that are listed
MEASURES = {"form": 0.075, "proportion": 0.025, "size": 0.025}  # weights

Join = tuple[int, int, float]  # Two nodes, and their distance. The cultivars are the first nodes.


@dataclass(frozen=True)
class Pair:
    cultivars: tuple[str, str]
    distance: float  # 0 is as alike as an accession is to itself; unrelated ones are near 1.
    alike: bool | None  # None unless the leaves show them to be alike, or distinct.


@dataclass(frozen=True)
class Similarity:
    cultivars: list[str]
    distances: np.ndarray  # (cultivars, cultivars). Chance takes some below 0.
    leaves: np.ndarray  # (cultivars,): 0 for all where the model cannot tell how leaves vary

    @property
    def judged(self) -> np.ndarray:
        return self.leaves >= LEAST_LEAVES

    def pair(self, first: int, second: int) -> Pair:
        distance = max(0.0, float(self.distances[first, second]))
        leaves, alike = float(self.leaves[[first, second]].min()), None
        if leaves >= LEAST_LEAVES:
            # Few leaves lie apart by chance, and few accessions give no middle to measure from.
            allowance = FROM_FEW / (len(self.cultivars) * leaves**0.5)
            if distance < ALIKE_BELOW:
                alike = True
            elif distance >= DISTINCT_FROM + allowance:
                alike = False
        return Pair((self.cultivars[first], self.cultivars[second]), distance, alike)

    def pairs(self, least: int = 20, most: int = MOST_PAIRS) -> list[Pair]:
        """The nearest first: the alike ones up to `most`, and more if there are not `least`."""
        firsts, seconds = np.triu_indices(len(self.cultivars), 1)
        distances = self.distances[firsts, seconds]
        alike = (distances < ALIKE_BELOW) & self.judged[firsts] & self.judged[seconds]
        count = min(max(least, min(most, int(alike.sum()))), len(distances))
        nearest = np.argpartition(distances, count - 1)[:count]
        return [self.pair(firsts[i], seconds[i]) for i in sorted(nearest, key=distances.item)]

    def tree(self) -> list[Join]:
        """By average linkage (UPGMA)."""
        from scipy.cluster.hierarchy import linkage

        distances = self.distances[np.triu_indices(len(self.cultivars), 1)].astype(np.float64)
        least = min(distances.min(), 0)  # SciPy takes none below 0. A shift changes no join.
        joins = linkage(distances - least, method="average")
        return [(int(a), int(b), max(0.0, float(height + least))) for a, b, height, _ in joins]


def similarity(learner: Scorer) -> Similarity:
    sums, count = learner.frozen, len(learner.cultivars)
    if count < 2 or not learner.traits.keeps_statistics:
        raise UnicError("To compare accessions, a model must keep the statistics of at least two.")
    leaves = sums.counts / len(learner.encoder.teaching)
    if count == 2:
        distances = _of_two(sums, leaves)
    else:
        experts = sums.centres()
        distances = _by_direction(experts[0])
        for centres in experts[1:]:  # One at a time: each is as large as the result.
            distances += _by_direction(centres)
        distances /= len(experts)
        for name, block in sums.measures.items():
            distances += MEASURES[name] * votes.apart(block, count)
    counted = torch.zeros(count) if sums.borrows else leaves
    symmetric = (distances + distances.T).numpy() / 2
    return Similarity(list(learner.cultivars), symmetric, counted.numpy())


def _by_direction(centres: Centres) -> Tensor:
    """One less the cosine between the ways in which two means leave the collection's middle.

    Variation within an accession lengthens its mean, and so lowers its cosines. That is undone.
    """
    squares = centres.means.square().sum(dim=1)
    signal = (squares - centres.noise).maximum(LEAST_SIGNAL * squares).clamp(min=1e-12)
    directions = centres.means / signal.sqrt()[:, None]
    return 1 - directions @ directions.T


def _of_two(sums: Experts, leaves: Tensor) -> Tensor:
    """Two accessions alone always leave their middle in opposite ways, however near they lie."""
    squares = ((sums.means[0] - sums.means[1]) / sums.spread).square().mean()
    times_chance = squares / (1 / leaves).sum()
    return (1 - torch.eye(2)) * (ALIKE_BELOW * times_chance / BY_CHANCE).clamp(max=2)
