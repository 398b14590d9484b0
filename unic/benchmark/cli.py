"""The benchmark's command line. It needs nothing beyond the library's own dependencies."""

import pkgutil
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from unic.benchmark import results, speed
from unic.benchmark.methods import METHODS, PRESETS
from unic.benchmark.study import PROTOCOLS


def main(arguments: Sequence[str], program: str) -> None:
    parser = ArgumentParser(program, description="Reproduce and compare continual learners.")
    verbs = parser.add_subparsers(required=True, metavar="VERB")

    def verb(name: str, action: str, summary: str, settings: bool = True) -> ArgumentParser:
        command = verbs.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=f"unic.benchmark.{action}")
        if settings:
            command.add_argument("--set", action="append", metavar="KEY=VALUE", help="a setting")
        return command

    add = verb("run", "compare:compare", "Teach methods task by task and test them.").add_argument
    add("folder", type=Path)
    add("--protocol", choices=PROTOCOLS, default="vc")
    add(
        "--method",
        dest="methods",
        action="extend",
        nargs="+",
        required=True,
        help=f"{', '.join(METHODS)}, or module:Class",
    )
    add("--preset", choices=PRESETS)
    add("--tasks", type=int, help="vc: how many tasks (5); unified: groups of cultivars (2)")
    add("--first", type=int, help="vc: how many cultivars the first task has (as the others)")
    add("--stages", nargs="+", help="hc and unified: the stages, in order (all)")
    add("--order", help="a seed that shuffles the cultivars (FACET: 1993), or a file of names")
    add("--photos", type=int, help="learn only this many photos of each cultivar")
    add("--validate", action="store_true", help="test on held-out training photos")
    add("--seeds", type=int, nargs="+", default=[0])
    add("--out", type=Path, default=Path("bench"), help="results; a stopped run resumes from here")

    add = verb("table", "cli:table", "Show every finished run in a folder.", False).add_argument
    add("out", type=Path)

    add = verb(
        "robustness", "field.robustness:measure", "Test instant on altered photos."
    ).add_argument
    add("folder", type=Path, nargs="?", help="photos of one leaf on white")
    add("--untouched", type=Path, nargs="+", default=[], help="more sets, tested as they are")
    kinds = ["untouched", "cameras", "tasks", "few", "altered", "scenes"]
    add("--rows", nargs="+", choices=kinds, default=kinds, metavar="ROW", help=", ".join(kinds))
    add("--plants", type=Path, help="a set in which each plant is left out in turn")
    add("--scale", help="that set's scale, such as 28.42px/cm, to test it with that too")
    add("--outlines", type=Path, nargs="+", default=[], help="sets with known outlines or counts")
    add("--validate", action="store_true", help="test on held-out training photos")
    add("--cache", type=Path, help="keep features here between runs")

    add = verb(
        "verdicts", "field.verdicts:measure", "Test how far verdicts can be trusted."
    ).add_argument
    add("folders", type=Path, nargs="+", help="data sets of different crops")
    add("--cameras", action="store_true", help="test the first set with other cameras too")
    add(
        "--strangers", type=Path, nargs="+", default=[], help="folders of photos that none may name"
    )
    add("--validate", action="store_true", help="test on held-out training photos")
    add("--cache", type=Path, help="keep features here between runs")

    add = verb("speed", "speed.table:measure", "Measure speed against baselines.").add_argument
    rows = speed.ROWS
    add("--rows", nargs="+", choices=rows, default=list(rows), metavar="ROW", help=", ".join(rows))
    add("--scale", type=float, default=1, help="a share of the photos and cultivars, such as 0.1")
    add("--photos", type=Path, help="real photos to find leaves in, in place of generated ones")
    add("--leaves", type=Path, help="a real data set, for the accuracy beside finetune's")

    add = verb("gpu", "speed.table:gpu", "Check the CUDA path, and time it.").add_argument
    add("--scale", type=float, default=1, help="a share of the photos, such as 0.1")
    add("--on-cpu", action="store_true", help="rehearse the command where there is no GPU")

    options = parser.parse_args(arguments)
    pkgutil.resolve_name(options.action)(options)


def table(options: Namespace) -> None:
    print(results.summary(results.read_runs(options.out)))
