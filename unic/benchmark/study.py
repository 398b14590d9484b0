"""What a researcher asks of the benchmark, from Python or the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unic.task import Photo

PROTOCOLS = ("vc", "hc", "unified", "SoyGene-C", "SoyGlobal-C", "SoyAgeing-C", "UniUFG-C")
Data = str | Path | tuple[Sequence[Photo], Sequence[Photo]]  # A folder, or training and test.


@dataclass(frozen=True)
class Study:
    data: Data
    methods: Sequence[str | type]
    settings: Mapping[str, Any]
    protocol: str = "vc"
    preset: str | None = None
    tasks: int | None = None
    first: int | None = None
    stages: list[str] | None = None
    order: str | int | None = None
    photos: int | None = None
    validate: bool = False
    seeds: Sequence[int] = (0,)

    @property
    def title(self) -> str:
        """All that sets these runs apart from others in one folder, except method and seed."""
        name = Path(self.data).resolve().name if isinstance(self.data, str | Path) else "photos"
        details = [
            f"{name} {self.protocol}",
            self.tasks and f"{self.tasks} {'tasks' if self.protocol == 'vc' else 'groups'}",
            self.first and f"{self.first} in the first",
            self.stages and "+".join(self.stages),
            self.photos and f"{self.photos} photos each",
            self.order is not None and f"order {Path(str(self.order)).name}",
            self.preset,
            self.validate and "validation",
        ]
        return ", ".join(str(detail) for detail in details if detail)
