"""Finished runs as Markdown tables, JSON and a plot."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from unic.charts import line_chart
from unic.errors import UnicError

Run = dict[str, Any]
_COLUMNS = {  # key: heading, decimals
    "faa": ("FAA", 1),
    "caa": ("CAA", 1),
    "forgetting": ("Forgetting", 1),
    "routing": ("Routing", 1),
    "seconds": ("Training, s", 0),
    "peak_mb": ("Peak, MB", 0),
    "model_mb": ("Model, MB", 1),
}


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def read_runs(out: Path) -> list[Run]:
    """Of each method, those on the code and data that were used last: of each seed the latest."""
    files = sorted(out.glob("runs/*.json"), key=lambda file: file.stat().st_mtime_ns)
    if not files:
        raise UnicError(f"There are no finished runs in {out}.")
    latest: list[Run] = []
    for runs in _grouped([json.loads(file.read_bytes()) for file in files]).values():
        by_seed = {run["seed"]: run for run in runs if _basis(run) == _basis(runs[-1])}
        latest += by_seed.values()
    return latest


def _basis(run: Run) -> tuple[str | None, str | None]:
    """Only runs that share it are averaged."""
    return run.get("code"), run.get("data")


def summary(runs: list[Run]) -> str:
    """One row a method: the mean over its seeds, and their standard deviation."""
    rows = [
        [title, method, len(seeds)]
        + [spread([run[key] for run in seeds], places) for key, (_, places) in _COLUMNS.items()]
        for (title, method), seeds in _grouped(runs).items()
    ]
    return markdown(["Data", "Method", "Seeds", *(name for name, _ in _COLUMNS.values())], rows)


def models(runs: list[Run], out: Path) -> str:
    """Where each run's model is. It may have been deleted, and an earlier release kept none."""
    rows = [
        [run["title"], run["method"], run["seed"], out / run["model"]]
        for run in runs
        if "model" in run
    ]
    return markdown(["Data", "Method", "Seed", "Model and predictions"], rows)


def matrices(runs: list[Run]) -> str:
    tables = []
    for (title, method), seeds in _grouped(runs).items():
        matrix, count = mean_matrix(seeds), len(seeds[0]["tasks"])
        rows = []
        for row in matrix:
            not_yet_learned = [""] * (count - len(row))
            rows.append([len(row), *(f"{value:.1f}" for value in row), *not_yet_learned])
        header = ["After task", *(f"Task {number + 1}" for number in range(count))]
        tables.append(f"{title}, {method}\n\n{markdown(header, rows)}")
    return "\n\n".join(tables)


def write(runs: list[Run], out: Path) -> None:
    groups = _grouped(runs)
    several = len({title for title, _ in groups}) > 1
    lines = {
        f"{method}, {title}" if several else method: [
            (len(row), fmean(row)) for row in mean_matrix(seeds)
        ]
        for (title, method), seeds in groups.items()
    }
    plot = line_chart(lines, "tasks learned", "mean accuracy, %", top=100)
    (out / "results.svg").write_text(plot, encoding="utf-8")
    (out / "results.json").write_text(json.dumps(runs, indent=1), encoding="utf-8")
    tables = summary(runs), matrices(runs), models(runs, Path())
    (out / "results.md").write_text("\n\n".join(tables) + "\n", encoding="utf-8")


def _grouped(runs: list[Run]) -> dict[tuple[str, str], list[Run]]:
    groups: dict[tuple[str, str], list[Run]] = {}
    for run in sorted(runs, key=lambda run: run["title"]):
        groups.setdefault((run["title"], run["method"]), []).append(run)
    return groups


def mean_matrix(seeds: list[Run]) -> list[list[float]]:
    stacked = zip(*(run["matrix"] for run in seeds), strict=True)
    return [[fmean(cell) for cell in zip(*rows, strict=True)] for rows in stacked]


def spread(values: Sequence[float | None], places: int) -> str:
    known = [value for value in values if value is not None]
    if not known:
        return "–"
    mean = f"{fmean(known):.{places}f}"
    return f"{mean} ± {stdev(known):.{places}f}" if len(known) > 1 else mean
