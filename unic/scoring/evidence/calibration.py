"""Turning scores into probabilities and verdicts, with values fitted on held-out photos."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from pydantic import PositiveFloat

MIN_PHOTOS = 20
UNKNOWN_RATE = 0.03  # The share of known cultivars' photos that may be called unknown.
WRONG_RATE = 0.02  # The share of "identified" answers that may be wrong.
MISMATCH_RATE = 0.01  # The share of true claims that may be called mismatches.
LEAST_CERTAINTY = 0.7  # However well the held-out photos did, nothing less is "identified".
IMPLAUSIBLE = 0.05  # And no claim that is more probable than this is a mismatch.

# For a model that measures a photo's conditions:
UNLIKE_RATE = 0.1  # The share of the taught photos that may count as photographed unlike the rest.
LEAST_STRANGE = 3.5  # However alike the taught photos were, nothing nearer counts as unlike them.
FOREIGN = 0.8  # of the least familiarity that degraded views had: no camera takes a leaf so far
DOUBTED_RATE = 0.2  # In other conditions, a leaf must beat this share of the degraded views.
WARY_CERTAINTY = 0.85  # Most held-out photos share their trial with taught ones, which flatters.
CONFOUNDED_CERTAINTY = 0.95  # No held-out photo shows a cultivar through the others' camera.


class Evidence(NamedTuple):
    scores: np.ndarray  # (photos, cultivars)
    labels: np.ndarray  # (photos,)
    signs: np.ndarray  # (photos, 2): familiarity and strangeness


@dataclass(frozen=True)
class Thresholds:
    scale: PositiveFloat  # Probabilities are the softmax of scale × scores.
    unknown_below: float  # A best score.
    identified_from: float  # A probability.
    mismatch_below: float  # The probability of a claimed cultivar.


@dataclass(frozen=True)
class Elsewhere(Thresholds):
    """For a photo unlike those taught. Below this `unknown_below`, it is only uncertain."""

    unlike_from: float  # A strangeness.
    foreign_below: float  # A familiarity, below which a leaf is unknown in any conditions.


@dataclass(frozen=True)
class Calibration(Thresholds):
    photos: int  # How many held-out photos it was fitted on,
    cultivars: int  # and among how many of the model's cultivars they were drawn.
    elsewhere: Elsewhere | None = None


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def calibrate(scores: np.ndarray, labels: np.ndarray, cultivars: int) -> Calibration | None:
    """Fit on held-out `scores`, (photos, cultivars), or return None if they are too few."""
    if len(labels) < MIN_PHOTOS or scores.shape[1] < 2:
        return None
    scores = scores.astype(np.float64)
    scale = _fit_scale(scores, labels)
    probabilities = softmax(scale * scores)
    of_truth = probabilities[np.arange(len(labels)), labels]
    return Calibration(
        scale=scale,
        unknown_below=float(np.quantile(scores.max(axis=1), UNKNOWN_RATE)),
        identified_from=_certain_from(probabilities.max(axis=1), scores.argmax(axis=1) != labels),
        mismatch_below=min(IMPLAUSIBLE, float(np.quantile(of_truth, MISMATCH_RATE))),
        photos=len(labels),
        cultivars=cultivars,
    )


def unlike_from(usual: Evidence) -> float:
    return max(LEAST_STRANGE, float(np.quantile(usual.signs[:, 1], 1 - UNLIKE_RATE)))


def for_any_conditions(
    usual: Evidence, other: Evidence, unlike_from: float, cultivars: int
) -> Calibration | None:
    """Fit on held-out photos that are like those taught, and on `other` ones that are not."""
    here, there = (calibrate(one.scores, one.labels, cultivars) for one in (usual, other))
    if not here or not there:
        return None
    elsewhere = Elsewhere(
        scale=there.scale,
        unknown_below=float(np.quantile(other.scores.max(axis=1), DOUBTED_RATE)),
        identified_from=max(there.identified_from, WARY_CERTAINTY),
        mismatch_below=there.mismatch_below,
        unlike_from=unlike_from,
        foreign_below=FOREIGN * float(np.quantile(other.signs[:, 0], UNKNOWN_RATE)),
    )
    certain = max(here.identified_from, WARY_CERTAINTY)
    return replace(here, identified_from=certain, elsewhere=elsewhere)


def _fit_scale(scores: np.ndarray, labels: np.ndarray) -> float:
    """The scale of least cross-entropy, by bisection on its slope.

    The targets allow for half a mistake, so that n right answers never claim more certainty
    than n photos can show.
    """
    doubt = 0.5 / (len(labels) + 1)
    truth = scores[np.arange(len(labels)), labels]
    rivals = scores.copy()
    rivals[np.arange(len(labels)), labels] = -np.inf
    target = ((1 - doubt) * truth + doubt * rivals.max(axis=1)).mean()
    low, high = 1e-2, 1e3
    for _ in range(24):
        middle = (low * high) ** 0.5
        expected = (softmax(middle * scores) * scores).sum(axis=1).mean()
        low, high = (middle, high) if expected < target else (low, middle)
    return low


def _certain_from(confidence: np.ndarray, wrong: np.ndarray) -> float:
    """The lowest probability above which few enough answers were wrong; 2 if there is none."""
    order = np.argsort(-confidence)
    count = np.arange(1, len(order) + 1)
    good = np.flatnonzero((wrong[order].cumsum() <= WRONG_RATE * count) & (count >= 10))
    if not len(good):
        return 2.0
    if good[-1] == len(order) - 1:
        return LEAST_CERTAINTY
    return max(LEAST_CERTAINTY, float(confidence[order][good[-1]]))
