"""From a model's scores to its answers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unic.answers import Answer, Candidate
from unic.errors import UnicError
from unic.scoring.calibration import MIN_PHOTOS, Calibration, softmax

CANDIDATES = 5
UNCALIBRATED = (
    "This model has too few photos to know how sure it can be, so it claims no certainty. It "
    f"needs two cultivars, and {MIN_PHOTOS} photos that it can hold out and test itself on."
)


@dataclass(frozen=True)
class Judge:
    """Gives a model's scores their meaning."""

    cultivars: Sequence[str]
    calibration: Calibration | None
    default_scale: float

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        scale = self.calibration.scale if self.calibration else self.default_scale
        return softmax(scale * scores.astype(np.float64))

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
        return np.isin(self.cultivars, list(among))

    def combine(self, leaves: np.ndarray, allowed: np.ndarray) -> Answer:
        """One answer from the scores of several leaves of a plant: (leaves, cultivars)."""
        each = [self.answer(scores, allowed) for scores in leaves]
        if len(each) == 1:
            return replace(each[0], leaves=each)
        answer = replace(self.answer(leaves.mean(axis=0), allowed), leaves=each)
        if answer.leaves_disagree:
            note = "The leaves disagree. Check that they come from one plant."
            answer = replace(answer, notes=[*answer.notes, note])
            if len({leaf.cultivar for leaf in each if leaf.verdict == "identified"}) > 1:
                named = list(dict.fromkeys(str(leaf.cultivar) for leaf in each))
                answer = replace(answer, verdict="uncertain", shortlist=named)
        return answer

    def answer(self, scores: np.ndarray, allowed: np.ndarray) -> Answer:
        probabilities = self.probabilities(np.where(allowed, scores, -np.inf))
        order = np.argsort(-np.where(allowed, scores, -np.inf), kind="stable")
        order = order[: min(CANDIDATES, allowed.sum())]
        candidates = [Candidate(self.cultivars[i], float(probabilities[i])) for i in order]
        notes = [self.caveat] if self.caveat else []
        fitted = self.calibration
        if fitted and scores[order[0]] < fitted.unknown_below:
            return Answer("unknown", candidates, notes=notes)
        if fitted and self.probabilities(scores)[allowed].sum() < fitted.mismatch_below:
            notes.append("It looks more like a cultivar outside the list that you gave.")
        elif fitted and candidates[0].probability >= fitted.identified_from:
            return Answer("identified", candidates, notes=notes)
        needed = int(np.searchsorted(probabilities[order].cumsum(), 0.95)) + 1
        shortlist = [candidate.cultivar for candidate in candidates[: max(2, needed)]]
        return Answer("uncertain", candidates, shortlist, notes=notes)
