"""How a verification was laid out as its field, and which plots seemed swapped or shifted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, product
from typing import Any, NamedTuple

from storage.migrations.steps_0003.saved_results.names import name_key, natural_key

Json = dict[str, Any]
Place = tuple[int, int]
Field = dict[Place, Json]  # Each plot's `tag`, and what it `looks_like`.
ROWS = "range row zeile reihe fila linha ligne rang riga rij wiersz ряд 行"
COLUMNS = "column col pass row spalte columna coluna colonne colonna kolom kolumna столбец 列"
MOST_CELLS = 20_000
SHIFTED_PLOTS = 3
NAMED_PLOTS = 12


class Error(NamedTuple):
    kind: str
    places: list[Place]
    step: Place


def of(plants: list[Json]) -> list[Json]:
    trials: dict[str | None, dict[int, Json]] = defaultdict(dict)
    for number, plant in enumerate(plants):
        trials[plant["trial"]][number] = plant
    maps = [_map(trial, own) for trial, own in trials.items()]
    return [one for one in maps if one]


def _map(trial: str | None, plants: dict[int, Json]) -> Json | None:
    headings = {_stem(name): name for plant in plants.values() for name in plant["columns"]}
    for down, across in product(ROWS.split(), COLUMNS.split()):
        if down != across and down in headings and across in headings:
            break
    else:
        return None
    axes = [headings[down], headings[across]]
    labels = {
        number: [plant["columns"][axis].removesuffix(".0").lstrip("0") or "0" for axis in axes]
        for number, plant in plants.items()
        if all(axis in plant["columns"] for axis in axes)
    }
    rows = _axis({row for row, _ in labels.values()})
    columns = _axis({column for _, column in labels.values()})
    if not 0 < len(rows) * len(columns) <= MOST_CELLS:
        return None
    at: dict[Place, int] = {}
    for number, (row, column) in labels.items():
        at.setdefault((rows.index(row), columns.index(column)), number)
    errors = _errors({place: plants[number]["in_the_field"] for place, number in at.items()})
    return {
        "trial": trial,
        "axes": axes,
        "rows": rows,
        "columns": columns,
        "cells": [[at.get((i, j)) for j in range(len(columns))] for i in range(len(rows))],
        "marked": sorted(at[place] for error in errors for place in error.places),
        "warnings": [
            _told(error, [plants[at[place]]["name"] for place in error.places], trial, axes)
            for error in errors
        ],
    }


def _stem(heading: str) -> str:
    plain = re.sub(r"\(.*\)|[\W_]", "", name_key(heading))
    return plain.removesuffix("number").removesuffix("no").removeprefix("field")


def _axis(given: set[str]) -> list[str]:
    labels = sorted(given, key=natural_key)
    if labels and all(label.isdecimal() and len(label) < 6 for label in labels):
        span = [str(number) for number in range(int(labels[0]), int(labels[-1]) + 1)]
        if len(span) <= 3 * len(labels) and given <= set(span):
            return span
    return labels


def _told(error: Error, names: list[str], trial: str | None, axes: list[str]) -> str:
    plots = ", ".join(f"“{name}”" for name in names[:NAMED_PLOTS])
    if len(names) > NAMED_PLOTS:
        plots += f" and {len(names) - NAMED_PLOTS:,} more"
    if trial:
        plots += f" of {trial}"
    if error.kind == "swap":
        return f"The neighbours {plots} seem to be swapped: each looks like the other's tag."
    axis = axes[1] if error.step[1] else axes[0]
    way = "next" if sum(error.step) > 0 else "previous"
    return f"The plots {plots} seem to be shifted: each looks like the tag in the {way} {axis}."


def _errors(field: Field) -> list[Error]:
    longest_first = sorted(_shifts(field), key=lambda shift: -len(shift.places))
    errors = []
    explained: set[Place] = set()
    for error in [*longest_first, *_swaps(field)]:
        if explained.isdisjoint(error.places):
            errors.append(error)
            explained.update(error.places)
    return errors


def _is_wrong(plot: Json) -> bool:
    return plot["looks_like"] not in (None, plot["tag"])


def _fits(field: Field, place: Place, step: Place) -> bool:
    other = field.get((place[0] + step[0], place[1] + step[1]))
    return other is not None and field[place]["looks_like"] == other["tag"]


def _swaps(field: Field) -> Iterator[Error]:
    for (down, right), place in product(((0, 1), (1, 0)), sorted(field)):
        other = place[0] + down, place[1] + right
        mutual = _fits(field, place, (down, right)) and _fits(field, other, (-down, -right))
        if mutual and _is_wrong(field[place]):
            yield Error("swap", [place, other], (down, right))


def _shifts(field: Field) -> Iterator[Error]:
    for axis, step in product((0, 1), ((0, 1), (0, -1), (1, 0), (-1, 0))):
        in_order = sorted(
            (place[axis], place, not plot["looks_like"] or _fits(field, place, step))
            for place, plot in field.items()
        )
        for (_, agreeing), run in groupby(in_order, key=lambda one: (one[0], one[2])):
            wrong = [place for _, place, _ in run if _is_wrong(field[place])]
            if agreeing and len(wrong) >= SHIFTED_PLOTS:
                yield Error("shift", wrong, step)
