"""Showing how a source was read, and asking where it would be a guess."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from app.cli.common import legible, say, table_lines
from unic.errors import UnicError
from unic.names import some

if TYPE_CHECKING:
    from unic.intake import Fact, Options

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


def settled(read: "Callable[[Options], Found]", options: "Options") -> Found:
    """What `read` finds, once whoever is at the terminal has answered its questions."""
    from unic.intake import Question

    while True:
        try:
            return read(options)
        except Question as question:
            say(*fact_lines(question.facts))
            if not (question.facts and sys.stdin.isatty()):
                raise
            answer = typer.prompt(legible(f"{question.text}\nType a fact, or FACT=ROLE"), err=True)
            chosen = roles([answer if "=" in answer else f"{answer}=cultivar"])
            options = replace(options, roles={**options.roles, **chosen})
