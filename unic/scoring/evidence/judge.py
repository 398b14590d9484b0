"""From a model's scores to its answers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unic.answers import Answer, Candidate
from unic.errors import UnicError
from unic.names import variety_name
from unic.scoring.evidence.calibration import MIN_PHOTOS, Calibration, Thresholds, softmax

CANDIDATES = 5
OUTSIDE_FROM = 0.8  # A cultivar this probable is named, although a list leaves it out.
BARELY = 0.05  # An experts' score that is weak by less than this is only uncertain.
UNCALIBRATED = (
    "This model has too few photos to know how sure it can be, so it claims no certainty. It "
    f"needs two cultivars, and {MIN_PHOTOS} photos that it can hold out and test itself on."
)
OUTSIDE = "It looks more like a cultivar outside the list that you gave."
UNLIKE = (
    "This was photographed unlike the leaves that the model was taught, so the name is only a best "
    "guess. Photograph it as those were, or teach a few known plants from this set-up."
)


@dataclass(frozen=True)
class Judge:
    """Gives a model's scores their meaning."""

    cultivars: Sequence[str]
    calibration: Calibration | None
    default_scale: float
    least_certainty: float = 0  # for "identified", whatever the calibration says
    varieties: Sequence[Sequence[int]] = ()  # Groups of cultivars that count as one.
    unlike: bool = False  # Whether the photo at hand was taken unlike those taught,
    foreign: bool = False  # and whether its leaf is further from them than any camera explains.

    def under(self, signs: np.ndarray) -> "Judge":
        """The judge of a photo or plant with these `Match.signs`, or with a row of them a leaf."""
        if not self.calibration or not (elsewhere := self.calibration.elsewhere):
            return self
        familiarity, strangeness = np.atleast_2d(signs).mean(axis=0)
        unlike, foreign = (
            strangeness >= elsewhere.unlike_from,
            familiarity < elsewhere.foreign_below,
        )
        return replace(self, unlike=bool(unlike), foreign=bool(foreign))

    @property
    def thresholds(self) -> Thresholds | None:
        return self.calibration.elsewhere if self.calibration and self.unlike else self.calibration

    def is_weak(self, score: float) -> bool:
        """Whether a best score is lower than a known cultivar's leaves get."""
        return bool(self.thresholds and score < self.thresholds.unknown_below)

    def is_stranger(self, score: float) -> bool:
        """Other conditions lower every score, so there a weak one does not show a stranger."""
        margin = BARELY if self.calibration and self.calibration.elsewhere else 0
        return self.foreign or (self.is_weak(score + margin) and not self.unlike)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        scale = self.thresholds.scale if self.thresholds else self.default_scale
        return softmax(scale * scores.astype(np.float64))

    def kin(self, label: int) -> Sequence[int]:
        """A cultivar, and those that are one variety with it."""
        return next((group for group in self.varieties if label in group), [label])

    def name(self, label: int) -> str:
        return variety_name(self.cultivars[one] for one in self.kin(label))

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """The probabilities, with each member of a group given that of the whole."""
        shares = self.probabilities(scores)
        for group in map(list, self.varieties):
            shares[group] = shares[group].sum()
        return shares

    def ranking(self, scores: np.ndarray) -> np.ndarray:
        """The likeliest first, and of each group only its best. None has the score -inf."""
        scores, shares = scores.copy(), self.shares(scores)
        for group in self.varieties:
            scores[sorted(group, key=lambda label: -scores[label])[1:]] = -np.inf
        order = np.lexsort((-scores, -shares))
        return order[np.isfinite(scores[order])]

    def candidates(self, scores: np.ndarray, shares: np.ndarray) -> list[Candidate]:
        return [
            Candidate(
                self.cultivars[i], float(shares[i]), self.name(i) if self.kin(i)[1:] else None
            )
            for i in self.ranking(scores)[:CANDIDATES]
        ]

    @property
    def caveat(self) -> str | None:
        if not self.calibration:
            return UNCALIBRATED
        if self.calibration.cultivars < len(self.cultivars):
            return (
                f"This model's calibration covers {self.calibration.cultivars} of its "
                f"{len(self.cultivars)} cultivars, so its probabilities may be off."
            )
        return None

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

    def combine(self, leaves: np.ndarray, signs: np.ndarray, allowed: np.ndarray) -> Answer:
        """One answer from the scores of several leaves of a plant: (leaves, cultivars)."""
        each = [
            self.under(own).answer(scores, allowed)
            for scores, own in zip(leaves, signs, strict=True)
        ]
        if len(each) == 1:
            return replace(each[0], leaves=each)
        answer = replace(self.under(signs).answer(leaves.mean(axis=0), allowed), leaves=each)
        if answer.leaves_disagree:
            note = "The leaves disagree. Check that they come from one plant."
            answer = replace(answer, notes=[*answer.notes, note])
            if len({leaf.name for leaf in each if leaf.verdict == "identified"}) > 1:
                named = list({leaf.name: str(leaf.cultivar) for leaf in each}.values())
                answer = replace(answer, verdict="uncertain", shortlist=named)
        return answer

    def answer(self, scores: np.ndarray, allowed: np.ndarray) -> Answer:
        """A list narrows the candidates, but has no say in whether the leaf is a stranger."""
        listed, notes = np.where(allowed, scores, -np.inf), [self.caveat] if self.caveat else []
        outside = self._outsider(scores, allowed)
        # Shared out among the list, the probabilities of an outsider's leaf would look sure.
        candidates = self.candidates(listed, self.shares(scores if outside else listed))
        if self.is_stranger(scores.max()):
            return Answer("unknown", candidates, notes=notes)
        fitted = self.thresholds
        if outside:
            notes.append(OUTSIDE)
        elif (
            fitted
            and candidates[0].probability >= max(fitted.identified_from, self.least_certainty)
            and not self.is_weak(listed.max())
        ):
            return Answer("identified", candidates, notes=notes)
        elif self.unlike:
            notes.append(UNLIKE)
        covered = np.cumsum([one.probability for one in candidates])
        needed = int(np.searchsorted(covered, 0.95)) + 1
        shortlist = [candidate.cultivar for candidate in candidates[: max(2, needed)]]
        return Answer("uncertain", candidates, shortlist, notes=notes, outside=outside)

    def _outsider(self, scores: np.ndarray, allowed: np.ndarray) -> Candidate | None:
        """The best of all cultivars, if the list leaves it out and has no likely one."""
        if allowed[scores.argmax()]:
            return None
        best = self.candidates(np.where(allowed, -np.inf, scores), self.shares(scores))[0]
        fitted, listed = self.thresholds, self.probabilities(scores)[allowed].sum()
        implausible = fitted and listed < fitted.mismatch_below
        return best if implausible or best.probability >= OUTSIDE_FROM else None
