"""Is this plant the cultivar that its tag says?"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np

from unic.answers import ADVICE, Problem
from unic.evaluation import holdout
from unic.evaluation.holdout import Case
from unic.findings import Finding, Kind, Stray
from unic.progress import Progress, Step, quiet
from unic.scoring.evidence.calibration import MISMATCH_RATE, UNKNOWN_RATE
from unic.scoring.evidence.judge import UNLIKE, Judge
from unic.scoring.scorer import Scorer
from unic.scoring.scores import Scored, joined
from unic.tolerances import tolerated

__all__ = ["Finding", "verify"]

SUSPECT_BELOW = 0.25  # The claim's probability, while one other cultivar has half.
OTHER_STAGE = "But the claimed cultivar was never taught at this stage."


def verify(learner: Scorer, plants: Sequence[Case], progress: Progress = quiet) -> list[Finding]:
    """A finding for each plant. Its photos carry the claim; `without` are its learned photos."""
    seen, judge, stages = holdout.learned(learner), learner.judge, defaultdict(set)
    for lesson in learner.lessons:
        for taught, stage in lesson.taught:
            stages[taught].add(stage)

    photos, faults = {photo.digest: photo for plant in plants for photo in plant.photos}, {}
    for done, (digest, photo) in enumerate(photos.items()):
        progress(Step("Examining photos", done, len(photos)))
        faults[digest] = learner.encoder.outliner.problems(photo, progress)
    findings, scores = [], holdout.score_each(learner, plants, progress)
    for plant, (scored, apart) in zip(plants, scores, strict=True):
        label = learner.labels.get(plant.photos[0].cultivar)
        found = _of_photos(judge, scored, [faults[photo.digest] for photo in plant.photos], label)
        known = set() if label is None else set().union(*(stages[i] for i in judge.kin(label)))
        untaught = {photo.stage for photo in plant.photos} - known - {None}
        if found.finding in ("does not match", "suspect") and untaught and known != {None}:
            found = replace(found, finding="suspect", reason=f"{found.reason} {OTHER_STAGE}")
        learned = {photo.digest for photo in plant.photos} & seen.keys()
        independent = apart and learned <= {photo.digest for photo in plant.without}
        findings.append(replace(found, independent=independent))
    return findings


@dataclass(frozen=True)
class _Claim:
    """A claimed cultivar, against the scores of one leaf or the mean of several."""

    judge: Judge  # for their conditions
    scores: np.ndarray
    label: int

    @cached_property
    def best(self) -> int:
        return int(self.judge.ranking(self.scores)[0])

    @cached_property
    def probability(self) -> float:
        return float(self.judge.shares(self.scores)[self.label])

    @property
    def rank(self) -> int:
        return 1 + int(np.isin(self.judge.ranking(self.scores), self._kin).argmax())

    @property
    def is_stranger(self) -> bool:
        return self.judge.is_stranger(self.scores.max())

    @property
    def looks_like(self) -> str | None:
        if self.is_stranger:
            return None
        return self.judge.cultivars[self.label if self.best in self._kin else self.best]

    @property
    def is_clearly_false(self) -> bool:
        """A mismatch, or identified as another cultivar."""
        answer = self.judge.answer(self.scores, self.judge.allowed(None))
        another = answer.verdict == "identified" and self.best not in self._kin
        return another or self.verdict()[0] == "does not match"

    def verdict(self) -> tuple[Kind, str]:
        """Tests the claim's own probability: not coming first is no mismatch."""
        judge, probability, best = self.judge, self.probability, self.best
        fitted, weak = judge.thresholds, judge.is_weak(self.scores.max())
        if not fitted:
            return "cannot tell", (
                f"The claim ranks {self.rank:,} of {len(judge.ranking(self.scores)):,}. That is "
                "only a hint, since the model has too few photos to test itself on."
            )
        if weak and judge.unlike and not self.is_stranger:
            return "cannot tell", UNLIKE
        if best not in self._kin and probability < fitted.mismatch_below:
            like = "no known cultivar" if self.is_stranger else judge.name(best)
            return "does not match", f"Looks like {like}."
        if self.is_stranger:
            return "cannot tell", "The leaves are unlike any that the model knows."
        if probability < SUSPECT_BELOW and judge.shares(self.scores)[best] >= 0.5:
            return "suspect", f"It looks like {judge.name(best)}."
        if weak:
            return "cannot tell", "The leaves are unlike any that the model knows."
        if probability >= 0.5:
            return "matches", ""
        rival = next(one for one in judge.ranking(self.scores) if one not in self._kin)
        return "cannot tell", f"The model cannot separate it from {judge.name(rival)}."

    @property
    def _kin(self) -> Sequence[int]:
        return self.judge.kin(self.label)


def _of_photos(
    judge: Judge, scored: list[Scored], faults: list[list[Problem]], label: int | None
) -> Finding:
    """Poor photos are left out. If there are no others, they prove nothing."""
    good = [place for place, poor in enumerate(faults) if not poor]
    scores, signs = joined([scored[place] for place in good] or scored)
    whole = _Claim(judge.under(signs), scores.mean(axis=0), label or 0)
    if label is None:
        like = None if whole.is_stranger else judge.cultivars[whole.best]
        reason = "Teach the model this cultivar first."
        return Finding("cultivar not in the model", like, reason=reason, leaves=len(scores))
    if not good:
        return Finding("cannot tell", None, whole.probability, ADVICE[faults[0][0]])
    leaves = [_Claim(judge.under(own), one, label) for one, own in zip(scores, signs, strict=True)]
    return _of_leaves(whole, leaves, [place for place in good for _ in scored[place].scores])


def _of_leaves(whole: _Claim, leaves: list[_Claim], photos: list[int]) -> Finding:
    """A plot is mixed once more leaves are for its claim, and against it, than errors explain."""
    count, false = len(leaves), [leaf.is_clearly_false for leaf in leaves]
    odd = [i for i, leaf in enumerate(leaves) if false[i] or leaf.is_stranger]
    strays = [Stray(photos[i], leaves[i].looks_like, leaves[i].probability) for i in odd]
    kind, reason = whole.verdict()
    found = Finding(kind, whole.looks_like, whole.probability, reason, True, whole.rank, count)

    errors = tolerated(count, MISMATCH_RATE)
    agreeing = sum(leaf.verdict()[0] == "matches" for leaf in leaves)
    names = Counter(
        "no known cultivar" if leaves[i].is_stranger else whole.judge.name(leaves[i].best)
        for i in odd
    )
    told = f"Of {count} leaves, " + " and ".join(
        f"{times} {'looks' if times == 1 else 'look'} like {name}" for name, times in names.items()
    )
    if agreeing > errors and (sum(false) > errors or len(odd) > tolerated(count, UNKNOWN_RATE)):
        share = fmean(leaf.probability for leaf in leaves)
        return replace(found, finding="mixed", probability=share, reason=f"{told}.", strays=strays)
    if all(false) and count > 1 and (kind != "does not match" or len(names) > 1):
        return replace(found, finding="does not match", reason=f"{told}.")
    if kind == "matches" and strays:
        return replace(found, reason=f"{told}, which may be the model's error.", strays=strays)
    return found
