"""The one judge, which weighs a plant's leaves. Every answer and finding is read off its result."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unic.errors import UnicError
from unic.names import variety_name
from unic.scoring.evidence import rates
from unic.scoring.evidence.calibration import Calibration, Fit
from unic.scoring.evidence.leaf_scores import LeafScores

ANOTHER_CROP = rates.log_odds(0.001)  # the evidence of a leaf that is foreign
LEAST_ELSEWHERE = rates.log_odds(0.2)  # In other conditions a low score may be the camera's doing.
WHOLLY_UNLIKE = 1.5  # The strangeness beyond `unlike_from` at which the usual fit counts no more.
SELF_TEST_NEEDS = (
    f"Its test takes {rates.LEAST_PHOTOS} of its photos at hand, with several plants each of at "
    "least two cultivars."
)
UNTESTED = (
    "This model has not been able to test itself, so it only puts the cultivars in order. "
    f"{SELF_TEST_NEEDS}"
)


@dataclass(frozen=True, eq=False)
class Judge:
    cultivars: Sequence[str]
    calibration: Calibration
    default_scale: float  # in place of a fitted one
    varieties: Sequence[Sequence[int]] = ()  # Groups of cultivars that count as one.
    confounded: bool = False  # Whether some cultivar was never photographed as others were.

    def weigh(self, leaves: LeafScores) -> "Weighing":
        return Weighing(self, leaves)

    def kin(self, label: int) -> Sequence[int]:
        """A cultivar, and those that are one variety with it."""
        return next((group for group in self.varieties if label in group), [label])

    def name(self, label: int) -> str:
        return variety_name(self.cultivars[one] for one in self.kin(label))

    def covers(self, label: int) -> bool:
        """Whether the calibration has seen how this cultivar's leaves score."""
        return not self._covered.isdisjoint(self.kin(label))

    def allowed(self, among: Collection[str] | None) -> np.ndarray:
        """A mask of the cultivars that may be the answer."""
        if not among:
            return np.ones(len(self.cultivars), dtype=bool)
        if strangers := set(among) - set(self.cultivars):
            raise UnicError(f"The model has not learned {', '.join(sorted(strangers))}.")
        allowed = np.isin(self.cultivars, list(among))
        for group in map(list, self.varieties):
            allowed[group] = allowed[group].any()
        return allowed

    @property
    def choices(self) -> int:
        """How many names it can give."""
        return len(self.cultivars) - sum(len(group) - 1 for group in self.varieties)

    @property
    def knows_its_coverage(self) -> bool:
        """A shortlist's coverage holds only among about as many cultivars as it was tested on."""
        tested = min(len(self._covered), self.calibration.among)
        return tested >= rates.COVERAGE * len(self.cultivars)

    @property
    def caveat(self) -> str | None:
        if not self.calibration.usual:
            return UNTESTED
        if untested := len(self.cultivars) - len(self._covered):
            return (
                f"This model could not test itself on {untested:,} of its {len(self.cultivars):,} "
                "cultivars, and is never sure of those. Teach it more photos of them."
            )
        return None

    @cached_property
    def _covered(self) -> set[int]:
        return set(self.calibration.covered)


@dataclass(frozen=True, eq=False)
class Weighing:
    """Two questions: is the plant of a taught cultivar at all, and if so, of which?"""

    judge: Judge
    leaves: LeafScores

    @cached_property
    def scores(self) -> np.ndarray:
        return self.leaves.scores.mean(axis=0, dtype=np.float64)

    @cached_property
    def is_foreign(self) -> bool:
        """Whether it lies further out than this crop's leaves do, with any camera."""
        limit = self.judge.calibration.foreign_from
        return bool(limit and self.leaves.remoteness.mean() > limit)

    @cached_property
    def is_unlike(self) -> bool:
        """Whether it was photographed unlike the leaves that were taught."""
        fitted = self.judge.calibration
        return bool(fitted.elsewhere and self.leaves.strangeness.mean() >= fitted.unlike_from)

    @cached_property
    def fits(self) -> list[Fit]:
        """Those that may describe the plant. If there are two, the more cautious one counts."""
        fitted = self.judge.calibration
        if not fitted.usual or not fitted.elsewhere:
            return [fitted.usual] if fitted.usual else []
        if self.is_unlike:  # By degrees, since a stranger's own look can pass for another camera.
            beyond = float(self.leaves.strangeness.mean()) - fitted.unlike_from
            if beyond >= WHOLLY_UNLIKE:
                return [fitted.elsewhere]
            return [fitted.usual.mixed(fitted.elsewhere, beyond / WHOLLY_UNLIKE)]
        if self.judge.confounded:  # Its own cultivar may never have been seen in this set-up.
            return [fitted.usual, fitted.elsewhere]
        return [fitted.usual]

    def evidence(self, label: int, leaves: int | None = None) -> float:
        """How much better the leaves fit a cultivar than a stranger's would, as log odds.

        With a number of `leaves`, what so many would show that scored as these do.
        """
        if self.is_foreign:
            return ANOTHER_CROP
        if not self.fits or not self.judge.covers(label):
            return 0.0
        nearest = max(self.judge.kin(label), key=self.scores.item)
        mean = float(self.leaves.fits[:, nearest].mean())
        opinions = [fit.evidence(mean, leaves or len(self.leaves)) for fit in self.fits]
        agreed = 0.0 if min(opinions) < 0 < max(opinions) else min(opinions, key=abs)
        return max(agreed, LEAST_ELSEWHERE) if self.is_unlike else agreed

    def taught(self, label: int) -> float:
        """The probability that it is no stranger, if that is as likely as not beforehand."""
        return (1 + math.tanh(self.evidence(label) / 2)) / 2

    def shares(self, allowed: np.ndarray | None = None) -> np.ndarray:
        """Each cultivar's probability if it is one of those `allowed`. Kin have their sum."""
        scales = [fit.scale_for(len(self.leaves)) for fit in self.fits]
        logits = min(scales, default=self.judge.default_scale) * self.scores
        if allowed is not None:
            logits = np.where(allowed, logits, -np.inf)
        odds = np.exp(logits - logits.max())
        shares = odds / odds.sum()
        for group in map(list, self.judge.varieties):
            shares[group] = shares[group].sum()
        return shares

    @cached_property
    def ranking(self) -> np.ndarray:
        """The likeliest first, and of each variety only its best accession."""
        order = np.lexsort((-self.scores, -self.shares()))
        lesser = [
            label
            for group in self.judge.varieties
            for label in sorted(group, key=self.scores.item)[:-1]
        ]
        return order[~np.isin(order, lesser)]

    @property
    def best(self) -> int:
        return int(self.ranking[0])

    @property
    def is_stranger(self) -> bool:
        return self.taught(self.best) <= rates.SUSPECT

    @property
    def can_be_sure(self) -> bool:
        """Whether a usual taught plant would be identified from as many leaves as are asked for."""
        most, sure = rates.LEAF_COUNTS[-1], rates.log_odds(rates.SURE)
        return bool(self.fits) and all(f.evidence(f.own.mean, most) >= sure for f in self.fits)

    def more_leaves(self, label: int) -> int:
        """How many to add in order to settle whether it is this cultivar; 0 if none would."""
        if self.is_foreign or not self.judge.covers(label):
            return 0
        with_most = self.evidence(label, rates.LEAF_COUNTS[-1])
        would_settle = not rates.log_odds(rates.SUSPECT) < with_most < rates.log_odds(rates.SURE)
        return rates.leaves_to_add(len(self.leaves)) if would_settle or self.can_be_sure else 0
