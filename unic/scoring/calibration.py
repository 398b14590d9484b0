"""Turning scores into probabilities and verdicts, with values fitted on held-out photos."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat

MIN_PHOTOS = 20
UNKNOWN_RATE = 0.03  # The share of known cultivars' photos that may be called unknown.
WRONG_RATE = 0.02  # The share of "identified" answers that may be wrong.
MISMATCH_RATE = 0.01  # The share of true claims that may be called mismatches.
LEAST_CERTAINTY = 0.7  # However well the held-out photos did, nothing less is "identified".
IMPLAUSIBLE = 0.05  # And no claim that is more probable than this is a mismatch.


@dataclass(frozen=True)
class Calibration:
    scale: PositiveFloat  # Probabilities are the softmax of scale × scores.
    unknown_below: float  # A best score.
    identified_from: float  # A probability.
    mismatch_below: float  # The probability of a claimed cultivar.
    photos: int  # How many held-out photos it was fitted on,
    cultivars: int  # and among how many of the model's cultivars they were drawn.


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
