"""What a model has found out about its own scores, by testing itself. It is saved with it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from unic.scoring.evidence import rates
from unic.scoring.evidence.spreads import Spread, evidence

# What was held out: single leaves, whole plants, whole trials, or leaves in their degraded views.
TestedOn = Literal["views", "leaves", "plants", "trials"]
# How far a shortlist reaches below the best score, for the first few of `rates.LEAF_COUNTS`.
Gaps = Annotated[list[NonNegativeFloat], Field(min_length=1)]


@dataclass(frozen=True)
class Fit:
    """For photos that were taken in one kind of conditions."""

    own: Spread  # of the best fit that a taught plant gets
    strangers: Spread  # and of a stranger's
    scale: PositiveFloat  # Among the taught cultivars, a leaf's odds are exp(scale × score).
    gaps: Gaps
    tested_on: TestedOn

    def evidence(self, fit: float, leaves: int) -> float:
        all_odd = leaves * math.log(rates.ODD_LEAVES)
        return max(evidence(fit, leaves, self.own, self.strangers), all_odd)

    def scale_for(self, leaves: int) -> float:
        """More leaves sharpen the odds as far as they steady the mean."""
        return self.scale * self.own.variance(1) / self.own.variance(leaves)

    def gap_for(self, leaves: int) -> float:
        reached = sum(count <= leaves for count in rates.LEAF_COUNTS)
        return self.gaps[:reached][-1]

    def mixed(self, other: "Fit", share: float) -> "Fit":
        """For the cultivars of both, `share` of them `other`'s. The shortlist suits the harder."""
        both = self.tested_on, other.tested_on
        return Fit(
            own=self.own.mixed(other.own, share),
            strangers=self.strangers.mixed(other.strangers, share),
            scale=self.scale ** (1 - share) * other.scale**share,
            gaps=[max(self.gap_for(n), other.gap_for(n)) for n in rates.LEAF_COUNTS],
            tested_on=min(both, key=("views", "leaves", "plants", "trials").index),
        )


@dataclass(frozen=True)
class Ability:
    """How held-out plants fared with so many leaves. All but the first two are shares."""

    leaves: int
    shortlist_length: float
    shortlist_holds: float  # the true cultivar
    named: float  # rightly, of the taught plants
    misnamed: float
    swaps_flagged: float  # of plants under another taught cultivar's tag
    true_tags_flagged: float
    strangers_noticed: float | None  # None with two cultivars, of which none can be left out.
    strangers_named: float | None

    def mixed(self, other: "Ability", share: float) -> "Ability":
        figures: dict[str, Any] = {}
        for name in (one.name for one in fields(self)[1:]):
            ours, theirs = getattr(self, name), getattr(other, name)
            if ours is None or theirs is None:
                figures[name] = theirs if ours is None else ours
            else:
                figures[name] = ours + share * (theirs - ours)
        return replace(self, **figures)


@dataclass(frozen=True)
class Calibration:
    """With no `usual` fit, nothing could be held out, and it only knows another crop's leaf."""

    foreign_from: PositiveFloat | None = None  # A remoteness.
    usual: Fit | None = None
    elsewhere: Fit | None = None  # For a photo that was taken unlike the taught ones,
    unlike_from: NonNegativeFloat = 0  # which is one with this strangeness.
    covered: list[int] = field(default_factory=list)  # The cultivars that the fits speak for,
    among: int = 0  # and how many the model had when it was last tested.
    photos: int = 0  # that were held out
    abilities: list[Ability] = field(default_factory=list)

    def is_behind(self, cultivars: int) -> bool:
        """Whether a model has grown, or come from an earlier release, since it tested itself."""
        return self.among < cultivars

    def relabelled(self, labels: Sequence[int]) -> "Calibration":
        """With cultivar i as `labels[i]`, which several may share."""
        return replace(self, covered=sorted({labels[label] for label in self.covered}))

    def joined(self, newer: "Calibration") -> "Calibration":
        """`newer`, and this one for as many cultivars as only it covers."""
        foreign_from = newer.foreign_from or self.foreign_from
        if self.usual and not newer.usual:
            return replace(self, foreign_from=foreign_from)
        covered = sorted({*self.covered, *newer.covered})
        if not self.usual or not newer.usual or len(covered) == len(newer.covered):
            return replace(newer, foreign_from=foreign_from)
        share, only_ours = len(newer.covered) / len(covered), len(covered) - len(newer.covered)
        pairs = zip(self.abilities, newer.abilities, strict=False)
        return Calibration(
            foreign_from=max(self.foreign_from or 0, newer.foreign_from or 0) or None,
            usual=self.usual.mixed(newer.usual, share),
            elsewhere=(
                self.elsewhere.mixed(newer.elsewhere, share)
                if self.elsewhere and newer.elsewhere
                else self.elsewhere or newer.elsewhere
            ),
            unlike_from=max(self.unlike_from, newer.unlike_from),
            covered=covered,
            among=max(self.among, newer.among),
            photos=newer.photos + round(self.photos * only_ours / len(self.covered)),
            abilities=[ours.mixed(theirs, share) for ours, theirs in pairs],
        )
