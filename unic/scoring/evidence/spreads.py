"""How the best scores of taught plants and of strangers lie, and what one score shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

LEAST_BETWEEN = 0.1  # of the variance. A plant's leaves share some, even if few plants hide it.
LEAST_REPEATS = 10  # further leaves of the same plants, to show how those vary.
USUAL_WITHIN = 0.5  # The share of the variance that is assumed without them. Real sets show more.
LEAST_VARIANCE = 1e-6
NEIGHBOUR = 0.25  # How far a stranger lies towards a cultivar, as a share of that one's score,
NOISE = 0.65  # and how much its leaves vary, as a share of the variance of taught ones.


@dataclass(frozen=True)
class Spread:
    """A Gaussian for the mean score of a plant's leaves."""

    mean: float
    between: NonNegativeFloat  # the variance between plants, which more leaves do not lower
    within: PositiveFloat  # and that between the leaves of one plant

    @classmethod
    def of(cls, plants: Sequence[np.ndarray]) -> Self:
        """From each plant's leaves' scores, by the analysis of variance."""
        scores = np.concatenate(plants).astype(np.float64)
        total = max(float(scores.var(ddof=1)) if len(scores) > 1 else 0, LEAST_VARIANCE)
        freedom = len(scores) - len(plants)
        squares = sum(float(np.square(own - own.mean()).sum()) for own in plants)
        within = squares / freedom if freedom >= LEAST_REPEATS else USUAL_WITHIN * total
        within = min(max(within, LEAST_BETWEEN * total), (1 - LEAST_BETWEEN) * total)
        return cls(float(scores.mean()), total - within, within)

    def variance(self, leaves: int) -> float:
        return self.between + self.within / leaves

    def deviation(self, leaves: int) -> float:
        return math.sqrt(self.variance(leaves))

    def log_density(self, score: float, leaves: int) -> float:
        variance = self.variance(leaves)
        return -((score - self.mean) ** 2 / variance + math.log(variance)) / 2

    def mixed(self, other: "Spread", share: float) -> "Spread":
        """Of plants from both, with `share` of them from `other`."""
        gap = other.mean - self.mean
        return Spread(
            mean=self.mean + share * gap,
            between=(1 - share) * self.between + share * (other.between + (1 - share) * gap**2),
            within=(1 - share) * self.within + share * other.within,
        )


def of_strangers(left_out: Spread | None, own: Spread, cultivars: int) -> Spread:
    """What to expect of strangers, from what the model's own cultivars got when `left_out`.

    They met one cultivar fewer than a real stranger does. That hardly matters among many, but
    among three it makes strangers look too unlike, and of two no pair is left. So with few, the
    estimate leans on what chance alone gives.
    """
    chance = _by_chance(own)
    if left_out is None:
        return chance

    def raised(found: float, least: float) -> float:
        return found + max(least - found, 0) * 2 / cultivars

    return Spread(
        mean=raised(left_out.mean, chance.mean),
        between=raised(left_out.between, chance.between),
        within=raised(left_out.within, chance.within),
    )


def _by_chance(own: Spread) -> Spread:
    """A stranger lies nearer to one of two cultivars by the size of a Gaussian draw."""
    position, noise = (NEIGHBOUR * own.mean) ** 2, NOISE * own.variance(1)
    kept = 1 - 2 / math.pi  # of a Gaussian's variance, by its absolute value
    mean = math.sqrt((1 - kept) * (position + noise))
    return Spread(mean, kept * position, kept * noise)


def evidence(score: float, leaves: int, own: Spread, strangers: Spread) -> float:
    """The log of how much likelier this mean score is for a taught plant than for a stranger.

    Two Gaussians of unequal width cross twice, so the score is held to where the ratio still rises.
    """
    if own.mean <= strangers.mean:
        return 0.0
    low = strangers.mean - strangers.deviation(leaves)
    high = own.mean + own.deviation(leaves)
    ours, theirs = own.variance(leaves), strangers.variance(leaves)
    if ours != theirs:
        turn = (strangers.mean * ours - own.mean * theirs) / (ours - theirs)
        low, high = (max(low, turn), high) if ours > theirs else (low, min(high, turn))
    score = min(max(score, low), high)
    return own.log_density(score, leaves) - strangers.log_density(score, leaves)
