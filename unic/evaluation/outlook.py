"""What more photos would bring: accuracy in a trial never seen, and from fewer plants.

Both are measured with the frozen statistics alone, since only those can unlearn.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import torch

from unic.encoder.batches import batched
from unic.evaluation import holdout, splits
from unic.progress import Progress, Step, quiet
from unic.scoring import leaf_sums
from unic.scoring.leaf_sums import sums_of, trial_of
from unic.scoring.scorer import Scorer
from unic.scoring.sums.experts import Experts
from unic.task import Photo

MOST_TRIALS = 12  # Each costs a new factorisation.
CURVE_CULTIVARS, CURVE_PLANTS, PLANT_PHOTOS = 50, (1, 2, 3, 5, 8, 12, 20), 6


@dataclass(frozen=True)
class Curve:
    points: list[tuple[int, int, int]]  # plants a cultivar, right, tested
    cultivars: int
    whole_plants: bool  # If not, single leaves stand in for some of the plants.


def by_trial(
    learner: Scorer, photos: Sequence[Photo], progress: Progress = quiet
) -> dict[str, tuple[int, int]]:
    """For the largest named trials, right and tested by a model that lacks that whole trial.

    Only cultivars that other trials have too are tested. `photos` may have unlearned ones.
    """
    as_learned, seen = holdout.as_learned(learner), holdout.learned(learner)
    trials, known = defaultdict(list), Counter(seen.values())
    for photo in photos:
        if (trial := trial_of(photo, "")) and (as_learned(photo) or photo.digest not in seen):
            trials[trial].append(photo)
    asked, kept = {}, learner.frozen.trials
    for name, own in trials.items():
        here = Counter(photo.cultivar for photo in own if photo.digest in seen)
        asked[name] = [
            photo
            for photo in own
            if known[photo.cultivar] > here[photo.cultivar]
            and (not kept.are_kept or kept.has_elsewhere(learner.labels[photo.cultivar], name))
        ]
    largest = sorted(filter(asked.get, asked), key=lambda name: -len(asked[name]))[:MOST_TRIALS]
    figures = {}
    for done, name in enumerate(largest):
        tick = partial(progress, Step("Leaving out each trial", done, len(largest)))
        taught = [photo for photo in trials[name] if photo.digest in seen]
        if sums := holdout.without_trial(learner, taught, name, tick):
            sample = sorted(asked[name], key=lambda photo: photo.digest)[: holdout.SAMPLE]
            figures[str(sample[0].trial)] = _right(learner, sums, sample), len(sample)
    return figures


def by_plants(learner: Scorer, photos: Sequence[Photo], progress: Progress = quiet) -> Curve:
    """A third of each cultivar's plants is tested by models of more and more of the others."""
    groups = splits.by_cultivar(photo for photo in photos if photo.cultivar in learner.labels)
    drawn = sorted(groups.values(), key=lambda own: min(photo.digest for photo in own))
    drawn = [own for own in drawn if len(own) > 2][:CURVE_CULTIVARS]
    tests, spare, whole = [], [], True
    for done, own in enumerate(drawn):
        progress(Step("Drawing plants", done, len(drawn)))
        if len(units := sorted(holdout.units_of(learner, own), key=splits.Unit.lot)) > 2:
            plants, cut = [_few(unit.photos) for unit in units], min(len(units) // 3, 10)
            tests += [photo for plant in plants[:cut] for photo in plant]
            spare.append(plants[cut:])
            whole &= all(unit.whole_plant for unit in units)
    if len(spare) < 2:
        return Curve([], 0, whole)
    most = min(sorted(map(len, spare))[len(spare) // 2], CURVE_PLANTS[-1])
    counts = sorted({*(count for count in CURVE_PLANTS if count < most), most})
    sums, points = learner.frozen.cleared(), list[tuple[int, int, int]]()
    for before, count in zip([0, *counts], counts, strict=False):
        progress(Step("Learning from fewer plants", len(points), len(counts)))
        added = [photo for plants in spare for plant in plants[before:count] for photo in plant]
        specimens = leaf_sums.taught(learner, added)
        sums = sums.merge(sums_of(learner, specimens, partial(trial_of, own="")))
        points.append((count, _right(learner, sums, tests), len(tests)))
    return Curve(points, len(spare), whole)


def _few(photos: Sequence[Photo]) -> list[Photo]:
    return sorted(photos, key=lambda photo: photo.digest)[:PLANT_PHOTOS]


def _right(learner: Scorer, sums: Experts, photos: Sequence[Photo]) -> int:
    judge, right = learner.judge, 0
    for batch in batched(learner.encoder.specimens(photos, learner.encoder.identifying), 256):
        scores = sums.match(torch.cat([one.features.mean(dim=1) for one in batch])).scores
        for one, own in zip(batch, scores.split([one.leaves for one in batch]), strict=True):
            right += learner.labels[one.photo.cultivar] in judge.kin(int(own.mean(dim=0).argmax()))
    return right
