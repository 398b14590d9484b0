"""A plan's tables and figures, from the runs that have finished so far."""

import re
from collections.abc import Mapping
from pathlib import Path

from unic.benchmark.papers import figure, tables
from unic.benchmark.papers.outline import Column, Row, Table
from unic.benchmark.papers.plan import Plan
from unic.benchmark.results import Run, mean_matrix


class Report:
    def __init__(self, plan: Plan, finished: Mapping[str, Run]) -> None:
        """`finished` has the results by their experiments' keys."""
        self._plan, self._finished = plan, finished
        self._tables = [self._filled(table) for table in plan.paper.tables]

    def markdown(self) -> str:
        notes = [*self._plan.left_out, self._plan.paper.absent]
        listed = "\n".join(f"- {note}" for note in notes)
        return "\n\n".join([*map(tables.as_markdown, self._tables), listed])

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "tables.md").write_text(self.markdown() + "\n", encoding="utf-8")
        for filled in self._tables:
            tables.write(filled, folder)
        for table in self._plan.paper.tables:
            for column in table.columns if table.compares_methods else []:
                self._draw(table, column, folder)

    def _runs(self, row: Row, column: Column) -> list[Run]:
        keys = (experiment.key for experiment in self._plan.cell(row, column))
        return [self._finished[key] for key in keys if key in self._finished]

    def _filled(self, table: Table) -> tables.Filled:
        measures, rows = self._plan.paper.measures, []
        for row in table.rows:
            if not any(map(row.method_in, table.columns)):
                continue
            cells = [
                [value for value in map(measure, runs) if value is not None]
                for runs in (self._runs(row, column) for column in table.columns)
                for measure in measures.values()
            ]
            rows.append((row.heading, cells))
        columns = [column.heading for column in table.columns]
        return tables.Filled(table.number, self._caption(table), columns, list(measures), rows)

    def _caption(self, table: Table) -> str:
        """It travels with the table, so it says how the runs differ from the paper's."""
        request = self._plan.request
        cells = (self._plan.cell(row, column) for row in table.rows for column in table.columns)
        keys = {experiment.key for cell in cells for experiment in cell}
        details = [
            f"Preset {request.preset}",
            *(f"{key}={value}" for key, value in request.settings.items()),
            f"seed{'s' * (len(request.seeds) > 1)} {' '.join(map(str, request.seeds))}",
        ]
        if waiting := len(keys - self._finished.keys()):
            details.append(f"{waiting} of {len(keys)} runs not finished")
        return f"{table.caption}, top-1 in %. {', '.join(details)}."

    def _draw(self, table: Table, column: Column, folder: Path) -> None:
        """An upper bound learns all tasks at once, so it has no immediate accuracy."""
        each = {row.heading: self._runs(row, column) for row in table.rows}
        matrices = {name: mean_matrix(runs) for name, runs in each.items() if runs}
        continual = {name: matrix for name, matrix in matrices.items() if len(matrix) > 1}
        name = re.sub(r"\W+", "-", column.heading).strip("-")
        drawn = figure.draw(column.heading, continual)
        (folder / f"figure-{name}.svg").write_text(drawn, encoding="utf-8")
