"""`bench verdicts`: how far instant's verdicts, probabilities and own report can be trusted."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from unic.answers import Answer
from unic.benchmark.datasets import Dataset, Splitter, read_dataset
from unic.benchmark.field import questions
from unic.benchmark.field.scenes import without_a_leaf
from unic.benchmark.field.situations import Situations
from unic.benchmark.results import markdown
from unic.evaluation import Case, holdout, metrics
from unic.evaluation.splits import by_cultivar
from unic.files.photos import find_photos
from unic.learners.base import Learner
from unic.progress import terminal
from unic.scoring.scores import joined
from unic.task import Photo
from unic.verification import verify

Figures = Iterator[tuple[str, str]]


def measure(
    folders: Sequence[Path],
    *,
    cameras: bool,
    strangers: Sequence[Path],
    validate: bool,
    settings: Mapping[str, str],
    cache: Path | None,
) -> None:
    datasets = {folder.resolve().name: read_dataset(folder) for folder in folders}
    splitter = Splitter(settings)
    datasets = {name: splitter.tested(one, validate) for name, one in datasets.items()}
    table: dict[str, dict[str, str]] = {}
    with terminal() as progress, tempfile.TemporaryDirectory() as temporary:
        situations = Situations(settings, Path(temporary), progress, cache)
        for position, (name, dataset) in enumerate(datasets.items()):
            learner = situations.taught(dataset.train)
            others = [p for one in datasets.values() if one is not dataset for p in one.test]
            for check, figure in (
                *_identifying(situations, learner, dataset, others),
                *(_other_cameras(situations, dataset) if cameras and position == 0 else ()),
                *(
                    _strangers(situations, learner, strangers)
                    if strangers and position == 0
                    else ()
                ),
                *_left_out(situations, dataset),
                *_verifying(learner, dataset.test),
                *_shares(questions.plots(learner, dataset.test)),
                *_shares(questions.duplicates(situations, dataset)),
            ):
                table.setdefault(check, {})[name] = figure
        errors = questions.size_errors(Path(temporary))
    rows = [[check, *(row.get(name, "–") for name in datasets)] for check, row in table.items()]
    print(markdown(["Check", *datasets], rows))
    print("\nGenerated leaves, the worst error: {:.1%} in length, {:.1%} in area".format(*errors))


def _identifying(
    situations: Situations, learner: Learner, dataset: Dataset, others: list[Photo]
) -> Figures:
    answers = [answer for _, answer in situations.asked(learner, dataset.test)]
    right = [a.cultivar == p.cultivar for a, p in zip(answers, dataset.test, strict=True)]
    sure = [answer.verdict == "identified" for answer in answers]
    confidence = np.array([answer.probability for answer in answers])
    yield "Top-1", _share(right)
    own = holdout.held_out(learner, dataset.train)
    reported = [holdout.is_right(learner, one) for one in own]
    yield "Top-1 as reported from the training photos alone", _share(reported)
    yield "Called identified", _share(sure)
    yield "Wrong among those", _share([not ok for ok, s in zip(right, sure, strict=True) if s])
    yield "Called unknown", _share([answer.verdict == "unknown" for answer in answers])
    strangers = [answer for _, answer in situations.asked(learner, others)]
    yield "Other crops called unknown", _share([one.verdict == "unknown" for one in strangers])
    yield "Calibration error", f"{metrics.calibration_error(confidence, np.array(right)):.3f}"
    threes = [
        ordered[start : start + 3]
        for group in by_cultivar(dataset.test).values()
        for ordered in [sorted(group, key=lambda photo: (photo.plant or "", photo.digest))]
        for start in range(0, len(group) - 2, 3)
    ]
    combined = zip(_answers(learner, threes), threes, strict=True)
    yield "Three leaves combined, right", _share([a.cultivar == p[0].cultivar for a, p in combined])


def _other_cameras(situations: Situations, dataset: Dataset) -> Figures:
    cameras = [[one.verdict for _, one in rows] for _, rows in situations.cameras(dataset)]
    for verdict, worst in (("identified", min), ("unknown", max)):
        shares = [[one == verdict for one in camera] for camera in cameras]
        yield f"Called {verdict} with another camera, at worst", _share(worst(shares, key=sum))


def _strangers(situations: Situations, learner: Learner, folders: Sequence[Path]) -> Figures:
    rng, empty = np.random.default_rng(0), [situations.folder / f"{i}.jpg" for i in range(20)]
    for path in empty:
        without_a_leaf(rng).save(path)
    strangers = [path for folder in folders for path in find_photos(folder)]
    for name, paths in (("Strangers", strangers), ("Generated photos of no leaf", empty)):
        answered = situations.asked(learner, [Photo(path) for path in paths])
        yield f"{name} called identified", _share([a.verdict == "identified" for _, a in answered])


def _left_out(situations: Situations, dataset: Dataset) -> Figures:
    """Each quarter of the cultivars is left out in turn; each cultivar, if there are few."""
    names, figures = dataset.cultivars, []
    lots: list[tuple[str, list[bool]]] = []
    folds = len(names) if len(names) < 8 else 4
    for fold in range(folds):
        kept = [name for i, name in enumerate(names) if i % folds != fold]
        learner = situations.taught(dataset.only(kept).train)
        best = np.array([one.scores.mean(axis=0).max() for one in learner.score(dataset.test)])
        known = np.isin([photo.cultivar for photo in dataset.test], kept)
        figures.append(metrics.auroc(best[known], best[~known]))
        lots += questions.lots(learner, dataset.test)
    yield "Left-out cultivars, AUROC", f"{fmean(figures):.3f}"
    yield from _shares(lots)


def _verifying(learner: Learner, photos: list[Photo]) -> Figures:
    """Each photo is a plant. A tenth of them, drawn by lot, claim another cultivar."""
    rng, names = np.random.default_rng(0), learner.cultivars
    claims = list(photos)
    false = set(rng.permutation(len(photos))[: len(photos) // 10].tolist())
    for i in sorted(false):
        other = (learner.labels[photos[i].cultivar] + rng.integers(1, len(names))) % len(names)
        claims[i] = replace(photos[i], cultivar=names[other])
    findings = verify(learner, [Case([photo], []) for photo in claims])
    of_true = [one.finding for i, one in enumerate(findings) if i not in false]
    caught = [findings[i].finding != "matches" for i in false]
    refused = [finding == "does not match" for finding in of_true]
    unsettled = [finding in ("cannot tell", "suspect", "mixed") for finding in of_true]
    yield "False claims not passed as matches", _share(caught)
    yield "True claims called “does not match”", _share(refused)
    yield "True claims called “cannot tell”, “suspect” or “mixed”", _share(unsettled)
    for kind, is_false in (("True", False), ("False", True)) if len(names) > 5 else ():
        ranks = [one.rank for i, one in enumerate(findings) if (i in false) == is_false]
        yield f"{kind} claims ranked in the first five", _share([0 < (r or 0) <= 5 for r in ranks])


def _answers(learner: Learner, plants: Sequence[Sequence[Photo]]) -> list[Answer]:
    judge, scored = learner.judge, learner.score([photo for plant in plants for photo in plant])
    return [
        judge.combine(*joined([next(scored) for _ in plant]), judge.allowed(None))
        for plant in plants
    ]


def _shares(checks: Iterable[tuple[str, list[bool]]]) -> Figures:
    pooled: dict[str, list[bool]] = defaultdict(list)
    for check, flags in checks:
        pooled[check] += flags
    return ((check, _share(flags)) for check, flags in pooled.items())


def _share(flags: Sequence[bool]) -> str:
    return f"{100 * fmean(flags):.1f}% ({sum(flags)}/{len(flags)})" if flags else "–"
