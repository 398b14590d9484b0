"""What scoring and evaluation need of a model, and what they give it and get back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from unic.scoring.evidence.calibration import Calibration
from unic.scoring.evidence.judge import Judge
from unic.task import Lesson, Photo

if TYPE_CHECKING:
    from torch import Tensor

    from unic.encoder.encoder import Encoder
    from unic.scoring.sums.experts import Experts


@dataclass(frozen=True)
class Traits:
    """What a learner needs, and what can be done with it."""

    reads_pixels: bool = True  # Whether `predict` looks at more than the frozen features.
    reads_features: bool = True
    keeps_statistics: bool = True  # Whether `frozen` is kept, and `predict` given its scores.
    only_sums: bool = False  # If so, the order of tasks does not matter, and two models merge.


@dataclass(frozen=True)
class Leaves:
    """What `predict` is given, one row a leaf. A part that the learner does not read is empty."""

    photos: list[Photo]
    pixels: "Tensor"  # (n, size, size, 4)
    features: "Tensor"  # (n, views, feature size), frozen
    scores: "Tensor"  # (n, cultivars), by the frozen sums
    remoteness: "Tensor"  # (n,): from all that those have learned


@dataclass(frozen=True)
class Prediction:
    scores: "Tensor"  # (n, cultivars)
    routes: "Tensor | None" = None  # (n, groups): whose prompts or contexts were used, as shares


class Scorer(Protocol):
    traits: Traits
    encoder: "Encoder"
    frozen: "Experts"
    labels: dict[str, int]
    lessons: list[Lesson]
    calibration: Calibration

    @property
    def cultivars(self) -> Sequence[str]: ...

    @property
    def judge(self) -> Judge: ...

    def predict(self, leaves: Leaves) -> Prediction: ...
