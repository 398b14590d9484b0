"""What a paper's tables hold: a run for each row in each column."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from unic.benchmark.results import Run

Kind = Literal["vc", "hc", "unified"]


@dataclass(frozen=True)
class Column:
    """One sequence of tasks."""

    heading: str
    sets: tuple[str, ...]  # The names of the folders that it draws on.
    protocol: str = "vc"
    kind: Kind = "vc"
    tasks: int | None = None
    classes: int | None = None  # How many the set must have, where the protocol does not say.


@dataclass(frozen=True)
class Row:
    heading: str
    method: str | Mapping[Kind, str]  # One for every column, or for each kind that it suits.
    settings: Mapping[str, Any] = field(default_factory=dict)

    def method_in(self, column: Column) -> str | None:
        return self.method if isinstance(self.method, str) else self.method.get(column.kind)


@dataclass(frozen=True)
class Table:
    number: int  # As in the paper.
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    compares_methods: bool = False  # Then each column gets a figure.


@dataclass(frozen=True)
class Paper:
    name: str  # Also that of its recipe.
    tables: Sequence[Table]
    measures: Mapping[str, Callable[[Run], float | None]]  # The figures of a run, by heading.
    absent: str  # What the paper has and we cannot run.
    order: int | None = None  # The seed that shuffles the classes.

    @property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(column for table in self.tables for column in table.columns))
