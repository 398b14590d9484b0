"""Gathering the held-out results that a model's judge is fitted on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from unic.evaluation import holdout
from unic.evaluation.holdout import Result
from unic.evaluation.strangers import as_strangers
from unic.evaluation.whole_trials import without_their_trials
from unic.progress import Progress
from unic.scoring.evidence import abilities, fitting
from unic.scoring.evidence.calibration import Calibration, Fit, TestedOn
from unic.scoring.evidence.fitting import Plant
from unic.scoring.evidence.leaf_scores import LeafScores
from unic.scoring.evidence.rates import LEAST_PHOTOS
from unic.scoring.scorer import Scorer
from unic.task import CORRECTIONS, Photo

LEAST_ADDED = 5  # photos that are held out, for new cultivars to join an earlier fit.


def recalibrate(learner: Scorer, photos: Sequence[Photo], progress: Progress) -> list[Result]:
    """Calibrate on a sample of `photos`, and return its results.

    The earlier calibration goes on speaking for the cultivars that `photos` lacks. Corrections are
    no fair sample, being the photos that went wrong, and a doubtful outline may be of no leaf.
    """
    if not learner.traits.keeps_statistics:
        return []
    photos = list({photo.digest: photo for photo in photos}.values())
    both = list(holdout.held_out(learner, photos, progress, holdout.SAMPLE, degraded=True))
    fair = [photo for photo in photos if _is_fair(learner, photo)]
    own = [result for result in both if _is_fair(learner, result.photo)]
    strangers = list(as_strangers(learner, fair, progress))
    newer = Calibration(
        fitting.foreign_from(_plants(learner, strangers)), among=len(learner.labels)
    )

    earlier, covered = learner.calibration, _covered(learner, fair)
    sample = [result.photo for result in own if not result.degraded]
    if len(sample) < LEAST_PHOTOS:
        joins = earlier.usual and len(sample) >= LEAST_ADDED
        covered = covered - set(earlier.covered) if joins else set()
    if sample and covered and learner.judge.choices > 1:
        apart = list(without_their_trials(learner, photos, sample, progress))
        newer = replace(newer, covered=sorted(covered))
        newer = _fitted(learner, newer, own, apart, strangers)
    learner.calibration = earlier.joined(newer)
    return [result for result in both if not result.degraded]


def _is_fair(learner: Scorer, photo: Photo) -> bool:
    return photo.trial != CORRECTIONS and not learner.encoder.outliner.needs_a_look(photo)


def _covered(learner: Scorer, photos: Sequence[Photo]) -> set[int]:
    """The cultivars that the sample was drawn from, but for those with one photo in all."""
    learned = Counter(holdout.learned(learner).values())
    names = {photo.cultivar for photo in filter(holdout.as_learned(learner), photos)}
    return {learner.labels[name] for name in names if learned[name] > 1}


def _fitted(
    learner: Scorer,
    calibration: Calibration,
    own: list[Result],
    apart: list[Result],
    strangers: list[Result],
) -> Calibration:
    """`own` were scored without their plants, and those `apart` without their whole trials."""
    clean, degraded = _by_view(own)
    clean_strangers, degraded_strangers = (_plants(learner, one) for one in _by_view(strangers))
    unlike_from = fitting.unlike_from(_plants(learner, clean))
    alike = [one for one in apart if one.leaves.strangeness.mean() < unlike_from]
    unlike = [one for one in apart if one.leaves.strangeness.mean() >= unlike_from]

    held: TestedOn = "plants" if all(one.whole_plant for one in clean) else "leaves"
    usual = _fit(learner, clean, alike, clean_strangers, held)
    enough = len(degraded) >= LEAST_ADDED
    elsewhere = _fit(learner, degraded, unlike, degraded_strangers, "views") if enough else None
    calibration = replace(
        calibration, usual=usual, elsewhere=elsewhere, unlike_from=unlike_from, photos=len(clean)
    )
    judge = replace(learner.judge, calibration=learner.calibration.joined(calibration))
    tested = _plants(learner, _replaced(clean, alike))
    return replace(calibration, abilities=abilities.measure(judge, tested, clean_strangers))


def _fit(
    learner: Scorer, own: list[Result], apart: list[Result], strangers: list[Plant], held: TestedOn
) -> Fit:
    """Another trial is the harder test, so it takes the place of the same photo's easier one."""
    fit = fitting.fit(_plants(learner, _replaced(own, apart)), strangers, held)
    if len(apart) < LEAST_PHOTOS:
        return fit
    return replace(fit, gaps=fitting.gaps(_plants(learner, apart)), tested_on="trials")


def _by_view(results: list[Result]) -> tuple[list[Result], list[Result]]:
    return [one for one in results if not one.degraded], [one for one in results if one.degraded]


def _replaced(results: list[Result], better: list[Result]) -> list[Result]:
    photos = {result.photo.digest for result in better}
    return better + [result for result in results if result.photo.digest not in photos]


def _plants(learner: Scorer, results: Iterable[Result]) -> list[Plant]:
    groups = defaultdict(list)
    for result in sorted(results, key=lambda one: one.photo.digest):
        photo = result.photo
        groups[learner.labels[photo.cultivar], photo.plant_key or photo.trial].append(result.leaves)
    return [Plant(label, LeafScores.joined(own)) for (label, _), own in groups.items()]
