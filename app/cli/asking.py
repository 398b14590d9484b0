"""Showing how a source was read, and asking where it would be a guess."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from app.cli.common import say, table_lines
from unic.errors import UnicError
from unic.names import name_key, some

if TYPE_CHECKING:
    from unic.intake import Choice, Entry, Fact, Options, Question, Scan

EXAMPLES, SCANS = 4, 20
Found = TypeVar("Found")
Roles = Annotated[
    list[str] | None,
    typer.Option("--as", metavar="FACT=ROLE", help="Such as 'folder 1=stage'; repeatable."),
]
Encoding = Annotated[str | None, typer.Option(help="Of a sheet or ZIP, such as cp1250.")]


def roles(given: list[str] | None) -> dict[str, str]:
    pairs = [text.rpartition("=") for text in given or []]
    if not all(fact for fact, _, _ in pairs):
        raise UnicError("Write a role as FACT=ROLE, such as --as 'folder 1=stage'.")
    return {fact.strip(): role.strip().lower() for fact, _, role in pairs}


def fact_lines(facts: "Sequence[Fact]") -> list[str]:
    rows = [(one.name, one.role, some(value[:30] for value in one.distinct)) for one in facts]
    return table_lines(["Fact", "Role", "Values"], rows) if rows else []


def example_lines(entries: "Sequence[Entry]") -> list[str]:
    """A few photos with the labels that they get."""
    rows = [(one.name, one.cultivar, one.stage, one.plant, one.trial) for one in entries[:EXAMPLES]]
    return (
        [*table_lines(["Photo", "Cultivar", "Stage", "Plant", "Trial"], rows), ""] if rows else []
    )


def scan_lines(scans: "Sequence[Scan]") -> list[str]:
    """The first scans, each with its leaves' numbers and names."""
    rows = [
        (scan.name, "; ".join(f"{number} {name or '?'}" for number, name in scan.labels.items()))
        for scan in [scan for scan in scans if not scan.held_back][:SCANS]
    ]
    return [*table_lines(["Scan", "Leaves, in reading order"], rows), ""] if rows else []


def settled(read: "Callable[[Options], Found]", options: "Options") -> Found:
    """What `read` finds, once whoever is at the terminal has answered its questions."""
    from unic.intake import Question

    while True:
        try:
            return read(options)
        except Question as question:
            if not (question.choices and sys.stdin.isatty()):
                say(*fact_lines(question.facts), *_choice_lines(question.choices))
                raise
            say(question.text, *_choice_lines(question.choices))
            options = _answered(question, options)


def _choice_lines(choices: "Sequence[Choice]") -> list[str]:
    rows = [
        (number, one.title, some(value[:40] for value in one.values), one.flag)
        for number, one in enumerate(choices, 1)
    ]
    return ["", *table_lines(["", "Answer", "Gives", "Flag"], rows)] if rows else []


def _answered(question: "Question", options: "Options") -> "Options":
    offered = {name_key(one.fact or one.encoding or ""): one for one in question.choices}
    offered |= {str(number): one for number, one in enumerate(question.choices, 1)}
    while True:
        answer = typer.prompt("Type its number, or FACT=ROLE", err=True)
        if "=" in answer:
            [(fact, role)] = roles([answer]).items()
            return options.with_role(fact, role)
        if choice := offered.get(name_key(answer)):
            return choice.applied(options)
