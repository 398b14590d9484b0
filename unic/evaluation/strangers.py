"""What an untaught cultivar's leaves score: each taught one plays the stranger in its turn."""

from collections.abc import Iterator, Sequence

import torch

from unic.encoder.batches import batched
from unic.encoder.encoder import Specimen
from unic.evaluation import holdout, splits
from unic.evaluation.holdout import Result
from unic.progress import Progress, Step
from unic.scoring import leaf_sums
from unic.scoring.scorer import Scorer
from unic.scoring.scores import leaf_scores
from unic.scoring.sums.statistics import Removal
from unic.task import Photo

MOST_REMOVED = 100  # photos of a cultivar. Any more are too many to matter for one leaf.


def as_strangers(learner: Scorer, photos: Sequence[Photo], progress: Progress) -> Iterator[Result]:
    """The frozen sums' results for a sample of learned `photos`, each without its cultivar.

    Hiding the cultivar's score would not do: the covariance would still know how its leaves vary,
    and the centre where they lie.
    """
    groups = splits.by_cultivar(filter(holdout.as_learned(learner), photos))
    if (judge := learner.judge).choices < 2 or not groups:
        return
    quota, drawn, total = holdout.quota(holdout.SAMPLE, len(groups)), [], 0
    for group in sorted(groups.values(), key=lambda own: min(photo.digest for photo in own)):
        if total < holdout.SAMPLE:
            drawn.append(sorted(group, key=_plant_by_plant)[: max(quota, MOST_REMOVED)])
            total += min(quota, len(group))
    for done, some in enumerate(batched(drawn, 16)):
        progress(Step("Testing itself on strangers", 16 * done, len(drawn)))
        read = [list(leaf_sums.taught(learner, own)) for own in some]
        asked = [_as_asked(learner, own[:quota]) for own in read]
        removals = [_removal(learner, *pair) for pair in zip(read, asked, strict=True)]
        for specimens, match in zip(asked, learner.frozen.match_without(removals), strict=True):
            for label in judge.kin(learner.labels[specimens[0].photo.cultivar]):
                match.scores[:, label] = -torch.inf  # One variety is no stranger to itself.
            leaves, start = leaf_scores(match, match.scores), 0
            for one in specimens:
                own = leaves.take(slice(start, start + one.leaves))
                yield Result(one.photo, own, degraded=one.degraded)
                start += one.leaves


def _plant_by_plant(photo: Photo) -> tuple[float, str]:
    return splits.Unit([photo], whole_plant=True).lot(), photo.digest


def _as_asked(learner: Scorer, taught: list[Specimen]) -> list[Specimen]:
    clean = [holdout.as_identified(learner, one) for one in taught]
    return clean + [view for one in taught for view in holdout.as_degraded(learner, one)]


def _removal(learner: Scorer, taught: list[Specimen], asked: list[Specimen]) -> Removal:
    return Removal(
        label=learner.labels[taught[0].photo.cultivar],
        rows=torch.cat([one.rows for one in taught]),
        queries=torch.cat([one.features.mean(dim=1) for one in asked]),
        whole_cultivar=True,
    )
