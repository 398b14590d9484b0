"""Which of a paper's sequences of tasks the data at hand allows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from unic.benchmark import protocols
from unic.benchmark.datasets import Dataset, Splitter, read_dataset
from unic.benchmark.papers.outline import Column, Paper
from unic.errors import UnicError


@dataclass(frozen=True)
class Sequences:
    paper: Paper  # With the columns that the data can fill, and the tables that have any.
    tasks: Mapping[Column, list[Dataset]]
    left_out: list[str]  # Why each of the other columns cannot be filled.


def find(paper: Paper, data: Path, settings: Mapping[str, Any]) -> Sequences:
    """`data` is one of the paper's sets, or holds some of them, or else is a set of one's own."""
    if not data.is_dir():
        raise UnicError(f"{data} is not a folder.")
    folders = {
        protocols.set_key(one.name): one
        for one in (data.resolve(), *data.iterdir())
        if one.is_dir()
    }
    is_the_papers = any(
        protocols.set_key(name) in folders for column in paper.columns for name in column.sets
    )
    if not is_the_papers:
        paper = _on_own_set(paper, data.resolve().name)

    @cache
    def read(name: str) -> Dataset:
        if not is_the_papers:
            return Splitter(settings).tested(read_dataset(data))
        if protocols.set_key(name) not in folders:
            raise UnicError(f"There is no folder {name}.")
        return read_dataset(folders[protocols.set_key(name)])

    tasks, left_out = {}, []
    for column in paper.columns:
        try:
            tasks[column] = _tasks(column, {name: read(name) for name in column.sets}, paper.order)
        except UnicError as error:
            left_out.append(f"Left out {column.heading}: {error}")
    if not tasks:
        raise UnicError("\n".join([f"{data} allows none of the tables asked for.", *left_out]))
    tables = [replace(t, columns=[c for c in t.columns if c in tasks]) for t in paper.tables]
    return Sequences(replace(paper, tables=[t for t in tables if t.columns]), tasks, left_out)


def _on_own_set(paper: Paper, name: str) -> Paper:
    """The same tables, with the benchmark's general protocols in place of the paper's."""

    def own(column: Column) -> Column:
        heading = f"{name}, {column.tasks} tasks" if column.tasks else f"{name}, {column.kind}"
        return Column(heading, (name,), column.kind, column.kind, column.tasks)

    tables = [replace(t, columns=list(dict.fromkeys(map(own, t.columns)))) for t in paper.tables]
    return replace(paper, tables=tables)


def _tasks(column: Column, sets: Mapping[str, Dataset], seed: int | None) -> list[Dataset]:
    dataset = protocols.united(sets) if len(sets) > 1 else sets[column.sets[0]]
    order = protocols.class_order(dataset, None if seed is None else str(seed))
    if column.classes not in (None, len(order)):
        raise UnicError(f"It has {column.classes} classes; this folder has {len(order)}.")
    if len(order) < (column.tasks or 0):
        raise UnicError(f"This folder has only {len(order)} classes.")
    if column.kind != "vc" and len(dataset.stages) < 2:
        raise UnicError("It needs photos of two stages or more.")
    return protocols.sequence(column.protocol, dataset, order, column.tasks)
