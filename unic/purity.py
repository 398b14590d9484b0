"""Is this lot pure? Its plants are compared with one another, so an off-type need not be taught."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F

from unic import tolerances
from unic.errors import UnicError
from unic.evaluation import holdout
from unic.evaluation.holdout import Case
from unic.findings import Finding
from unic.progress import Progress, quiet
from unic.scoring.scorer import Scorer
from unic.scoring.scores import joined
from unic.verification import verify

OFF_TYPE_FROM = 3.0  # robust deviations from the lot's middle
MATCHING_FROM = 5.0  # The same, for a plant that matches its claim and may only be torn or young.
LEAST_PLANTS = 6  # Fewer do not show how the lot's own plants vary.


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


@dataclass(frozen=True)
class Ranked:
    """Distances are in robust deviations beyond the lot's middle plant."""

    plant: int  # Its place among those given.
    distance: float
    from_lot: float
    from_cultivar: float | None  # None if the claimed cultivar was not taught.
    off_type: bool
    finding: Finding


@dataclass(frozen=True)
class Purity:
    plants: list[Ranked]  # The off-types first, then the most distant.
    standard: Standard

    @property
    def off_types(self) -> int:
        return sum(one.off_type for one in self.plants)

    @property
    def interval(self) -> tuple[float, float]:
        return tolerances.interval(self.off_types, len(self.plants))

    @property
    def allowed(self) -> int:
        return self.standard.allows(len(self.plants))

    @property
    def accepted(self) -> bool:
        return self.off_types <= self.allowed


def purity(
    learner: Scorer,
    plants: Sequence[Case],
    standard: Standard | None = None,
    progress: Progress = quiet,
) -> Purity:
    """The plants are those of one lot, as `verify` takes them."""
    if len({photo.cultivar for plant in plants for photo in plant.photos}) != 1:
        raise UnicError("A lot's plants must all be claimed as one cultivar.")
    if len(plants) < LEAST_PLANTS:
        raise UnicError(
            f"A lot needs at least {LEAST_PLANTS} plants, and that of "
            f"“{plants[0].photos[0].cultivar}” has {len(plants)}. Leaves that share a plot's name "
            "count as one plant, unless a column names the plants."
        )
    findings = verify(learner, plants, progress)
    from_lot, from_cultivar = _from_lot(learner, plants), _from_cultivar(learner, plants)
    distances = from_lot if from_cultivar is None else _deviations(from_lot + from_cultivar)
    ranked = [
        Ranked(
            i,
            float(distances[i]),
            float(from_lot[i]),
            None if from_cultivar is None else float(from_cultivar[i]),
            _is_off_type(float(distances[i]), finding),
            finding,
        )
        for i, finding in enumerate(findings)
    ]
    ranked.sort(key=lambda one: (not one.off_type, -one.distance))
    return Purity(ranked, standard or Standard())


def _is_off_type(distance: float, finding: Finding) -> bool:
    least = MATCHING_FROM if finding.finding == "matches" else OFF_TYPE_FROM
    return distance > least or finding.finding == "does not match"


def _from_lot(learner: Scorer, plants: Sequence[Case]) -> np.ndarray:
    """From each plant's angle to the mean of the others."""
    encoder, rows = learner.encoder, []
    for plant in plants:
        leaves = [one.features for one in encoder.specimens(plant.photos, encoder.identifying)]
        rows.append(torch.cat(leaves).mean(dim=(0, 1)))
    experts = map(F.normalize, learner.frozen.whitened(torch.stack(rows)))
    cosines = [F.cosine_similarity(unit, unit.sum(dim=0) - unit) for unit in experts]
    return _deviations(-torch.stack(cosines).mean(dim=0).numpy())


def _from_cultivar(learner: Scorer, plants: Sequence[Case]) -> np.ndarray | None:
    if (label := learner.labels.get(plants[0].photos[0].cultivar)) is None:
        return None
    kin = list(learner.judge.kin(label))
    scored = holdout.score_each(learner, plants)
    return _deviations(np.array([-joined(own)[0].mean(axis=0)[kin].max() for own, _ in scored]))


def _deviations(values: np.ndarray) -> np.ndarray:
    """In the standard deviation that the median absolute deviation stands for."""
    beyond = values - np.median(values)
    return beyond / max(1.4826 * float(np.median(np.abs(beyond))), 1e-4)
