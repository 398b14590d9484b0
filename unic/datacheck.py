"""Looking for mistakes in labelled photos: wrong labels, duplicates, and telltale backgrounds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from PIL import Image

from unic.answers import Problem
from unic.evaluation import holdout, splits
from unic.leaves.decoder import decode
from unic.progress import Progress, Step
from unic.scoring import repeats
from unic.scoring.evidence.claims import FLAGGED, Claim
from unic.scoring.evidence.leaf_scores import LeafScores
from unic.scoring.faults import faults
from unic.scoring.scorer import Scorer
from unic.similarity import Pair, similarity
from unic.task import Photo

LIKE_BOTH = 0.4  # The `Suspect.likeness` at which mistakes show a duplicate.
BORDER_SAMPLE = 1000


@dataclass(frozen=True)
class Suspect:
    """A photo, or a whole plant, that looks like another cultivar when judged without itself."""

    photos: list[Photo]
    looks_like: str
    probability: float
    lead: float  # How far that cultivar's score is ahead of the label's, in standard errors.
    likeness: float = 0  # To its label: from 0, as to most cultivars, to 1, as to that one.


@dataclass(frozen=True)
class Labels:
    suspects: list[Suspect]  # The likeliest mistakes first.
    alike: list[Pair]  # Accessions that may be one variety, whose labels are then all right.


def labels(learner: Scorer, photos: Sequence[Photo], progress: Progress) -> Labels:
    """A wrongly labelled plant is unlike its label. A duplicate's plant is like both names.

    `learner` must have learned `photos` as they are labelled. A pair that `similarity` calls
    distinct is never listed as alike.
    """
    if len(learner.cultivars) < 2:
        return Labels([], [])
    near, by_pair = similarity(learner), defaultdict(list)
    for one in _taken_for_another(learner, photos, progress):
        names = one.photos[0].cultivar, one.looks_like
        by_pair[tuple(sorted(learner.labels[name] for name in names))].append(one)
    alike, wrong = {pair.cultivars: pair for pair in near.pairs() if pair.alike}, []
    for (first, second), own in by_pair.items():
        pair = near.pair(first, second)
        if pair.alike is not False and median(one.likeness for one in own) >= LIKE_BOTH:
            alike[pair.cultivars] = pair
        else:
            alike.pop(pair.cultivars, None)
            wrong += own
    judge = learner.judge
    unmarked = [
        pair
        for (first, second), pair in alike.items()
        if learner.labels[second] not in judge.kin(learner.labels[first])
    ]
    return Labels(sorted(wrong, key=lambda s: -s.lead), sorted(unmarked, key=lambda p: p.distance))


def _taken_for_another(
    learner: Scorer, photos: Sequence[Photo], progress: Progress
) -> Iterator[Suspect]:
    judge = learner.judge
    plants: dict[object, list[holdout.Result]] = {}
    for result in holdout.held_out(learner, photos, progress):
        plants.setdefault(result.photo.plant_key or result.photo.digest, []).append(result)

    def suspect(results: list[holdout.Result]) -> list[Suspect]:
        weighing = judge.weigh(LeafScores.joined(result.leaves for result in results))
        scores, best = weighing.scores, weighing.best
        claim = Claim(weighing, label := learner.labels[results[0].photo.cultivar])
        probability = float(weighing.shares()[best])
        if claim.rank == 1 or probability < 0.5 or claim.verdict[0] not in FLAGGED:
            return []
        lead = float(scores[best] - scores[label]) * len(results) ** 0.5
        others = np.delete(scores, [best, label])
        floor = np.median(others) if len(others) else 0
        likeness = float((scores[label] - floor) / max(scores[best] - floor, 1e-6))
        own = [one.photo for one in results]
        return [Suspect(own, judge.cultivars[best], probability, lead, likeness)]

    def suspects_among(results: list[holdout.Result]) -> list[Suspect]:
        """The plant as a whole, or else its single photos."""
        whole = suspect(results) if results else []
        return whole or [one for result in results for one in suspect([result])]

    for results in plants.values():
        if suspects_among(results):  # Only then is it worth opening the photos.
            yield from suspects_among([one for one in results if not faults(learner, one.photo)])


def poor_photos(
    learner: Scorer, photos: Sequence[Photo], progress: Progress
) -> Iterator[tuple[Photo, list[Problem]]]:
    """Those that would count for nothing in an answer, but for a doubtful or missing outline."""
    outliner = learner.encoder.outliner
    for done, photo in enumerate(photos):
        progress(Step("Examining photos", done, len(photos)))
        if not outliner.needs_a_look(photo) and (found := outliner.problems(photo, progress)):
            yield photo, found


def near_duplicates(
    learner: Scorer, photos: Sequence[Photo], progress: Progress
) -> list[tuple[Photo, Photo]]:
    def tick() -> None:
        progress(Step("Looking for near-duplicates", 0, 1))

    rows = holdout.signatures(learner, photos, tick)
    return [(photos[a], photos[b]) for a, b in repeats.near_duplicates(rows)]


def telltale_borders(photos: Sequence[Photo], progress: Progress) -> tuple[float, float] | None:
    """How often the photos' borders alone give the cultivar, and chance, if that is well above.

    Each photo takes the cultivar of the nearest border that is not its own plant's.
    """
    groups = sorted(splits.by_cultivar(photos).values(), key=lambda group: group[0].digest)
    each = max(10, BORDER_SAMPLE // len(groups))
    sample = [p for group in groups for p in sorted(group, key=lambda p: p.digest)[:each]]
    sample = sample[:BORDER_SAMPLE]
    borders = np.empty((len(sample), 12))
    for i, photo in enumerate(sample):
        progress(Step("Looking at backgrounds", i, len(sample)))
        small = np.asarray(decode(photo.path, 32).resize((32, 32), Image.Resampling.BOX))
        sides = (small[0], small[-1], small[:, 0], small[:, -1])
        borders[i] = np.concatenate([np.median(side, axis=0) for side in sides])
    names = np.array([photo.cultivar for photo in sample])
    plants = np.array([str(photo.plant_key or photo.digest) for photo in sample])
    distances = np.abs(borders[:, None] - borders).sum(axis=2)
    distances[plants[:, None] == plants] = np.inf
    nearest = distances == distances.min(axis=1, keepdims=True)  # Equal borders share the vote.
    accuracy = float(((nearest & (names[:, None] == names)).sum(1) / nearest.sum(1)).mean())
    chance = max(Counter(names.tolist()).values()) / len(sample)
    margin = max(0.2 * (1 - chance), 3 * (chance * (1 - chance) / len(sample)) ** 0.5)
    return (accuracy, chance) if accuracy > chance + margin else None
