"""The commonest planting errors, from where the doubtful plots lie in the field."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, product
from typing import Literal

Place = tuple[int, int]  # row, column
SHIFTED_PLOTS = 3  # Two plots that look like their neighbours' tags may be chance.
_STEPS = ((0, 1), (0, -1), (1, 0), (-1, 0))


@dataclass(frozen=True)
class Plot:
    tag: str
    looks_like: str | None  # None if that is not known.


@dataclass(frozen=True)
class PlantingError:
    kind: Literal["swap", "shift"]
    places: list[Place]
    step: Place  # From each plot of a shift, or a swap's first, to the one whose tag fits it.


def planting_errors(field: Mapping[Place, Plot]) -> list[PlantingError]:
    """Shifted rows, the longest first, and then the swapped neighbours among the other plots."""
    errors: list[PlantingError] = []
    explained: set[Place] = set()
    for error in (*sorted(_shifts(field), key=lambda one: -len(one.places)), *_swaps(field)):
        if explained.isdisjoint(error.places):
            errors.append(error)
            explained.update(error.places)
    return errors


def _is_wrong(plot: Plot) -> bool:
    return plot.looks_like not in (None, plot.tag)


def _fits(field: Mapping[Place, Plot], place: Place, step: Place) -> bool:
    """Whether a plot looks like the tag that is a step away."""
    other = field.get((place[0] + step[0], place[1] + step[1]))
    return other is not None and field[place].looks_like == other.tag


def _swaps(field: Mapping[Place, Plot]) -> Iterator[PlantingError]:
    for (down, right), place in product(((0, 1), (1, 0)), sorted(field)):
        other = place[0] + down, place[1] + right
        mutual = _fits(field, place, (down, right)) and _fits(field, other, (-down, -right))
        if mutual and _is_wrong(field[place]):
            yield PlantingError("swap", [place, other], (down, right))


def _shifts(field: Mapping[Place, Plot]) -> Iterator[PlantingError]:
    """Runs along a row or column in which no plot speaks against the one step."""
    for axis, step in product((0, 1), _STEPS):
        agrees = {p: not field[p].looks_like or _fits(field, p, step) for p in field}
        in_order = sorted((place[axis], place, agrees[place]) for place in field)
        for (_, agreeing), run in groupby(in_order, key=lambda one: (one[0], one[2])):
            wrong = [place for _, place, _ in run if _is_wrong(field[place])]
            if agreeing and len(wrong) >= SHIFTED_PLOTS:
                yield PlantingError("shift", wrong, step)
