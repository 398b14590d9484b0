"""The options and the output that the verbs share."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app import errors
from unic.errors import UnicError
from unic.progress import Step, terminal

if TYPE_CHECKING:
    from app.home import Home
    from storage.schema import Job

Collection = Annotated[
    str | None, typer.Option("--collection", help="Needed only if there are several.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Method = Annotated[str | None, typer.Option(help="instant (the default), unic or facet.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting; repeatable.")
]
Source = Annotated[Path, typer.Argument(help="A folder, a ZIP, a label sheet or a photo.")]
Stage = Annotated[str | None, typer.Option(help="The growth stage of all these photos.")]
Cultivar = Annotated[str | None, typer.Option(help="The cultivar of all these photos.")]
Trial = Annotated[str | None, typer.Option(help="Their season and site.")]
Swap = Annotated[bool, typer.Option("--swap", help="Swap the cultivar and stage folder levels.")]
Version = Annotated[str | None, typer.Option(help="Such as v3; by default the active one.")]


def open_home() -> "Home":
    from app.home import Home

    home = Home()
    errors.log_to(home.log)
    return home


def open_collection(name: str | None) -> tuple["Home", int]:
    from app.workflows import collections

    home = open_home()
    return home, collections.require(home, name).id


def say(*lines: str) -> None:
    """Anything but a result goes to standard error."""
    for line in lines:
        print(line, file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=1))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[str("" if cell is None else cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def confirm(question: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise UnicError(f"{question} Nothing was done: add --yes to confirm.")
    if not yes:
        typer.confirm(question, abort=True, err=True)


def follow(home: "Home", job: int) -> "Job":
    """Show a job's progress until it ends. Ctrl-C cancels it."""
    from app import queue

    with terminal() as progress:

        def show(now: "Job") -> None:
            activity = ". ".join(filter(None, (now.heading, now.activity))) or "Waiting"
            progress(Step(activity, now.done, now.total))

        try:
            return queue.wait(home, job, show)
        except KeyboardInterrupt:
            queue.cancel(home, job)
            raise UnicError("Cancelled. `unic train` goes on from here.") from None
