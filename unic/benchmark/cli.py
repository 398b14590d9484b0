"""The benchmark's command line. It needs neither the app nor its libraries.

A verb imports its module when it runs, so that no other command waits for torch.
"""

import pkgutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from unic.benchmark import speed as speed_rows
from unic.benchmark.field import ROBUSTNESS_ROWS
from unic.benchmark.methods import METHODS, PRESETS
from unic.benchmark.papers import PAPERS
from unic.benchmark.study import PROTOCOLS, Study
from unic.errors import UnicError
from unic.settings import assignments

verbs = typer.Typer(
    help="Reproduce and compare methods, and measure speed.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Verb(TyperCommand):
    """Reads `--seeds 0 1` as `--seeds 0 --seeds 1`, for every flag that takes a list but --set."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        listing = {flag for one in self.params if one.multiple for flag in one.opts} - {"--set"}
        repeated: list[str] = []
        flag = None
        for word in args:
            if word.startswith("-"):
                flag = word
            elif flag in listing and repeated[-1] != flag:
                repeated.append(flag)
            repeated.append(word)
        return super().parse_args(ctx, repeated)


def among(choices: Collection[str]) -> Callable[[Any], Any]:
    """A flag's check that its value, or each of its values, is one of `choices`."""

    def check(given: Any) -> Any:
        for value in [given] if isinstance(given, str) else given or []:
            if value not in choices:
                raise typer.BadParameter(f"{value!r} is not one of {', '.join(choices)}.")
        return given

    return check


def choice(choices: Collection[str]) -> Any:
    return typer.Option(help=", ".join(choices), callback=among(choices))


Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting.")
]
Validate = Annotated[bool, typer.Option("--validate", help="Test on held-out training photos.")]
Cache = Annotated[Path | None, typer.Option(help="Keep features here between runs.")]
Photos = Annotated[int | None, typer.Option(help="Learn only this many photos of each cultivar.")]
Share = Annotated[float, typer.Option(help="A share of the photos and cultivars, such as 0.1.")]


@verbs.command(cls=Verb)
def run(
    folder: Path,
    methods: Annotated[
        list[str], typer.Option("--method", help=f"{', '.join(METHODS)}, or module:Class")
    ],
    protocol: Annotated[str, choice(PROTOCOLS)] = "vc",
    preset: Annotated[str | None, choice(PRESETS)] = None,
    tasks: Annotated[
        int | None, typer.Option(help="vc: how many tasks (5); unified: groups of cultivars (2).")
    ] = None,
    first: Annotated[
        int | None, typer.Option(help="vc: how many cultivars the first task has (as the others).")
    ] = None,
    stages: Annotated[
        list[str] | None, typer.Option(help="hc and unified: the stages, in order (all).")
    ] = None,
    order: Annotated[
        str | None,
        typer.Option(help="A seed that shuffles the cultivars (FACET: 1993), or a file of names."),
    ] = None,
    photos: Photos = None,
    validate: Validate = False,
    seeds: Annotated[list[int] | None, typer.Option(help="A run for each (0).")] = None,
    out: Annotated[Path, typer.Option(help="A stopped run resumes from here.")] = Path("bench"),
    settings: Settings = None,
) -> None:
    """Teach methods task by task and test them."""
    from unic.benchmark.compare import compare

    study = Study(
        data=folder,
        methods=methods,
        settings=assignments(settings),
        protocol=protocol,
        preset=preset,
        tasks=tasks,
        first=first,
        stages=stages or None,
        order=order,
        photos=photos,
        validate=validate,
        seeds=seeds or [0],
    )
    compare(study, out)


@verbs.command(cls=Verb)
def diagnose(
    folder: Path,
    preset: Annotated[str | None, choice(PRESETS)] = None,
    tasks: Annotated[int | None, typer.Option(help="How many VC tasks (5).")] = None,
    photos: Photos = None,
    seeds: Annotated[list[int] | None, typer.Option(help="A run for each (0).")] = None,
    out: Annotated[Path, typer.Option(help="A stopped run resumes from here.")] = Path("bench"),
    settings: Settings = None,
) -> None:
    """Find out whether Unic's prompts learn, and whether its keys find them."""
    from unic.benchmark import diagnosis

    study = Study(
        data=folder,
        methods=diagnosis.METHODS,
        settings=assignments(settings),
        preset=preset,
        tasks=tasks,
        photos=photos,
        seeds=seeds or [0],
    )
    diagnosis.diagnose(study, out)


@verbs.command(cls=Verb)
def paper(
    name: Annotated[str, typer.Argument(help=", ".join(PAPERS), callback=among(PAPERS))],
    data: Annotated[
        Path, typer.Argument(help="A folder of the paper's data sets, one of them, or your own.")
    ],
    tables: Annotated[
        list[int] | None, typer.Option(help="Their numbers in the paper (all).")
    ] = None,
    preset: Annotated[str, choice(PRESETS)] = "paper",
    seeds: Annotated[list[int] | None, typer.Option(help="A run for each (0).")] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only say what would run, and for how long.")
    ] = False,
    out: Annotated[Path, typer.Option(help="A stopped run resumes from here.")] = Path("bench"),
    settings: Settings = None,
) -> None:
    """Run a paper's experiments, and write its tables."""
    from unic.benchmark.papers import reproduce
    from unic.benchmark.papers.plan import Request

    request = Request(
        paper=pkgutil.resolve_name(f"unic.benchmark.papers.{PAPERS[name]}"),
        data=data,
        preset=preset,
        tables=tables or [],
        seeds=seeds or [0],
        settings=assignments(settings),
    )
    if estimate:
        reproduce.estimate(request, out)
    else:
        reproduce.reproduce(request, out)


@verbs.command(cls=Verb)
def table(out: Path) -> None:
    """Show every finished run in a folder."""
    from unic.benchmark import results

    print(results.summary(results.read_runs(out)))


@verbs.command("test", cls=Verb)
def retest(
    model: Annotated[Path, typer.Argument(help="A folder under `models` in a run's --out.")],
    folder: Annotated[Path, typer.Argument(help="The run's data set, or another.")],
    out: Annotated[Path | None, typer.Option(help="Write the predictions to this CSV.")] = None,
) -> None:
    """Test a run's model again, without training."""
    from unic.benchmark import kept

    kept.retest(model, folder, out)


@verbs.command(cls=Verb)
def robustness(
    folder: Annotated[Path | None, typer.Argument(help="Photos of one leaf on white.")] = None,
    untouched: Annotated[
        list[Path] | None, typer.Option(help="More sets, tested as they are.")
    ] = None,
    rows: Annotated[list[str] | None, choice(ROBUSTNESS_ROWS)] = None,
    plants: Annotated[
        Path | None, typer.Option(help="A set in which each plant is left out in turn.")
    ] = None,
    scale: Annotated[
        str | None,
        typer.Option(help="That set's scale, such as 28.42px/cm, to test it with that too."),
    ] = None,
    outlines: Annotated[
        list[Path] | None, typer.Option(help="Sets with known outlines or counts.")
    ] = None,
    validate: Validate = False,
    cache: Cache = None,
    settings: Settings = None,
) -> None:
    """Test instant on altered photos."""
    from unic.benchmark.field.robustness import Request, measure

    if rows and not folder:
        raise UnicError("--rows alters the photos of FOLDER, so give one.")
    if scale and not plants:
        raise UnicError("--scale is that of the set given with --plants, so give one.")
    if validate and not (folder or untouched):
        raise UnicError("--validate is for FOLDER and --untouched, so give one of them.")
    request = Request(
        folder=folder,
        rows=rows or ROBUSTNESS_ROWS,
        untouched=untouched or [],
        plants=plants,
        scale=scale,
        outlines=outlines or [],
        validate=validate,
    )
    measure(request, assignments(settings), cache)


@verbs.command(cls=Verb)
def verdicts(
    folders: Annotated[list[Path], typer.Argument(help="Data sets of different crops.")],
    cameras: Annotated[
        bool, typer.Option("--cameras", help="Test the first set with other cameras too.")
    ] = False,
    strangers: Annotated[
        list[Path] | None, typer.Option(help="Folders of photos that none may name.")
    ] = None,
    seasons: Annotated[
        Path | None, typer.Option(help="A set of several trials, whose last one is tested.")
    ] = None,
    validate: Validate = False,
    cache: Cache = None,
    settings: Settings = None,
) -> None:
    """Test how far verdicts can be trusted."""
    from unic.benchmark.field.verdicts import measure

    measure(
        folders,
        cameras=cameras,
        strangers=strangers or [],
        seasons=seasons,
        validate=validate,
        settings=assignments(settings),
        cache=cache,
    )


@verbs.command(cls=Verb)
def midribs(
    folder: Annotated[Path, typer.Argument(help="Leaves whose midribs were traced.")],
    cache: Cache = None,
    settings: Settings = None,
) -> None:
    """Test how leaves are aligned and measured."""
    from unic.benchmark.field.midribs import measure

    measure(folder, assignments(settings), cache)


@verbs.command(cls=Verb)
def scans(
    folder: Annotated[Path, typer.Argument(help="Single leaves on white, with their plants.")],
    scale: Annotated[str | None, typer.Option(help="Theirs, such as 28.42px/cm.")] = None,
    cache: Cache = None,
    settings: Settings = None,
) -> None:
    """Test leaves that are pasted into scans against their single photos."""
    from unic.benchmark.field.scans import measure

    measure(folder, scale, assignments(settings), cache)


@verbs.command(cls=Verb)
def speed(
    rows: Annotated[list[str] | None, choice(speed_rows.ROWS)] = None,
    scale: Share = 1,
    photos: Annotated[
        Path | None, typer.Option(help="Real photos to find leaves in, in place of generated ones.")
    ] = None,
    leaves: Annotated[
        Path | None, typer.Option(help="A real data set, for the accuracy beside finetune's.")
    ] = None,
    settings: Settings = None,
) -> None:
    """Measure speed against baselines."""
    from unic.benchmark.speed.table import measure

    measure(rows or speed_rows.ROWS, scale, assignments(settings), photos=photos, leaves=leaves)


@verbs.command(cls=Verb)
def gpu(
    scale: Share = 1,
    on_cpu: Annotated[
        bool, typer.Option("--on-cpu", help="Rehearse the command where there is no GPU.")
    ] = False,
    settings: Settings = None,
) -> None:
    """Check the CUDA path, and time it."""
    from unic.benchmark.speed.table import gpu

    gpu(scale, assignments(settings), on_cpu=on_cpu)
