"""What a model says of a photo or a plant."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import numpy as np

Verdict = Literal["identified", "uncertain", "unknown", "unreadable"]


@dataclass(frozen=True)
class Candidate:
    cultivar: str
    probability: float


@dataclass(frozen=True)
class Answer:
    """`cultivar` is the best candidate whatever the verdict, and None only if unreadable."""

    verdict: Verdict
    candidates: Sequence[Candidate] = ()
    shortlist: Sequence[str] = ()  # What an uncertain answer cannot separate.
    leaves: Sequence["Answer"] = ()  # Each leaf's own answer; none if a photo was used whole.
    notes: Sequence[str] = ()
    reason: str | None = None  # Why the file is unreadable.
    outlines: Sequence["np.ndarray"] = field(default=(), repr=False, compare=False)
    cutouts: Sequence[bytes] = field(default=(), repr=False, compare=False)  # As seen, in JPEG.

    @property
    def cultivar(self) -> str | None:
        return self.candidates[0].cultivar if self.candidates else None

    @property
    def probability(self) -> float | None:
        return self.candidates[0].probability if self.candidates else None

    @property
    def leaves_disagree(self) -> bool:
        return len({leaf.cultivar for leaf in self.leaves}) > 1
