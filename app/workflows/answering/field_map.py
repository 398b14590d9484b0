"""A verification laid out as the field is, where the user's sheet has rows and columns."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from unic.intake.labels.headings import plain
from unic.names import natural_key, some
from unic.planting import Place, PlantingError, Plot, planting_errors

# A sheet's headings for the two axes. Where it has no columns, a row lies across a range.
_ROWS = "row range zeile reihe fila linha ligne rang riga rij wiersz ряд 行"
_COLUMNS = "column col pass row spalte columna coluna colonne colonna kolom kolumna столбец 列"
MOST_CELLS = 20_000


@dataclass(frozen=True)
class Placed:
    """A plant, as far as its place in the field goes."""

    name: str
    trial: str | None
    columns: Mapping[str, str]
    plot: Plot  # By variety, where several accessions are one.


@dataclass(frozen=True, kw_only=True)
class FieldMap:
    """It is saved with its verification, and knows each plant by its place in that."""

    trial: str | None
    axes: tuple[str, str]  # The sheet's headings.
    rows: list[str]
    columns: list[str]
    cells: list[list[int | None]]  # By row and column. Of a plot's plants, the most doubtful.
    marked: list[int]  # The plants that seem swapped or shifted.
    warnings: list[str]

    def warning_about(self, name: str) -> str:
        """Of a marked plant. A long list of plots is cut short, so it may be named in none."""
        naming = [text for text in self.warnings if some([name]) in text]
        return " ".join(naming or self.warnings)


def field_maps(plants: Sequence[Placed]) -> list[FieldMap]:
    """One for each trial that has places. `plants` has the most doubtful first."""
    trials: dict[str | None, dict[int, Placed]] = defaultdict(dict)
    for number, plant in enumerate(plants):
        trials[plant.trial][number] = plant
    maps = [_map(trial, own) for trial, own in trials.items()]
    return [one for one in maps if one]


def _map(trial: str | None, plants: dict[int, Placed]) -> FieldMap | None:
    axes = _axes(plants.values())
    if not axes:
        return None
    down, across = axes
    labels = {
        number: (_label(plant.columns[down]), _label(plant.columns[across]))
        for number, plant in plants.items()
        if down in plant.columns and across in plant.columns
    }
    rows = _axis({row for row, _ in labels.values()})
    columns = _axis({column for _, column in labels.values()})
    if not 0 < len(rows) * len(columns) <= MOST_CELLS:
        return None
    at: dict[Place, int] = {}
    for number, (row, column) in labels.items():
        at.setdefault((rows.index(row), columns.index(column)), number)
    errors = planting_errors({place: plants[number].plot for place, number in at.items()})
    warnings = []
    for error in errors:
        plots = some((plants[at[place]].name for place in error.places), 12)
        warnings.append(_told(error, f"{plots} of {trial}" if trial else plots, axes))
    return FieldMap(
        trial=trial,
        axes=axes,
        rows=rows,
        columns=columns,
        cells=[[at.get((i, j)) for j in range(len(columns))] for i in range(len(rows))],
        marked=sorted(at[place] for error in errors for place in error.places),
        warnings=warnings,
    )


def _told(error: PlantingError, plots: str, axes: tuple[str, str]) -> str:
    if error.kind == "swap":
        return f"The neighbours {plots} seem to be swapped: each looks like the other's tag."
    down, across = error.step
    axis = axes[1] if across else axes[0]
    way = "next" if down + across > 0 else "previous"
    return f"The plots {plots} seem to be shifted: each looks like the tag in the {way} {axis}."


def _axes(plants: Collection[Placed]) -> tuple[str, str] | None:
    headings = {_stem(heading): heading for plant in plants for heading in plant.columns}
    pairs = [
        (headings[down], headings[across])
        for down, across in product(_ROWS.split(), _COLUMNS.split())
        if down != across and down in headings and across in headings
    ]

    def places(pair: tuple[str, str]) -> int:
        return len({tuple(map(plant.columns.get, pair)) for plant in plants})

    return max(pairs, key=places, default=None)  # The first of those that tell most plots apart.


def _stem(heading: str) -> str:
    return plain(heading).removesuffix("number").removesuffix("no").removeprefix("field")


def _label(value: str) -> str:
    return value.removesuffix(".0").lstrip("0") or "0"


def _axis(given: set[str]) -> list[str]:
    """A number that is skipped stays as a gap, so that only true neighbours touch."""
    labels = sorted(given, key=natural_key)
    if labels and all(label.isdecimal() and len(label) < 6 for label in labels):
        span = range(int(labels[0]), int(labels[-1]) + 1)
        if len(span) <= 3 * len(labels) and set(labels) <= set(map(str, span)):
            return list(map(str, span))
    return labels
