"""The runs that fill a paper's tables. Cells that ask for the same thing share their runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from unic.benchmark import methods
from unic.benchmark.datasets import digest_of
from unic.benchmark.papers import sequences
from unic.benchmark.papers.outline import Column, Paper, Row
from unic.benchmark.runner import Experiment
from unic.errors import UnicError


@dataclass(frozen=True)
class Request:
    paper: Paper
    data: Path
    preset: str = "paper"
    tables: Sequence[int] = ()  # Their numbers; by default all.
    seeds: Sequence[int] = (0,)
    settings: Mapping[str, Any] = field(default_factory=dict)


class Plan:
    def __init__(self, request: Request) -> None:
        paper = _with_tables(request.paper, request.tables)
        _check_names(paper, request.settings)
        found = sequences.find(paper, request.data, request.settings)
        self.request, self.paper, self.left_out = request, found.paper, found.left_out
        self._tasks = found.tasks
        self._digests = {column: digest_of(tasks) for column, tasks in found.tasks.items()}
        self._made: dict[tuple[Column, str, int], Experiment] = {}
        for seed in request.seeds:  # So that every table is whole before the second seed starts.
            for table in self.paper.tables:
                for column in table.columns:
                    for row in table.rows:
                        self._experiment(row, column, seed)

    @property
    def experiments(self) -> list[Experiment]:
        return list(self._made.values())

    def cell(self, row: Row, column: Column) -> list[Experiment]:
        """One for each seed, or none if the row's method does not suit the column."""
        each = (self._experiment(row, column, seed) for seed in dict.fromkeys(self.request.seeds))
        return [experiment for experiment in each if experiment]

    def _experiment(self, row: Row, column: Column, seed: int) -> Experiment | None:
        """What makes a row what it is wins over the user's settings, or its heading would lie."""
        name, preset, tasks = row.method_in(column), self.request.preset, self._tasks[column]
        if name is None:
            return None
        method = replace(methods.METHODS[name], paper=self.paper.name)
        learner = methods.learner_of(method)
        free = learner.Settings.__dataclass_fields__.keys() - method.settings.keys()
        own = {key: value for key, value in self.request.settings.items() if key in free}
        usual = learner.configure(methods.settings_for(method, preset, own, len(tasks)))
        own |= {key: value for key, value in row.settings.items() if value != getattr(usual, key)}
        settings = methods.settings_for(method, preset, own, len(tasks))
        name = " ".join([name, *(f"{key}={value}" for key, value in own.items())])
        title = f"{column.heading}, {self.paper.name}'s tables, {preset}"
        new = Experiment(
            title, name, method, settings, seed, tasks, column.protocol, self._digests[column]
        )
        return self._made.setdefault((column, name, seed), new)


def _with_tables(paper: Paper, numbers: Sequence[int]) -> Paper:
    known = [table.number for table in paper.tables]
    if unknown := [number for number in numbers if number not in known]:
        raise UnicError(f"We have no table {unknown[0]}. Give {', '.join(map(str, known))}.")
    return replace(paper, tables=[t for t in paper.tables if t.number in (numbers or known)])


def _check_names(paper: Paper, settings: Mapping[str, Any]) -> None:
    """A setting goes to the methods that have it. One that a table varies cannot be set."""
    known, varied = set(), {"seed": "--seeds"}
    for table in paper.tables:
        for row in table.rows:
            varied |= dict.fromkeys(row.settings, f"table {table.number}")
            for name in filter(None, map(row.method_in, table.columns)):
                learner = methods.learner_of(methods.METHODS[name])
                known |= learner.Settings.__dataclass_fields__.keys()
    for key in settings:
        if key not in known:
            raise UnicError(f"No method in these tables has a setting {key!r}.")
        if key in varied:
            raise UnicError(f"--set cannot change {key}, which {varied[key]} varies.")
