"""What a judge is given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class LeafScores:
    """Of one plant, with a row for each leaf.

    The learner's own `scores` rank the cultivars. Whether the best one fits better than it would
    fit a stranger is asked of the frozen sums, since only those can unlearn a cultivar and so show
    what strangers get.
    """

    scores: np.ndarray  # (leaves, cultivars)
    fits: np.ndarray  # (leaves, cultivars): by the frozen sums
    remoteness: np.ndarray  # (leaves,): from all that was learned
    strangeness: np.ndarray  # (leaves,): of the conditions in which it was photographed

    @classmethod
    def joined(cls, parts: Iterable["LeafScores"]) -> Self:
        by_field = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, by_field))

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def best_fits(self) -> np.ndarray:
        """Each leaf's fit to the cultivar that it scores best for."""
        return self.fits[np.arange(len(self)), self.scores.argmax(axis=1)]

    def take(self, leaves: slice | Sequence[int]) -> Self:
        return type(self)(*(getattr(self, one.name)[leaves] for one in fields(self)))

    def each(self) -> list[Self]:
        return [self.take([leaf]) for leaf in range(len(self))]
