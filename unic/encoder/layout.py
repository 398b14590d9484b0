"""The named blocks that a row of features is made of."""

from dataclasses import dataclass, field

from torch import Tensor


@dataclass(frozen=True)
class Layout:
    """Each block's width. The networks' come first; the others are the same in each view."""

    taps: dict[str, int]
    measured: dict[str, int] = field(default_factory=dict)

    @property
    def widths(self) -> dict[str, int]:
        return self.taps | self.measured

    @property
    def size(self) -> int:
        return sum(self.widths.values())

    def split(self, features: Tensor) -> dict[str, Tensor]:
        parts = features.split(list(self.widths.values()), dim=-1)
        return dict(zip(self.widths, parts, strict=True))

    def seen(self, features: Tensor) -> Tensor:
        """What the networks gave."""
        return features[..., : sum(self.taps.values())]

    def measures(self, features: Tensor) -> Tensor:
        return features[..., sum(self.taps.values()) :]
