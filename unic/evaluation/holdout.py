"""Honest scores for photos that a model has learned: each is judged without its own plant."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from unic.encoder.batches import batched
from unic.encoder.encoder import Specimen
from unic.evaluation import splits
from unic.leaves.views import View
from unic.progress import Progress, Step, quiet
from unic.scoring import leaf_sums
from unic.scoring.evidence.leaf_scores import LeafScores
from unic.scoring.leaf_sums import sums_of
from unic.scoring.scorer import Scorer
from unic.scoring.scores import Scored, predict, score
from unic.scoring.sums.experts import Experts
from unic.scoring.sums.statistics import Removal
from unic.task import Photo

SAMPLE = 500
"""Calibration uses about this many photos, so that its cost does not grow with a collection."""


@dataclass(frozen=True)
class Case:
    """`photos` to score as if `without`, learned photos of one cultivar, had never been seen."""

    photos: Sequence[Photo]
    without: Sequence[Photo]
    whole_plant: bool = True


@dataclass(frozen=True)
class Result:
    photo: Photo
    leaves: LeafScores
    whole_plant: bool = True  # False if leaves of its plant may have been learned, which flatters.
    degraded: bool = False

    @property
    def scores(self) -> np.ndarray:
        """(cultivars,): the mean over the photo's leaves."""
        return self.leaves.scores.mean(axis=0)


def learned(learner: Scorer) -> dict[str, str]:
    """The digest of each photo that a model has learned, and the cultivar it was learned as."""
    names = learner.cultivars
    return {key: names[label] for lesson in learner.lessons for key, label in lesson.photos.items()}


def as_learned(learner: Scorer) -> Callable[[Photo], bool]:
    """A test of whether a photo was learned as it is labelled and outlined now."""
    seen = learned(learner)
    read_as = {key: how for lesson in learner.lessons for key, how in lesson.variants.items()}

    def test(photo: Photo) -> bool:
        if seen.get(photo.digest) != photo.cultivar:
            return False
        then, outliner = read_as.get(photo.digest, ""), learner.encoder.outliner
        if then.partition("@")[0] and not outliner.variant(photo) and photo.path.exists():
            outliner.outlines(photo)  # The segmenter's were only in another cache.
        return then == learner.encoder.variant(photo)

    return test


def removable(learner: Scorer) -> Callable[[Photo], bool]:
    """A test of whether a photo can be taken out exactly."""
    unchanged = as_learned(learner)
    free = {digest for lesson in learner.lessons for digest in lesson.held_out}
    return lambda photo: photo.digest in free and unchanged(photo)


def without_trial(
    learner: Scorer, photos: Sequence[Photo], name: str, tick: Callable[[], None]
) -> Experts | None:
    """The frozen sums without a trial's learned `photos`, unless they are only some of it."""

    def specimens() -> Iterator[Specimen]:
        for one in leaf_sums.taught(learner, photos):
            tick()
            yield one

    sums, part = learner.frozen, sums_of(learner, specimens(), lambda _: name)
    return sums.without(part) if sums.trials.hold_whole(part.trials) else None


def score_apart(
    learner: Scorer, cases: Iterable[Case], degraded: bool = False
) -> Iterator[tuple[Case, list[Scored]]]:
    """The cases that can be scored, with their scores.

    A case is passed over if its photos took part in gradient steps, or are all that the model
    knows of their cultivar. With `degraded`, the degraded views of `without` are scored too.
    """
    encoder, free, pixels = learner.encoder, removable(learner), learner.traits.reads_pixels
    degraded = degraded and any(view.is_degraded for view in encoder.teaching)
    opened = pixels and degraded  # Otherwise a photo that is only taken out needs no file.

    def read(photos: Iterable[Photo], views: Sequence[View], pixels: bool) -> dict[int, Specimen]:
        """By identity, since equal photos may be outlined differently."""
        batches = encoder.read({id(p): p for p in photos}.values(), views, pixels=pixels)
        return {id(one.photo): one for batch in batches for one in batch}

    for chunk in batched(cases, 16):
        yield from ((case, list(score(learner, case.photos))) for case in chunk if not case.without)
        chunk = [case for case in chunk if len(splits.by_cultivar(case.without)) == 1]
        chunk = [case for case in chunk if all(map(free, case.without))]
        without = {id(p): p for case in chunk for p in case.without}.values()
        taught = {id(one.photo): one for one in leaf_sums.taught(learner, without, opened)}
        asked = dict(taught) if opened == pixels else {}
        others = [p for case in chunk for p in case.photos if id(p) not in asked]
        asked |= read(others, encoder.identifying, pixels)
        ready, removals = [], []
        for case in chunk:
            label = learner.labels[case.without[0].cultivar]
            own = [taught[id(photo)] for photo in case.without]
            rows = torch.cat([specimen.rows for specimen in own])
            if rows.shape[:2].numel() < learner.frozen.counts[label]:
                specimens = [as_identified(learner, asked[id(photo)]) for photo in case.photos]
                if degraded:
                    specimens += [view for one in own for view in as_degraded(learner, one)]
                queries = torch.cat([specimen.features.mean(dim=1) for specimen in specimens])
                ready.append((case, specimens))
                removals.append(Removal(label, rows, queries))
        matches = learner.frozen.match_without(removals) if removals else []
        for (case, specimens), match in zip(ready, matches, strict=True):
            yield case, predict(learner, specimens, match)


def as_identified(learner: Scorer, taught: Specimen) -> Specimen:
    """With only the views that identify a leaf, which the teaching views begin with."""
    return replace(taught, features=taught.features[:, : len(learner.encoder.identifying)])


def as_degraded(learner: Scorer, taught: Specimen) -> list[Specimen]:
    """As if photographed again as each of its degraded views shows it, if it was given any."""
    views = len(learner.encoder.identifying)
    return [
        taught.seen_as(view, taught.features[:, [place] * views])
        for place, view in enumerate(learner.encoder.teaching)
        if view.is_degraded and taught.stands_for
    ]


def quota(photos: int, cultivars: int) -> int:
    """Of each cultivar in a sample. Fewer than five would not show how a plant's leaves vary."""
    return max(photos // cultivars, 5)


def score_each(
    learner: Scorer, cases: Sequence[Case], progress: Progress = quiet
) -> Iterator[tuple[list[Scored], bool]]:
    """Every case's scores in order, and whether it could be taken out of the model for them."""

    def announced() -> Iterator[Case]:
        for done, case in enumerate(cases):
            progress(Step("Verifying plants", done, len(cases)))
            yield case

    apart = {id(case): scored for case, scored in score_apart(learner, announced())}
    for case in cases:
        yield apart.get(id(case)) or list(score(learner, case.photos, progress)), id(case) in apart


def held_out(
    learner: Scorer,
    photos: Sequence[Photo],
    progress: Progress = quiet,
    limit: int | None = None,
    degraded: bool = False,
) -> Iterator[Result]:
    """Results for as many of `photos` as can be held out, or for a fixed sample near `limit`."""
    seen, free = learned(learner), removable(learner)
    photos = list({photo.digest: photo for photo in photos}.values())  # Each was learned once.
    groups = splits.by_cultivar(photo for photo in photos if photo.digest in seen)
    available = sum(map(free, photos))
    total = min(available, limit or available)
    each = total if total == available else quota(total, len(groups))

    def cases() -> Iterator[Case]:
        taken = 0
        for group in sorted(groups.values(), key=lambda some: min(p.digest for p in some)):
            if taken >= total or not any(map(free, group)):
                continue
            enough = taken + each
            for unit in sorted(units_of(learner, group), key=lambda unit: unit.lot()):
                if taken < enough and all(map(free, unit.photos)):
                    progress(Step("Testing itself", min(taken, total), total))
                    taken += len(unit.photos)
                    yield Case(unit.photos, unit.photos, unit.whole_plant)

    return _results(learner, cases(), degraded)


def unseen(
    learner: Scorer, photos: Sequence[Photo], older: Sequence[Photo], progress: Progress = quiet
) -> Iterator[Result]:
    """Results for labelled photos that were never learned, of cultivars that were.

    Those of the `older` photos that share a plant with one, or nearly duplicate it, are taken out.
    """
    seen = learned(learner)
    photos = [p for p in photos if p.cultivar in learner.labels and p.digest not in seen]
    relatives = splits.by_cultivar(photo for photo in older if photo.digest in seen)

    def cases() -> Iterator[Case]:
        done = 0
        for cultivar, group in splits.by_cultivar(photos).items():
            if not learner.traits.keeps_statistics:
                yield Case(group, [], whole_plant=False)
                continue

            def tick(done: int = done) -> None:
                progress(Step("Testing on unseen photos", done, len(photos)))

            for unit in units_of(learner, group + relatives.get(cultivar, []), tick):
                if new := [photo for photo in unit.photos if photo.digest not in seen]:
                    tick()
                    old = [photo for photo in unit.photos if photo.digest in seen]
                    yield Case(new, old, unit.whole_plant)
            done += len(group)

    return _results(learner, cases())


def _results(learner: Scorer, cases: Iterable[Case], degraded: bool = False) -> Iterator[Result]:
    for case, scored in score_apart(learner, cases, degraded):
        for one in scored:
            yield Result(one.photo, one.leaves, case.whole_plant, one.degraded)


def set_aside(
    learner: Scorer, photos: Sequence[Photo], share: float, seed: int | None = None
) -> list[Photo]:
    """About `share` of each cultivar's plants, and never all of them.

    Without a `seed`, a plant's own lot decides, so that it is set aside in every task or in none.
    With one, each cultivar gives as nearly `share` as it can.
    """
    drawn = []
    for group in splits.by_cultivar(photos).values() if share else []:
        units = sorted(units_of(learner, group), key=lambda unit: unit.lot(seed))
        by_lot = sum(unit.lot(seed) < share for unit in units)
        count = by_lot if seed is None else round(share * len(units))
        drawn += [photo for unit in units[: min(count, len(units) - 1)] for photo in unit.photos]
    return drawn


def top1(learner: Scorer, photos: Sequence[Photo], progress: Progress = quiet) -> list[bool]:
    """For each labelled photo, whether the best score is its own cultivar's."""
    return [is_right(learner, scored) for scored in score(learner, photos, progress)]


def is_right(learner: Scorer, one: Scored | Result) -> bool:
    best = int(np.atleast_2d(one.scores).mean(axis=0).argmax())
    return learner.labels.get(one.photo.cultivar) in learner.judge.kin(best)


def units_of(
    learner: Scorer, photos: Sequence[Photo], tick: Callable[[], None] = lambda: None
) -> list[splits.Unit]:
    """One cultivar's photos in the groups that no split may part."""
    return splits.units(photos, signatures(learner, photos, tick))


def signatures(
    learner: Scorer, photos: Sequence[Photo], tick: Callable[[], None] = lambda: None
) -> torch.Tensor:
    """One row a photo, scaled so that distances compare with `repeats.NEAR_DUPLICATE`."""
    layout = learner.encoder.layout
    rows = torch.empty(len(photos), sum(layout.taps.values()))
    for i, specimen in enumerate(learner.encoder.specimens(photos, learner.encoder.identifying)):
        tick()
        rows[i] = layout.seen(specimen.features).mean(dim=(0, 1))
    return rows.sub_(rows.mean(dim=0)).div_(learner.frozen.spread * rows.shape[1] ** 0.5)
