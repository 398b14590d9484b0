"""Where a photo's leaves lie."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any, Literal, Self

Point = tuple[float, float]  # x, y as fractions of the upright photo
Polygon = list[list[float]]  # of such points
Source = Literal["plain", "segmenter", "user", "whole"]
MOST_LEAVES = 100
SPECK = 1e-4  # of the photo


@dataclass(frozen=True)
class Ends:
    """Of a leaf's midrib. Each is x, y as fractions of the upright photo."""

    base: list[float]
    tip: list[float]


@dataclass(frozen=True)
class Outlines:
    """With no polygons the photo is used whole: by choice if the source is "whole"."""

    polygons: list[Polygon] = field(default_factory=list)
    source: Source = "whole"
    doubtful: bool = False
    lacked_segmenter: bool = False  # It was needed, and its weights are missing.

    @classmethod
    def parse(cls, value: Any) -> Self:
        """From what `as_json` gave. Raises `ValueError` for anything else."""
        outlines: Self = _adapter().validate_python(value)
        polygons = outlines.polygons
        points = [point for polygon in polygons for point in polygon]
        inside = all(
            len(point) == 2 and all(0 <= share <= 1 for share in point) for point in points
        )
        if not inside or len(polygons) > MOST_LEAVES or any(_area(one) < SPECK for one in polygons):
            raise ValueError("an outline is no polygon inside its photo")
        return outlines

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def key(self) -> str:
        """Differs whenever the leaves that are cut out do."""
        return hashlib.sha256(json.dumps(self.polygons).encode()).hexdigest()[:8]

    @property
    def middles(self) -> list[Point]:
        """Of the box around each polygon."""
        axes = (zip(*polygon, strict=True) for polygon in self.polygons)
        return [((min(x) + max(x)) / 2, (min(y) + max(y)) / 2) for x, y in axes]

    @property
    def needs_a_look(self) -> bool:
        return self.doubtful or (not self.polygons and self.source != "whole")


def _area(polygon: Polygon) -> float:
    sides = zip(polygon, polygon[1:] + polygon[:1], strict=True)
    return abs(sum(x * next_y - y * next_x for (x, y), (next_x, next_y) in sides)) / 2


@cache
def _adapter() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Outlines)
