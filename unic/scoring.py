"""Carrying photos through a learner's `predict`, and its scores on to answers."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from unic.answers import Answer
from unic.devices import exactly
from unic.encoder import Specimen
from unic.errors import UnicError
from unic.progress import Progress, Step
from unic.statistics import Match
from unic.task import Photo

if TYPE_CHECKING:
    from unic.learners.base import Learner

WHOLE_PHOTO = "No leaf stood out from the background, so the whole photo was used."


@dataclass(frozen=True)
class Leaves:
    """What `predict` is given, one row a leaf. A part that the learner does not need is empty."""

    photos: list[Photo]
    pixels: Tensor  # (n, size, size, 4)
    features: Tensor  # (n, views, feature size), frozen
    scores: Tensor  # (n, cultivars), the frozen statistics' cosines
    familiarity: Tensor  # (n, 1): a factor for those, which lowers a stranger's


@dataclass(frozen=True)
class Prediction:
    scores: Tensor  # (n, cultivars)
    routes: Tensor | None = None  # (n, groups): whose prompts or contexts were used, as shares


@dataclass(frozen=True)
class Scored:
    """One photo's scores, (leaves, cultivars), or the `problem` that made it unreadable."""

    photo: Photo
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))
    routes: np.ndarray | None = None
    outlines: Sequence[np.ndarray] = ()
    problem: str | None = None


def score(
    learner: "Learner", photos: Sequence[Photo], progress: Progress, outlines: bool = False
) -> Iterator[Scored]:
    """With `outlines`, photos are opened even if cached, and an unreadable one is no error."""
    if not learner.lessons:
        raise UnicError("This learner has learned nothing yet. Give it a task first.")
    views = learner.encoder.identifying if learner.needs_features else ()
    pixels = learner.needs_pixels or outlines
    done = 0
    for batch in learner.encoder.read(photos, views, pixels=pixels, strict=not outlines):
        progress(Step("Scoring leaves", done, len(photos)))
        done += len(batch)
        readable = [specimen for specimen in batch if not specimen.problem]
        results = iter(predict(learner, readable) if readable else [])
        for specimen in batch:
            problem = specimen.problem
            yield Scored(specimen.photo, problem=problem) if problem else next(results)


@torch.no_grad()
@exactly()
def predict(
    learner: "Learner", specimens: Sequence[Specimen], match: Match | None = None
) -> list[Scored]:
    nothing = torch.empty(0)
    features = torch.cat([specimen.features for specimen in specimens])
    if match is None:
        kept = learner.keeps_statistics
        match = learner.frozen.match(features.mean(dim=1)) if kept else Match(nothing, nothing)
    prediction = learner.predict(
        Leaves(
            [specimen.photo for specimen in specimens for _ in range(specimen.leaves)],
            torch.cat([one.pixels for one in specimens]) if learner.needs_pixels else nothing,
            features,
            *match,
        )
    )
    results, start = [], 0
    for specimen in specimens:
        own = slice(start, start := start + specimen.leaves)
        routes = None if prediction.routes is None else prediction.routes[own].numpy()
        found = specimen.cutouts.outlines if specimen.cutouts else ()
        results.append(Scored(specimen.photo, prediction.scores[own].numpy(), routes, found))
    return results


def identify(
    learner: "Learner",
    photos: Sequence[Photo],
    among: Collection[str] | None,
    one_plant: bool,
    progress: Progress,
) -> list[Answer]:
    each, together = answers(learner, photos, among, progress)
    if not one_plant:
        return each
    skipped = [
        f"Skipped {photo.path.name}: {answer.reason}"
        for photo, answer in zip(photos, each, strict=True)
        if answer.reason
    ]
    return [replace(together, notes=[*together.notes, *skipped])]


def answers(
    learner: "Learner", photos: Sequence[Photo], among: Collection[str] | None, progress: Progress
) -> tuple[list[Answer], Answer]:
    """Each photo's answer, and the one that they give together if they show a single plant."""
    judge = learner.judge
    allowed = judge.allowed(among)
    each, leaves = [], []
    for scored in score(learner, photos, progress, outlines=True):
        if scored.problem:
            each.append(Answer("unreadable", reason=scored.problem))
            continue
        answer = replace(judge.combine(scored.scores, allowed), outlines=scored.outlines)
        if not scored.outlines:
            notes = [*answer.notes, WHOLE_PHOTO] if learner.encoder.find_leaves else answer.notes
            answer = replace(answer, leaves=(), notes=notes)
        each.append(answer)
        leaves.append(scored.scores)
    if not leaves:
        return each, Answer("unreadable", reason="None of the photos could be read.")
    return each, judge.combine(np.concatenate(leaves), allowed)
