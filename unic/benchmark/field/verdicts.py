"""`bench verdicts`: how far instant's answers can be trusted, among cultivars taught and not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np

from unic.benchmark.datasets import Dataset, Splitter, by_plant_in_turn, read_dataset
from unic.benchmark.field import checks, questions
from unic.benchmark.field.cameras import CAMERAS
from unic.benchmark.field.checks import Checks
from unic.benchmark.field.rounds import Round
from unic.benchmark.field.scenes import without_a_leaf
from unic.benchmark.field.situations import Situations
from unic.benchmark.results import markdown
from unic.errors import UnicError
from unic.evaluation import holdout
from unic.files.photos import find_photos
from unic.files.staging import scratch
from unic.learners.base import Learner
from unic.names import natural_key
from unic.progress import terminal
from unic.task import Photo, Task

FEW_CULTIVARS = 8  # With fewer, each is left out in turn; otherwise each quarter of them.
OTHER_CROPS = 60  # photos of each other set


def measure(
    folders: Sequence[Path],
    *,
    cameras: bool,
    strangers: Sequence[Path],
    seasons: Path | None,
    validate: bool,
    settings: Mapping[str, str],
    cache: Path | None,
) -> None:
    splitter = Splitter(settings)
    sets = {one.resolve().name: _splits(read_dataset(one), splitter, validate) for one in folders}
    columns: dict[str, dict[str, str]] = {}
    with terminal() as progress, scratch() as temporary:
        situations = Situations(settings, temporary, progress, cache)
        teacher = Teacher(situations.taught())
        for place, (name, splits) in enumerate(sets.items()):
            tests = [own[0].test for other, own in sets.items() if other != name]
            foreign = [p for own in tests for p in own[:: len(own) // OTHER_CROPS + 1]]
            found = [*all_taught(teacher, splits, foreign), *some_left_out(teacher, splits)]
            found += questions.duplicates(teacher.blank, splits[0])
            if place == 0 and cameras:
                found += _other_cameras(situations, teacher, splits[0])
            if place == 0 and strangers:
                found += _no_cultivars(situations, teacher.taught(splits[0].train), strangers)
            columns[name] = figures(found)
        if seasons:
            columns[seasons.resolve().name] = figures(next_season(teacher, read_dataset(seasons)))
        errors = questions.size_errors(temporary)
    names = dict.fromkeys(check for column in columns.values() for check in column)
    rows = [[check, *(column.get(check, "–") for column in columns.values())] for check in names]
    print(markdown(["Check", *columns], rows))
    print("\nGenerated leaves, the worst error: {:.1%} in length, {:.1%} in area".format(*errors))


@dataclass(frozen=True)
class Teacher:
    """Its models share one encoder, so that no photo is examined twice."""

    blank: Learner

    def taught(self, *tasks: Sequence[Photo]) -> Learner:
        learner = self.blank.using(self.blank.encoder)
        for photos in tasks:
            learner.learn(Task(photos))
        return learner


def all_taught(teacher: Teacher, splits: Sequence[Dataset], foreign: Sequence[Photo]) -> Checks:
    for split in splits:
        learner = teacher.taught(split.train)
        held_out = holdout.held_out(learner, split.train)
        yield "Top-1", holdout.top1(learner, split.test)
        yield "Top-1 as the report gives it", [holdout.is_right(learner, one) for one in held_out]
        round = Round.of(learner, split.test)
        for check in (checks.taught, checks.shortlists, checks.tags, checks.mixed_plots):
            yield from check(round)
        weighed = [learner.judge.weigh(one.leaves) for one in learner.score(foreign)]
        yield "Other crops: unknown", [one.is_stranger for one in weighed]


def some_left_out(teacher: Teacher, splits: Sequence[Dataset]) -> Checks:
    names = splits[0].cultivars
    for fold, kept in enumerate(_folds(names)):
        split = splits[fold % len(splits)]
        round = Round.of(teacher.taught(split.only(kept).train), split.test)
        yield from _among("Some left out", checks.taught(round))
        for check in (checks.untaught, checks.untaught_plots, checks.lots):
            yield from check(round)
    for count in (3, 2) if len(names) < FEW_CULTIVARS else ():
        for some in combinations(names, count) if count < len(names) - 1 else ():
            round = Round.of(teacher.taught(splits[0].only(list(some)).train), splits[0].test)
            yield from _among(f"{count} taught", checks.taught(round), checks.untaught(round))


def next_season(teacher: Teacher, dataset: Dataset) -> Checks:
    """The last trial is tested, by a model of the others."""
    trials = sorted({photo.trial or "" for photo in dataset.train}, key=natural_key)
    if len(trials) < 2:
        raise UnicError("To test the next season, lay the set out as <year>/<cultivar>/<photo>.")
    last = [photo for photo in dataset.train if photo.trial == trials[-1]]
    learner = teacher.taught([photo for photo in dataset.train if photo.trial != trials[-1]])
    yield "Top-1", holdout.top1(learner, last)
    round = Round.of(learner, last)
    for check in (checks.taught, checks.shortlists, checks.tags):
        yield from check(round)


def pooled(found: Checks | Sequence[tuple[str, Sequence[float]]]) -> dict[str, list[float]]:
    values: dict[str, list[float]] = defaultdict(list)
    for check, own in found:
        values[check] += own
    return {check: own for check, own in values.items() if own}


def figures(found: Checks | Sequence[tuple[str, Sequence[float]]]) -> dict[str, str]:
    return {
        check: f"{fmean(own):.1f}"
        if isinstance(own[0], float)
        else f"{fmean(own):.1%} of {len(own)}"
        for check, own in pooled(found).items()
    }


def _splits(dataset: Dataset, splitter: Splitter, validate: bool) -> list[Dataset]:
    """Where a set has named plants and no test photos, each plant is tested in its turn."""
    if not dataset.test and all(photo.plant for photo in dataset.train):
        return by_plant_in_turn(dataset.train)
    return [splitter.tested(dataset, validate)]


def _folds(names: list[str]) -> Iterator[list[str]]:
    folds = len(names) if len(names) < FEW_CULTIVARS else 4
    for fold in range(folds if len(names) > 1 else 0):
        yield [name for place, name in enumerate(names) if place % folds != fold]


def _among(title: str, *found: Checks) -> Checks:
    return ((f"{title}. {check}", values) for some in found for check, values in some)


def _other_cameras(situations: Situations, teacher: Teacher, split: Dataset) -> Checks:
    whole = teacher.taught(split.train)
    lacking = [teacher.taught(split.only(kept).train) for kept in _folds(split.cultivars)]
    for name, camera in CAMERAS.items():
        photos = situations.through(camera, split.test)
        yield from _among(f"Camera {name}", checks.taught(Round.of(whole, photos)))
        for learner in lacking:
            round = Round.of(learner, photos)
            yield from _among(f"Camera {name}, some left out", checks.taught(round))
            yield from _among(f"Camera {name}", checks.untaught(round))


def _no_cultivars(situations: Situations, learner: Learner, folders: Sequence[Path]) -> Checks:
    rng, empty = np.random.default_rng(0), [situations.folder / f"{i}.jpg" for i in range(20)]
    for path in empty:
        without_a_leaf(rng).save(path)
    outdoors = [path for folder in folders for path in find_photos(folder)]
    for name, paths in (("Strangers", outdoors), ("Generated photos of no leaf", empty)):
        answered = situations.asked(learner, [Photo(path) for path in paths])
        yield f"{name}: identified", [answer.verdict == "identified" for _, answer in answered]
