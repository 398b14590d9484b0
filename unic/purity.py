"""Is this lot pure? Each plant must be shown to be the claimed cultivar, or shown not to be."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np
import torch
import torch.nn.functional as F

from unic import tolerances
from unic.errors import UnicError
from unic.evaluation import holdout
from unic.evaluation.holdout import Case
from unic.findings import Finding
from unic.progress import Progress, quiet
from unic.scoring.evidence import rates
from unic.scoring.faults import faults
from unic.scoring.scorer import Scorer
from unic.scoring.scores import joined, once_each, score
from unic.task import Photo
from unic.verification import verify

LEAST_PLANTS = 6  # Fewer say too little of a lot for it to be accepted.
_REPEATED = Finding(
    "cannot tell", reason="Its photo is nearly the same as another plant's.", more_leaves=1
)

Status = Literal["off-type", "undecided", "true to type"]
Decision = Literal["accept", "reject", "undecided"]


@dataclass(frozen=True)
class Standard:
    """A lot with this `population` share of off-types passes with the `acceptance` probability."""

    population: float = 0.01
    acceptance: float = 0.95

    def __post_init__(self) -> None:
        if not (0 < self.population < 0.5 <= self.acceptance < 1):
            raise UnicError(
                "The population standard must be above 0% and under 50%, and the acceptance "
                "probability from 50% to under 100%."
            )

    def allows(self, plants: int) -> int:
        return tolerances.tolerated(plants, self.population, self.acceptance)

    def decision(self, statuses: Sequence[str]) -> Decision:
        """For a lot's plants: only what holds however the undecided ones turn out."""
        off_types, allowed = statuses.count("off-type"), self.allows(len(statuses))
        if off_types > allowed:
            return "reject"
        at_worst = off_types + statuses.count("undecided")
        return "accept" if at_worst <= allowed and len(statuses) >= LEAST_PLANTS else "undecided"


@dataclass(frozen=True)
class Ranked:
    """The distances only put the plants in order, in robust deviations beyond the middle one."""

    plant: int  # Its place among those given.
    distance: float
    from_lot: float
    from_cultivar: float | None  # None if the claimed cultivar was not taught.
    finding: Finding

    @property
    def status(self) -> Status:
        found = self.finding
        if found.finding == "does not match":
            return "off-type"
        shown = found.finding == "matches" and (found.probability or 0) >= rates.SHOWN
        return "true to type" if shown and found.independent else "undecided"

    @property
    def off_type(self) -> bool:
        return self.status == "off-type"

    @property
    def more_leaves(self) -> int:
        """To add, for its status to be settled. 0 if it is, or if more will not help."""
        found = self.finding
        if self.status != "undecided" or not found.independent:
            return 0
        nearly = found.finding == "mixed" or (found.probability or 0) >= rates.SURE
        return rates.leaves_to_add(found.leaves) if nearly else found.more_leaves


@dataclass(frozen=True)
class Purity:
    plants: list[Ranked]  # The off-types first, then the undecided, and of each the most distant.
    standard: Standard

    @property
    def off_types(self) -> int:
        return sum(one.off_type for one in self.plants)

    @property
    def undecided(self) -> list[Ranked]:
        return [one for one in self.plants if one.status == "undecided"]

    @property
    def interval(self) -> tuple[float, float]:
        return tolerances.interval(self.off_types, len(self.plants))

    @property
    def allowed(self) -> int:
        return self.standard.allows(len(self.plants))

    @property
    def decision(self) -> Decision:
        return self.standard.decision([one.status for one in self.plants])

    @property
    def accepted(self) -> bool:
        return self.decision == "accept"


def purity(
    learner: Scorer,
    plants: Sequence[Case],
    standard: Standard | None = None,
    progress: Progress = quiet,
) -> Purity:
    """The plants are those of one lot, as `verify` takes them."""
    if len({photo.cultivar for plant in plants for photo in plant.photos}) != 1:
        raise UnicError("A lot's plants must all be claimed as one cultivar.")
    own = _with_own_photos(learner, plants, progress)
    found = dict(zip(own, verify(learner, list(own.values()), progress), strict=True))
    findings = [found.get(place, _REPEATED) for place in range(len(plants))]
    good = {
        place: Case(photos, plant.without)
        for place, plant in own.items()
        if (photos := [photo for photo in plant.photos if not faults(learner, photo)])
    }
    distances = dict(zip(good, _distances(learner, list(good.values())), strict=True))
    ranked = [
        Ranked(place, *distances.get(place, _UNMEASURED), finding)
        for place, finding in enumerate(findings)
    ]
    ranked.sort(key=lambda one: (get_args(Status).index(one.status), -one.distance))
    return Purity(ranked, standard or Standard())


def _with_own_photos(
    learner: Scorer, plants: Sequence[Case], progress: Progress
) -> dict[int, Case]:
    """By their places, and without the photos that repeat another. One leaf vouches only once."""
    given = [(place, photo) for place, plant in enumerate(plants) for photo in plant.photos]
    scored = list(score(learner, [photo for _, photo in given], progress))
    kept: dict[int, list[Photo]] = defaultdict(list)
    for number in once_each(scored):
        place, photo = given[number]
        kept[place].append(photo)
    return {place: replace(plants[place], photos=photos) for place, photos in kept.items()}


class _Distances(NamedTuple):
    both: float
    from_lot: float
    from_cultivar: float | None


_UNMEASURED = _Distances(0, 0, None)


def _distances(learner: Scorer, plants: Sequence[Case]) -> list[_Distances]:
    if len(plants) < 3:  # Two are as far from each other.
        return [_UNMEASURED] * len(plants)
    from_lot = _from_lot(learner, plants)
    if (label := learner.labels.get(plants[0].photos[0].cultivar)) is None:
        return [_Distances(one, one, None) for one in from_lot.tolist()]
    from_cultivar = _from_cultivar(learner, plants, label)
    both = _deviations(from_lot + from_cultivar)
    return list(map(_Distances, both.tolist(), from_lot.tolist(), from_cultivar.tolist()))


def _from_lot(learner: Scorer, plants: Sequence[Case]) -> np.ndarray:
    """From each plant's angle to the mean of the others."""
    encoder, rows = learner.encoder, []
    for plant in plants:
        leaves = [one.features for one in encoder.specimens(plant.photos, encoder.identifying)]
        rows.append(torch.cat(leaves).mean(dim=(0, 1)))
    experts = map(F.normalize, learner.frozen.whitened(torch.stack(rows)))
    cosines = [F.cosine_similarity(unit, unit.sum(dim=0) - unit) for unit in experts]
    return _deviations(-torch.stack(cosines).mean(dim=0).numpy())


def _from_cultivar(learner: Scorer, plants: Sequence[Case], label: int) -> np.ndarray:
    kin = list(learner.judge.kin(label))
    means = [joined(own).scores.mean(axis=0) for own, _ in holdout.score_each(learner, plants)]
    return _deviations(np.array([-scores[kin].max() for scores in means]))


def _deviations(values: np.ndarray) -> np.ndarray:
    """In the standard deviation that the median absolute deviation stands for."""
    beyond = values - np.median(values)
    least = float(np.abs(beyond).mean()) / 4  # Of a few plants, most may lie together by chance.
    return beyond / max(1.4826 * float(np.median(np.abs(beyond))), least, 1e-4)
