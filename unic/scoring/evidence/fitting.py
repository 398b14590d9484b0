"""From held-out plants' scores to the few numbers that a judge works with."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from unic.scoring.evidence import rates, spreads
from unic.scoring.evidence.calibration import Fit, TestedOn
from unic.scoring.evidence.leaf_scores import LeafScores
from unic.scoring.evidence.spreads import Spread

LEAST_PLANTS = 10  # Fewer sets of leaves do not show what nine in ten of them need.
LEAST_STRANGE = 3.5  # However alike the taught photos were, nothing nearer counts as unlike them.
FOREIGN_MARGIN = 1.15  # Real cameras take a leaf further out than its degraded views do.


class Plant(NamedTuple):
    """Held-out leaves of one plant. Where plants have no names, of one cultivar in one trial."""

    label: int
    leaves: LeafScores


def fit(own: Sequence[Plant], strangers: Sequence[Plant], tested_on: TestedOn) -> Fit:
    """`own` were scored without their plant, and `strangers` without their cultivar."""
    cultivars, taught = own[0].leaves.scores.shape[1], spread_of(own)
    left_out = spread_of(strangers) if strangers and cultivars > 2 else None
    return Fit(
        own=taught,
        strangers=spreads.of_strangers(left_out, taught, cultivars),
        scale=_scale(own),
        gaps=gaps(own),
        tested_on=tested_on,
    )


def spread_of(plants: Sequence[Plant]) -> Spread:
    return Spread.of([one.leaves.best_fits for one in plants])


def gaps(plants: Sequence[Plant]) -> list[float]:
    """For each number of leaves, how far below the best score a shortlist must reach.

    This is split conformal prediction: the quantile allows for the size of the sample.
    """
    found: list[float] = []
    for count in rates.LEAF_COUNTS:
        means = [(label, some.scores.mean(axis=0)) for label, some in sets_of(plants, count)]
        if found and len(means) < LEAST_PLANTS * count:
            break
        needed = sorted(float(scores.max() - scores[label]) for label, scores in means)
        distinct = len(needed) / count  # The sets overlap.
        share = min(1, rates.COVERAGE * (distinct + 1) / distinct)
        found.append(needed[math.ceil(share * len(needed)) - 1])
    return found


def sets_of(plants: Sequence[Plant], count: int) -> Iterator[Plant]:
    """Each leaf with the next ones of its plant, going round, where the plant has so many."""
    for label, leaves in plants:
        if len(leaves) >= count:
            for first in range(len(leaves)):
                yield Plant(label, leaves.take([(first + i) % len(leaves) for i in range(count)]))


def unlike_from(plants: Sequence[Plant]) -> float:
    strangeness = np.concatenate([one.leaves.strangeness for one in plants])
    return max(LEAST_STRANGE, float(np.quantile(strangeness, 1 - rates.UNLIKE)))


def foreign_from(strangers: Sequence[Plant]) -> float | None:
    """The remoteness that hardly any untaught leaf of this crop reaches, in any of its views."""
    if sum(len(one.leaves) for one in strangers) < LEAST_PLANTS:
        return None
    remoteness = np.concatenate([one.leaves.remoteness for one in strangers])
    return FOREIGN_MARGIN * float(np.quantile(remoteness, 1 - rates.FOREIGN))


def _scale(plants: Sequence[Plant]) -> float:
    """The scale of least cross-entropy.

    The targets allow for half a mistake, so that n right answers never claim more certainty than
    n leaves can show.
    """
    from scipy.optimize import minimize_scalar
    from scipy.special import logsumexp

    scores = np.concatenate([one.leaves.scores for one in plants]).astype(np.float64)
    labels = np.concatenate([np.full(len(one.leaves), one.label) for one in plants])
    is_true = labels[:, None] == np.arange(scores.shape[1])
    rivals = np.where(is_true, -np.inf, scores).max(axis=1)
    doubt = 0.5 / (len(labels) + 1)
    target = (1 - doubt) * scores[is_true].mean() + doubt * rivals.mean()

    def cross_entropy(log_scale: float) -> float:
        scale = math.exp(log_scale)
        return float(logsumexp(scale * scores, axis=1).mean() - scale * target)

    bounds = math.log(1e-2), math.log(1e3)
    return math.exp(minimize_scalar(cross_entropy, bounds=bounds, method="bounded").x)
