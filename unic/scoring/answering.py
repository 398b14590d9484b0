"""From photos to answers."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from unic.answers import Answer
from unic.progress import Progress
from unic.scoring.predicting import score
from unic.scoring.scorer import Scorer
from unic.task import Photo

WHOLE_PHOTO = "No leaf stood out from the background, so the whole photo was used."


def identify(
    model: Scorer,
    photos: Sequence[Photo],
    among: Collection[str] | None,
    one_plant: bool,
    progress: Progress,
) -> list[Answer]:
    each, together = answers(model, photos, among, progress)
    if not one_plant:
        return each
    skipped = [
        f"Skipped {photo.path.name}: {answer.reason}"
        for photo, answer in zip(photos, each, strict=True)
        if answer.reason
    ]
    return [replace(together, notes=[*together.notes, *skipped])]


def answers(
    model: Scorer, photos: Sequence[Photo], among: Collection[str] | None, progress: Progress
) -> tuple[list[Answer], Answer]:
    """Each photo's answer, and the one that they give together if they show a single plant."""
    judge = model.judge
    allowed = judge.allowed(among)
    each, leaves = [], []
    for scored in score(model, photos, progress, to_show=True):
        if not scored.cutouts:
            each.append(Answer("unreadable", reason=scored.problem))
            continue
        answer = judge.combine(scored.scores, allowed)
        answer = replace(answer, outlines=scored.cutouts.outlines, cutouts=scored.cutouts.jpegs())
        if not answer.outlines:
            searched = model.encoder.pipeline.finder != "none"
            notes = [*answer.notes, WHOLE_PHOTO] if searched else answer.notes
            answer = replace(answer, leaves=(), notes=notes)
        each.append(answer)
        leaves.append(scored.scores)
    if not leaves:
        return each, Answer("unreadable", reason="None of the photos could be read.")
    return each, judge.combine(np.concatenate(leaves), allowed)
