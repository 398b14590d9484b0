"""A count of right answers, with its uncertainty."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Score:
    right: int = 0
    total: int = 0

    @property
    def share(self) -> float | None:
        return self.right / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval."""
        right, total, z = self.right, self.total, 1.96
        if not total:
            return None
        centre = (right + z**2 / 2) / (total + z**2)
        half = z * (right * (total - right) / total + z**2 / 4) ** 0.5 / (total + z**2)
        return max(0.0, centre - half), min(1.0, centre + half)

    def __str__(self) -> str:
        if not self.interval:
            return "not measured"
        low, high = self.interval
        return f"{self.share:.0%} ({self.right:,} of {self.total:,}; {low:.0%} to {high:.0%})"

    def as_json(self) -> dict[str, Any]:
        return {"accuracy": self.share, **vars(self), "interval": self.interval}
