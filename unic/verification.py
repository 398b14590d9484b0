"""Is this plant the cultivar that its tag says?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from unic.answers import ADVICE, Problem
from unic.evaluation import holdout
from unic.evaluation.holdout import Case
from unic.leaves.cutouts import searched
from unic.leaves.decoding import longer_side
from unic.leaves.problems import problems
from unic.progress import Progress, Step, quiet
from unic.scoring.judge import UNCALIBRATED, UNLIKE, Judge
from unic.scoring.predicting import joined, score
from unic.scoring.scorer import Scorer
from unic.task import Photo

Outcome = Literal["does not match", "cannot tell", "cultivar not in the model", "matches"]
OUTCOMES: tuple[Outcome, ...] = (
    "does not match",
    "cannot tell",
    "cultivar not in the model",
    "matches",
)  # The most doubtful first.


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    looks_like: str | None  # The best candidate, unless the leaves are like no known cultivar.
    probability: float | None  # Of the claimed cultivar.
    reason: str = ""
    independent: bool = True  # False if the model has learned this plant and cannot unlearn it.


def verify(learner: Scorer, plants: Sequence[Case], progress: Progress = quiet) -> list[Finding]:
    """A finding for each plant. Its photos carry the claim; `without` are its learned photos."""
    seen, judge = holdout.learned(learner), learner.judge
    taught = {tuple(pair) for lesson in learner.lessons for pair in lesson.taught}

    def announced() -> Iterator[Case]:
        for done, plant in enumerate(plants):
            progress(Step("Verifying plants", done, len(plants)))
            yield plant

    apart = {id(case): scored for case, scored in holdout.score_apart(learner, announced())}
    findings = []
    for plant in plants:
        scored = apart.get(id(plant)) or list(score(learner, plant.photos, progress))
        faults = [_problems(learner, one.photo) for one in scored]
        good = [one for one, poor in zip(scored, faults, strict=True) if not poor]
        removed = {photo.digest for photo in plant.without}
        known = {photo.digest for photo in plant.photos} & seen.keys()
        label = learner.labels.get(plant.photos[0].cultivar)
        stages = {photo.stage for photo in plant.photos} - {None}
        scores, signs = joined(good or scored)
        outcome, looks_like, probability, reason = _judge(
            judge.under(signs),
            scores.mean(axis=0),
            label,
            stage_taught=all((label, stage) in taught for stage in stages),
        )
        if not good and label is not None:
            outcome, looks_like, reason = "cannot tell", None, ADVICE[faults[0][0]]
        independent = id(plant) in apart and known <= removed
        findings.append(Finding(outcome, looks_like, probability, reason, independent))
    return findings


def _problems(learner: Scorer, photo: Photo) -> list[Problem]:
    outliner = learner.encoder.outliner
    if not outliner.segments or not photo.path.exists():  # Its features may be all that is left.
        return []
    size, side = learner.encoder.size, longer_side(photo.path)
    return problems(searched(photo.path), outliner.outlines(photo), size, side)


def _judge(
    judge: Judge, scores: np.ndarray, claimed: int | None, stage_taught: bool
) -> tuple[Outcome, str | None, float | None, str]:
    """Tests the claimed cultivar's own probability: not coming first is no mismatch."""
    fitted, best = judge.thresholds, int(scores.argmax())
    weak, stranger = judge.is_weak(scores[best]), judge.is_stranger(scores[best])
    like = None if stranger else judge.cultivars[best]
    if claimed is None:
        return "cultivar not in the model", like, None, "Teach the model this cultivar first."
    probability = float(judge.probabilities(scores)[claimed])
    if not fitted:
        return "cannot tell", like, probability, UNCALIBRATED
    if weak and judge.unlike and not stranger:
        return "cannot tell", like, probability, UNLIKE
    if best != claimed and probability < fitted.mismatch_below:
        if stage_taught:
            return "does not match", like, probability, f"Looks like {like or 'no known cultivar'}."
        return "cannot tell", like, probability, "This cultivar was never taught at this stage."
    if weak or stranger:
        return "cannot tell", like, probability, "The leaves are unlike any that the model knows."
    if probability >= 0.5:
        return "matches", like, probability, ""
    rival = judge.cultivars[
        int(np.where(np.arange(len(scores)) == claimed, -np.inf, scores).argmax())
    ]
    return "cannot tell", like, probability, f"The model cannot separate it from {rival}."
