"""A filled table as Markdown, CSV and LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev

from unic.benchmark.results import markdown, spread
from unic.files.spreadsheets import Cell, write_csv

Values = Sequence[float]
"""One measure of one cell: a value for each seed that has finished."""

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"±": r"$\pm$", "–": "--"}
)


@dataclass(frozen=True)
class Filled:
    number: int
    caption: str
    columns: Sequence[str]
    measures: Sequence[str]  # Each column has them all.
    rows: Sequence[tuple[str, Sequence[Values]]]  # A heading, and each measure of each column.

    @property
    def headings(self) -> list[tuple[str, str]]:
        return [(column, measure) for column in self.columns for measure in self.measures]

    @property
    def printed_rows(self) -> list[list[str]]:
        return [[name, *(spread(values, 2) for values in cells)] for name, cells in self.rows]


def write(table: Filled, folder: Path) -> None:
    stem = folder / f"table-{table.number}"
    stem.with_suffix(".md").write_text(as_markdown(table) + "\n", encoding="utf-8")
    stem.with_suffix(".tex").write_text(as_latex(table) + "\n", encoding="utf-8")
    write_csv(_as_records(table), stem.with_suffix(".csv"))


def as_markdown(table: Filled) -> str:
    header = ["Method", *(f"{column}: {measure}" for column, measure in table.headings)]
    return f"Table {table.number}. {table.caption}\n\n{markdown(header, table.printed_rows)}"


def as_latex(table: Filled) -> str:
    """It needs no package."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    span, measures = len(table.measures), [measure for _, measure in table.headings]
    columns = [rf"\multicolumn{{{span}}}{{c}}{{{_text(one)}}}" for one in table.columns]
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_text(table.caption)}}}",
        rf"\begin{{tabular}}{{l{'r' * len(measures)}}}",
        r"\hline",
        line(["", *columns]),
        line(["Method", *map(_text, measures)]),
        r"\hline",
        *(line([_text(cell) for cell in row]) for row in table.printed_rows),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def _text(words: str) -> str:
    return words.translate(_LATEX)


def _as_records(table: Filled) -> list[list[Cell]]:
    """A line for each figure, unrounded."""
    records: list[list[Cell]] = [["method", "data", "measure", "mean", "deviation", "seeds"]]
    for name, cells in table.rows:
        for (column, measure), values in zip(table.headings, cells, strict=True):
            if values:
                deviation = stdev(values) if len(values) > 1 else None
                records.append([name, column, measure, fmean(values), deviation, len(values)])
    return records
