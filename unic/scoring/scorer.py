"""What scoring and evaluation need of a model, and what they give it and get back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self

from unic.scoring.evidence.calibration import Calibration
from unic.scoring.evidence.judge import Judge
from unic.task import Lesson, Photo

if TYPE_CHECKING:
    from torch import Tensor

    from unic.encoder.encoder import Encoder
    from unic.scoring.sums.statistics import Centres, Match, Removal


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
    scores: "Tensor"  # (n, cultivars), the frozen statistics' cosines
    familiarity: "Tensor"  # (n, 1): a factor for those, which lowers a stranger's


@dataclass(frozen=True)
class Prediction:
    scores: "Tensor"  # (n, cultivars)
    routes: "Tensor | None" = None  # (n, groups): whose prompts or contexts were used, as shares


class Sums(Protocol):
    """What a model keeps of its frozen features: `Statistics`, or `Experts` made of them."""

    @property
    def counts(self) -> "Tensor": ...
    @property
    def means(self) -> "Tensor": ...
    @property
    def spread(self) -> "Tensor": ...
    @property
    def borrows(self) -> bool: ...
    def cleared(self) -> Self: ...
    def with_leaves(self, features: "Tensor", labels: "Tensor", trial: str) -> Self: ...
    def without(self, other: Any) -> Self: ...

    def merge(self, other: Any, labels: "Tensor | None" = None) -> Self: ...
    def pooled(self, labels: "Tensor") -> Self: ...
    def match(self, queries: "Tensor") -> "Match": ...
    def match_without(self, removals: Sequence["Removal"]) -> list["Match"]: ...

    def whitened(self, queries: "Tensor") -> list["Tensor"]: ...

    def centres(self) -> list["Centres"]: ...
    def prepare(self) -> None: ...
    def state(self, prefix: str) -> dict[str, "Tensor"]: ...
    def restored(self, prefix: str, state: Mapping[str, "Tensor"]) -> Self: ...


class Scorer(Protocol):
    traits: Traits
    encoder: "Encoder"
    frozen: Sums
    labels: dict[str, int]
    lessons: list[Lesson]
    calibration: Calibration | None

    @property
    def cultivars(self) -> Sequence[str]: ...

    @property
    def judge(self) -> Judge: ...

    def predict(self, leaves: Leaves) -> Prediction: ...
