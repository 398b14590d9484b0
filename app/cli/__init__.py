"""The `unic` command. Each verb calls a workflow and prints what comes back.

A verb imports its workflow when it runs, so that no command waits for the others' libraries.
"""

import gc
import io
import signal
import sys
import warnings

import typer

from app import errors
from app.cli import answering, correcting, inspecting, keeping, records, sharing, teaching
from app.cli.common import legible, say
from app.cli.flags import CheckedVerbs
from unic.benchmark import cli as bench

command = typer.Typer(
    cls=CheckedVerbs,
    help="Identify a crop's cultivar from leaf photos, and keep teaching it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for verbs in (teaching, answering, inspecting, correcting, records, sharing, keeping):
    command.add_typer(verbs.verbs)
command.add_typer(bench.verbs, name="bench", cls=CheckedVerbs)


def main() -> None:
    gc.set_threshold(100_000)  # Imports and long queries make many objects, and little garbage.
    for stream in (sys.stdout, sys.stderr):  # A pipe on Windows would get the local code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Leaving in order clears uploads and drafts away.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    warnings.showwarning = lambda message, *_, **__: say(f"Note: {message}")
    try:
        command(prog_name="unic")
    except Exception as error:
        sys.exit(legible(f"Error: {errors.explain(error)}"))
