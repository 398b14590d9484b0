"""What a model says of a claim that a plant or plot is some cultivar."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal[  # The most doubtful first.
    "does not match",
    "mixed",
    "suspect",
    "cannot tell",
    "not photographed",
    "cultivar not in the model",
    "matches",
]


@dataclass(frozen=True)
class Stray:
    """A leaf that is clearly not the claimed cultivar."""

    photo: int  # Its place among the plant's photos.
    looks_like: str | None  # None if it is like no known cultivar.
    probability: float  # Of the claim.


@dataclass(frozen=True)
class Finding:
    finding: Kind
    looks_like: str | None = None  # The best candidate, unless the leaves are like none.
    probability: float | None = None  # Of the claimed cultivar.
    reason: str = ""
    independent: bool = True  # False if the model has learned this plant and cannot unlearn it.
    rank: int | None = None  # Of the claimed cultivar among all, from 1.
    leaves: int = 0  # How many were judged.
    strays: Sequence[Stray] = ()
    more_leaves: int = 0  # To add before asking again. 0 if it is settled, or more will not help.

    @property
    def order(self) -> tuple[int, int, float]:
        """Sorts the most doubtful first."""
        return get_args(Kind).index(self.finding), not self.strays, self.probability or 0
