"""The options and the output that the verbs share."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app import errors
from unic.errors import UnicError
from unic.progress import Step, terminal

if TYPE_CHECKING:
    from app.home import Home
    from app.records.saved_parts import SavedLeftOut
    from storage.schema import Job
    from unic.intake import LeftOut

LEFT_OUT_OF_A_KIND = 30
MEASURED_AT_ONCE = 2000  # No verb waits for the report of more photos than this.
_CONTROLS = {code: f"\\u{code:04x}" for code in (*range(32), *range(127, 160))}

Collection = Annotated[
    str | None, typer.Option("--collection", help="Needed only if there are several.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Method = Annotated[
    str | None,
    typer.Option(
        help="instant (the default); unic or facet, our hybrids; or unic-paper or facet-paper. "
        "`unic configure --methods` describes them."
    ),
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting; repeatable.")
]
Source = Annotated[Path, typer.Argument(help="A folder, a ZIP, a label sheet or a photo.")]
Stage = Annotated[str | None, typer.Option(help="The growth stage of all these photos.")]
Cultivar = Annotated[str | None, typer.Option(help="The cultivar of all these photos.")]
Trial = Annotated[str | None, typer.Option(help="Their season and site.")]
Scale = Annotated[
    str | None, typer.Option(help="Lets size count: 300dpi, 28.4px/cm, or file for a scan's own.")
]
EachLeaf = Annotated[
    bool, typer.Option("--each-leaf", help="Each leaf of a scan is a plant of its own.")
]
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


def legible(text: object, lines: bool = True) -> str:
    """Text in which no file's name can steer the terminal. JSON stays valid."""
    return str(text).translate(_CONTROLS | ({ord("\n"): "\n"} if lines else {}))


def show(*lines: object) -> None:
    """A result."""
    for line in lines:
        print(legible(line), flush=True)  # noqa: T201


def say(*lines: object) -> None:
    """Anything but a result goes to standard error."""
    for line in lines:
        print(legible(line), file=sys.stderr)  # noqa: T201


def left_out_lines(left_out: "Sequence[LeftOut | SavedLeftOut]") -> Iterator[str]:
    """The first few of each reason, so that no one kind buries the others."""
    seen: Counter[str] = Counter()
    shown = 0
    for item in left_out:
        seen[kind := re.sub(r"\d+", "", item.reason)[:20]] += 1
        if seen[kind] <= LEFT_OUT_OF_A_KIND and shown < 5 * LEFT_OUT_OF_A_KIND:
            shown += 1
            yield legible(f"Left out {item.name}: {item.reason}", lines=False)
    if shown < len(left_out):
        yield f"Left out {len(left_out) - shown:,} more. The app's preview lists them all."


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=1)
    show(re.sub(r"\[\n +([\d.e-]+),\n +([\d.e-]+)\n +\]", r"[\1, \2]", text))  # A point to a line.


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    show(*table_lines(header, rows))


def table_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    lines = [
        [legible("" if cell is None else cell, lines=False) for cell in row]
        for row in (header, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]


def confirm(question: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise UnicError(f"{question} Nothing was done: add --yes to confirm.")
    if not yes:
        typer.confirm(legible(question), abort=True, err=True)


def follow(home: "Home", job: int) -> "Job":
    """Show a job's progress until it ends. Ctrl-C cancels it."""
    from app.jobs import descriptions, queue

    with terminal() as progress:

        def watch(now: "Job") -> None:
            activity = ". ".join(filter(None, (now.heading, now.activity))) or "Starting"
            if now.state == "queued":
                activity = descriptions.waiting_for(home, now)
            progress(Step(activity, now.done, now.total))

        try:
            return queue.wait(home, job, watch)
        except KeyboardInterrupt:
            taken_back = queue.cancel(home, job)
            then = queue.TAKEN_BACK if taken_back else "`unic train` goes on from here."
            raise UnicError(f"Cancelled. {then}") from None


def trait_values(given: list[str] | None) -> dict[str, str]:
    values = {}
    for text in given or []:
        trait, sign, value = text.partition("=")
        if not sign or not trait.strip():
            raise UnicError(f"Write “{text}” as TRAIT=VALUE, such as 'flower=white'.")
        if trait.strip() in values:
            raise UnicError(f"Give one value for {trait.strip()}.")
        values[trait.strip()] = value.strip()
    return values
