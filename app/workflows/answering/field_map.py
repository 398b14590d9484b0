"""A verification laid out as the field is, where the user's sheet has rows and columns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Protocol

from unic.findings import Finding
from unic.intake.labels.roles import plain
from unic.names import natural_key, some
from unic.planting import Place, PlantingError, Plot, planting_errors

# A sheet's headings for the two axes. Beside a range, a row is the other axis.
_ROWS = "range row zeile reihe fila linha ligne rang riga rij wiersz ряд 行"
_COLUMNS = "column col pass row spalte columna coluna colonne colonna kolom kolumna столбец 列"
MOST_CELLS = 20_000


class Judged(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def trial(self) -> str | None: ...
    @property
    def columns(self) -> Mapping[str, str]: ...
    @property
    def finding(self) -> Finding: ...
    @property
    def in_the_field(self) -> Plot: ...


@dataclass(frozen=True)
class FieldMap:
    trial: str | None
    axes: tuple[str, str]  # The sheet's headings.
    rows: list[str]
    columns: list[str]
    cells: dict[Place, Judged]  # Of a plot's several plants, the most doubtful.
    errors: list[PlantingError]

    @property
    def marked(self) -> set[Place]:
        return {place for error in self.errors for place in error.places}

    @property
    def warnings(self) -> list[str]:
        return [self._told(error) for error in self.errors]

    def _told(self, error: PlantingError) -> str:
        plots = some((self.cells[place].name for place in error.places), 12)
        plots += f" of {self.trial}" if self.trial else ""
        if error.kind == "swap":
            return f"The neighbours {plots} seem to be swapped: each looks like the other's tag."
        axis, way = self.axes[bool(error.step[1])], "next" if sum(error.step) > 0 else "previous"
        return f"The plots {plots} seem to be shifted: each looks like the tag in the {way} {axis}."


def field_maps(plants: Sequence[Judged]) -> list[FieldMap]:
    """One for each trial that has places. `plants` has the most doubtful first."""
    trials = defaultdict(list)
    for plant in plants:
        trials[plant.trial].append(plant)
    return list(filter(None, map(_map, trials.values())))


def _map(plants: list[Judged]) -> FieldMap | None:
    headings = {_stem(heading): heading for plant in plants for heading in plant.columns}
    pairs = (pair for pair in product(_ROWS.split(), _COLUMNS.split()) if len(set(pair)) == 2)
    found = next((pair for pair in pairs if headings.keys() >= set(pair)), None)
    if not found:
        return None
    down, across = headings[found[0]], headings[found[1]]
    placed = [plant for plant in plants if down in plant.columns and across in plant.columns]
    rows, columns = (_axis({plant.columns[one] for plant in placed}) for one in (down, across))
    if not 0 < len(rows) * len(columns) <= MOST_CELLS:
        return None
    cells = {
        (rows.index(_label(one.columns[down])), columns.index(_label(one.columns[across]))): one
        for one in reversed(placed)
    }
    errors = planting_errors({place: plant.in_the_field for place, plant in cells.items()})
    return FieldMap(plants[0].trial, (down, across), rows, columns, cells, errors)


def _stem(heading: str) -> str:
    return plain(heading).removesuffix("number").removesuffix("no").removeprefix("field")


def _label(value: str) -> str:
    return value.removesuffix(".0").lstrip("0") or "0"


def _axis(values: set[str]) -> list[str]:
    """A number that is skipped stays as a gap, so that only true neighbours touch."""
    labels = sorted(set(map(_label, values)), key=natural_key)
    if labels and all(label.isdecimal() and len(label) < 6 for label in labels):
        span = range(int(labels[0]), int(labels[-1]) + 1)
        if len(span) <= 3 * len(labels) and set(labels) <= set(map(str, span)):
            return list(map(str, span))
    return labels
