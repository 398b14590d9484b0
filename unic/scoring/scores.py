"""Carrying photos through a model's `predict`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from unic.backbone.devices import exactly
from unic.encoder.encoder import Specimen
from unic.errors import UnicError
from unic.leaves.cutouts import Cutouts
from unic.progress import Progress, Step, quiet
from unic.scoring.evidence.leaf_scores import LeafScores
from unic.scoring.repeats import near_duplicates, sketch_of
from unic.scoring.scorer import Leaves, Scorer
from unic.scoring.sums.experts import Match
from unic.task import Photo

_NO_LEAVES = LeafScores(np.empty(0), np.empty(0), np.empty(0), np.empty(0))


@dataclass(frozen=True)
class Scored:
    """One photo's leaves, scored. An unreadable photo has none, but a `problem`."""

    photo: Photo
    leaves: LeafScores = _NO_LEAVES
    routes: np.ndarray | None = None
    cutouts: Cutouts | None = None
    problem: str | None = None
    degraded: bool = False
    sketch: torch.Tensor | None = None  # By which another photo of its leaf is known.

    @property
    def scores(self) -> np.ndarray:
        """(leaves, cultivars)."""
        return self.leaves.scores


def joined(photos: Iterable[Scored]) -> LeafScores:
    return LeafScores.joined(one.leaves for one in photos)


def once_each(photos: Sequence[Scored]) -> list[int]:
    """The places of the photos that repeat no earlier one."""
    firsts: dict[str, int] = {}
    for place, one in enumerate(photos):
        firsts.setdefault(one.photo.digest, place)
    places = list(firsts.values())
    sketches = [sketch for place in places if (sketch := photos[place].sketch) is not None]
    if len(sketches) < max(len(places), 2):
        return places
    rows = torch.stack(sketches)
    repeated = {later for _, later in near_duplicates(rows - rows.mean(dim=0))}
    return [place for number, place in enumerate(places) if number not in repeated]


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
    photos = [specimen.photo for specimen in specimens for _ in range(specimen.leaves)]
    pixels = torch.cat([one.pixels for one in specimens]) if model.traits.reads_pixels else nothing
    features = torch.cat([specimen.features for specimen in specimens])
    if match is None and model.traits.keeps_statistics:
        match = model.frozen.match(features.mean(dim=1))
    elif match is None:
        level, unmeasured = torch.zeros(len(photos), len(model.labels)), torch.zeros(len(photos))
        match = Match(level, level, unmeasured, unmeasured)
    prediction = model.predict(Leaves(photos, pixels, features, match.scores, match.remoteness))
    leaves = leaf_scores(match, prediction.scores)
    results, start = [], 0
    for specimen in specimens:
        own = slice(start, start + specimen.leaves)
        routes = None if prediction.routes is None else prediction.routes[own].numpy()
        scored = Scored(specimen.photo, leaves.take(own), routes, degraded=specimen.degraded)
        results.append(replace(scored, sketch=sketch_of(model, specimen.features)))
        start = own.stop
    return results


def leaf_scores(match: Match, scores: torch.Tensor) -> LeafScores:
    """The frozen sums' match, with a learner's own `scores`."""
    return LeafScores(
        scores.numpy(), match.fits.numpy(), match.remoteness.numpy(), match.strangeness.numpy()
    )
