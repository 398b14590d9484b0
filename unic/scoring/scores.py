"""Carrying photos through a model's `predict`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from unic.backbone.devices import exactly
from unic.encoder.encoder import Specimen
from unic.errors import UnicError
from unic.leaves.cutouts import Cutouts
from unic.progress import Progress, Step, quiet
from unic.scoring.scorer import Leaves, Scorer
from unic.scoring.sums.experts import Match
from unic.task import Photo


@dataclass(frozen=True)
class Scored:
    """One photo's scores, (leaves, cultivars), or the `problem` that made it unreadable."""

    photo: Photo
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))
    routes: np.ndarray | None = None
    cutouts: Cutouts | None = None
    problem: str | None = None
    signs: np.ndarray = field(default_factory=lambda: np.empty(0))  # `Match.signs`, or none a leaf
    degraded: bool = False


def joined(photos: Sequence[Scored]) -> tuple[np.ndarray, np.ndarray]:
    """The scores and the signs of all their leaves."""
    scores, signs = zip(*((one.scores, one.signs) for one in photos), strict=True)
    return np.concatenate(scores), np.concatenate(signs)


def score(
    model: Scorer, photos: Sequence[Photo], progress: Progress = quiet, to_show: bool = False
) -> Iterator[Scored]:
    """Photos `to_show` come back with their cut-outs, and an unreadable one is no error."""
    if not model.lessons:
        raise UnicError("This learner has learned nothing yet. Give it a task first.")
    views = model.encoder.identifying if model.traits.reads_features else ()
    pixels = model.traits.reads_pixels
    done = 0
    for batch in model.encoder.read(
        photos, views, pixels=pixels, to_show=to_show, progress=progress
    ):
        progress(Step("Scoring leaves", done, len(photos)))
        done += len(batch)
        readable = [specimen for specimen in batch if not specimen.problem]
        results = iter(predict(model, readable) if readable else [])
        for specimen in batch:
            if specimen.problem:
                yield Scored(specimen.photo, problem=specimen.problem)
            else:
                yield replace(next(results), cutouts=specimen.cutouts if to_show else None)


@torch.no_grad()
@exactly()
def predict(
    model: Scorer, specimens: Sequence[Specimen], match: Match | None = None
) -> list[Scored]:
    nothing = torch.empty(0)
    features = torch.cat([specimen.features for specimen in specimens])
    if match is None:
        kept = model.traits.keeps_statistics
        match = (
            model.frozen.match(features.mean(dim=1)) if kept else Match(nothing, nothing, nothing)
        )
    prediction = model.predict(
        Leaves(
            [specimen.photo for specimen in specimens for _ in range(specimen.leaves)],
            torch.cat([one.pixels for one in specimens]) if model.traits.reads_pixels else nothing,
            features,
            match.scores,
            match.remoteness,
        )
    )
    signs = np.empty((len(prediction.scores), 0))
    if len(match.scores):
        signs = torch.stack([(1 / match.remoteness).clamp(max=1), match.strangeness], dim=1).numpy()
    results, start = [], 0
    for specimen in specimens:
        own = slice(start, start + specimen.leaves)
        routes = None if prediction.routes is None else prediction.routes[own].numpy()
        scores = prediction.scores[own].numpy()
        results.append(
            Scored(specimen.photo, scores, routes, signs=signs[own], degraded=specimen.degraded)
        )
        start = own.stop
    return results
