"""What a model says of a photo or a plant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from unic.outlines import Ends, Outlines, Polygon

Verdict = Literal["identified", "uncertain", "unknown", "unreadable"]
Problem = Literal["no_leaf", "cut_off", "too_small", "blurred", "overexposed", "doubtful_outline"]

ADVICE: dict[Problem, str] = {
    "no_leaf": "No leaf was found. Put one whole leaf in the middle of the frame.",
    "cut_off": "The frame cuts the leaf off. Step back until all of its margin shows.",
    "too_small": "The leaf is too small in the photo. Come closer, or send the original file.",
    "blurred": "The leaf is blurred. Hold it still, and tap it on the screen to focus.",
    "overexposed": "The leaf is badly over-exposed. Shade it, or turn the flash off.",
    "doubtful_outline": "The outline is doubtful. Tap the leaf that you meant, or take it again.",
}


@dataclass(frozen=True)
class Candidate:
    cultivar: str
    probability: float
    variety: str | None = None  # The name of its group, if it is one variety with others.

    @property
    def name(self) -> str:
        return self.variety or self.cultivar


@dataclass(frozen=True)
class Answer:
    """`cultivar` is the best candidate whatever the verdict, and None only if unreadable."""

    verdict: Verdict
    candidates: Sequence[Candidate] = ()
    shortlist: Sequence[str] = ()  # What an uncertain answer cannot separate.
    leaves: Sequence["Answer"] = ()  # Each leaf's own answer; none if a photo was used whole.
    notes: Sequence[str] = ()
    reason: str | None = None  # Why the file is unreadable.
    problems: Sequence[Problem] = ()  # Why the photo cannot give a good answer.
    outside: Candidate | None = None  # What it looks like, if `among` leaves that out.
    untaught: float | None = None  # The probability that it is none of the taught cultivars.
    coverage: float | None = None  # How often such a shortlist holds a taught plant's cultivar.
    more_leaves: int = 0  # Of the same plant, which should settle an uncertain answer.
    ruled_out: str | None = None  # What the record of `outside` says against what was seen.
    # The recorded traits that would shorten the shortlist: for each, its names by their values.
    apart: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    found: Outlines = field(default_factory=Outlines, repr=False, compare=False)
    ends: Sequence[Ends] = field(default=(), repr=False, compare=False)  # If laid by midribs.

    @property
    def outlines(self) -> list[Polygon]:
        return self.found.polygons

    @property
    def advice(self) -> list[str]:
        """Each problem, and what to do about it."""
        return [ADVICE[problem] for problem in self.problems]

    @property
    def cultivar(self) -> str | None:
        return self.candidates[0].cultivar if self.candidates else None

    @property
    def probability(self) -> float | None:
        return self.candidates[0].probability if self.candidates else None

    @property
    def name(self) -> str | None:
        """The best candidate's, or its group's."""
        return self.candidates[0].name if self.candidates else None

    @property
    def leaves_disagree(self) -> bool:
        return len({leaf.name for leaf in self.leaves}) > 1
