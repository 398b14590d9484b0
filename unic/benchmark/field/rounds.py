"""One model and the test leaves that it has scored, from which plants and plots are made up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from unic.answers import Answer
from unic.findings import Finding
from unic.learners.base import Learner
from unic.scoring.evidence import claims, naming
from unic.scoring.evidence.judge import Judge
from unic.scoring.evidence.leaf_scores import LeafScores
from unic.scoring.faults import faults
from unic.task import Photo

WHOLE_PLANT = 0  # In place of a number of photos.
Shots = list[LeafScores | None]  # A plant's photos. A poor one is None, and counts for nothing.


@dataclass(frozen=True)
class Round:
    judge: Judge
    labels: dict[str, int]
    plants: list[tuple[str, Shots]]  # With its true cultivar. Nameless ones are one a cultivar.
    named_plants: bool
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    @classmethod
    def of(cls, learner: Learner, photos: Sequence[Photo]) -> Self:
        plants: dict[tuple[str, object], Shots] = defaultdict(list)
        for one in learner.score(photos):
            shot = None if faults(learner, one.photo) else one.leaves
            plants[one.photo.cultivar, one.photo.plant_key].append(shot)
        own = [(cultivar, shots) for (cultivar, _), shots in plants.items()]
        return cls(learner.judge, learner.labels, own, all(photo.plant for photo in photos))

    def cultivars(self, taught: bool, photos: int = 1) -> list[str]:
        """Those with at least so many."""
        names = dict.fromkeys(name for name, _ in self.plants if (name in self.labels) == taught)
        return [name for name in names if len(self._shots_of(name)) >= photos]

    def sets(self, photos: int, taught: bool) -> Iterator[tuple[str, Shots]]:
        """As many sets of one plant's photos as it has photos."""
        for name, shots in self.plants:
            if (name in self.labels) != taught or len(shots) < photos:
                continue
            if photos == WHOLE_PLANT:
                yield from [(name, shots)] if self.named_plants else []
                continue
            order = self.rng.permutation(len(shots))
            for first in range(len(shots)):
                yield name, [shots[i] for i in np.roll(order, -first)[:photos]]

    def drawn(self, cultivar: str, photos: int) -> Shots:
        """From any of its plants."""
        shots = self._shots_of(cultivar)
        return [shots[i] for i in self.rng.choice(len(shots), photos, replace=False)]

    def answer(self, shots: Shots) -> Answer:
        if not (good := [one for one in shots if one]):
            return Answer("uncertain")
        return naming.answer(self.judge, LeafScores.joined(good))

    def finding(self, shots: Shots, tag: str) -> Finding:
        if not (good := [one for one in shots if one]):
            return Finding("cannot tell", more_leaves=1)
        leaves = LeafScores.joined(good)
        return claims.finding(self.judge, leaves, self.labels[tag], range(len(leaves)))

    def another(self, cultivar: str, among: Sequence[str]) -> str:
        others = [name for name in among if name != cultivar]
        return others[self.rng.integers(len(others))]

    def nearest(self, cultivar: str) -> str:
        """The taught cultivar that an untaught one is most like."""
        leaves = LeafScores.joined(one for one in self._shots_of(cultivar) if one)
        return self.judge.cultivars[self.judge.weigh(leaves).best]

    def _shots_of(self, cultivar: str) -> Shots:
        return [one for name, shots in self.plants if name == cultivar for one in shots]
