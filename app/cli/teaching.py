"""The verbs that teach: serve, add, train, configure, compare and sample."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import asking, common, flags
from app.cli.common import follow, open_collection, open_home, print_table, say, show
from app.display import words
from unic.errors import UnicError
from unic.files.staging import scratch
from unic.learners import forms
from unic.progress import terminal
from unic.settings import assignments

if TYPE_CHECKING:
    from app.home import Home
    from app.workflows.teaching.preview import Preview

verbs = typer.Typer()
MEASURED_FOR_EACH = 20  # Measuring this many photos takes about as long as learning one.


@verbs.command()
def serve(
    call: typer.Context,
    host: Annotated[str, typer.Option(help="Any other address needs a password.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default 7860.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Open no window.")] = False,
    password: Annotated[str | None, typer.Option(envvar="UNIC_PASSWORD")] = None,
    collection: common.Collection = None,
) -> None:
    """Open the app."""
    from app.ui.proxy import bypassed

    with bypassed():
        from app.ui.server import serve

    started = serve(open_home(), host, port, not no_browser, password, collection)
    idle = flags.given(call) & {"--password", "--collection"}
    if idle and not started:
        raise UnicError(
            f"The app that is running was started without this {' and '.join(sorted(idle))}. "
            "To start it anew, stop it first."
        )


@verbs.command()
def add(
    path: common.Source,
    stage: common.Stage = None,
    cultivar: common.Cultivar = None,
    trial: common.Trial = None,
    swap: common.Swap = False,
    scale: common.Scale = None,
    each_leaf: common.EachLeaf = False,
    roles: asking.Roles = None,
    encoding: asking.Encoding = None,
    update: Annotated[bool, typer.Option("--update", help="Relabel photos that are here.")] = False,
    method: common.Method = None,
    settings: common.Assignments = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the preview.")] = False,
    no_train: Annotated[bool, typer.Option("--no-train", help="Only store the photos.")] = False,
    collection: common.Collection = None,
) -> None:
    """Add labelled photos as tasks, and learn them."""
    from app.workflows.correcting import curate
    from app.workflows.teaching import preview, teach
    from unic.intake import Options

    home = open_home()
    options = Options(
        cultivar, stage, trial, swap, scale, asking.roles(roles), encoding, each_leaf=each_leaf
    )
    target = teach.target(home, collection, method, assignments(settings))
    with scratch() as folder, terminal() as progress:
        read = partial(preview.read, home, target.id, path, folder, progress=progress)
        found = asking.settled(read, options)
        found = preview.with_conditions(home, target.id, found, progress)
        if dry_run:
            id, shown = target.id, preview.preview(home, target.id, found)
        else:
            id, shown = teach.add(home, target, found, progress)
    _show(shown)
    if shown.updates and update and dry_run:
        show(f"Would relabel {words.count(len(shown.updates), 'photo')} in the collection.")
    elif shown.updates and update:
        show(curate.apply_import(home, id, shown.updates))
    elif shown.updates:
        count = words.count(len(shown.updates), "photo")
        show(f"Note: {count} in the collection now come with a stage or plot. --update applies it.")
    photos = f"{words.count(len(shown.entries), 'photo')} ({words.size(shown.size)})"
    if dry_run:
        seconds = words.duration(target.recipe.seconds(shown.to_learn))
        training = "without training" if no_train else f"and train for about {seconds}"
        show(f"Would add {photos} to “{target.name}”, {training}.")
        return
    show(f"Added {photos} to “{target.name}”.")
    if not no_train:
        _train(home, id)


@verbs.command()
def train(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Learn all tasks again.")] = False,
    collection: common.Collection = None,
) -> None:
    """Learn what is pending, was interrupted, or is out of date."""
    _train(*open_collection(collection), rebuild)


@verbs.command()
def configure(
    method: common.Method = None,
    settings: common.Assignments = None,
    upgrade: Annotated[bool, typer.Option("--upgrade", help="See as new collections do.")] = False,
    methods: Annotated[bool, typer.Option("--methods", help="Only describe the methods.")] = False,
    yes: common.Yes = False,
    collection: common.Collection = None,
) -> None:
    """Show the method and settings, or change them and rebuild the model."""
    from app.workflows import browse, collections

    if methods:
        if method or settings or upgrade or yes or collection is not None:
            raise UnicError("--methods only describes the methods. Give it alone.")
        show(*(f"{form.name}: {form.title}. {form.summary}" for form in forms.every().values()))
        return
    (home, id), values = open_collection(collection), assignments(settings)
    values = browse.plan(home, id).recipe.upgrade | values if upgrade else values
    recipe, seconds = collections.propose(home, id, method, values)
    print_table(["method", recipe.form.name], recipe.settings.items())
    if seconds is not None:
        common.confirm(f"Rebuilding takes about {words.duration(seconds)}. Go on?", yes)
        collections.configure(home, id, method, values)
        _train(home, id)


@verbs.command()
def compare(
    methods: Annotated[list[str], typer.Argument(help="Such as: instant unic unic-paper")],
    yes: common.Yes = False,
    collection: common.Collection = None,
) -> None:
    """Train several methods on this collection's tasks and test them on the same plants."""
    from app.workflows import browse
    from app.workflows.inspecting import studies
    from app.workflows.reporting.comparison import last_comparison

    home, id = open_collection(collection)
    overview = browse.overview(home, id)
    recipe = overview.plan.recipe
    seconds = sum(recipe.changed(one, recipe.same_size).seconds(overview.photos) for one in methods)
    common.confirm(f"This takes about {words.duration(seconds)}. Go on?", yes)
    follow(home, studies.start_comparison(home, id, methods))
    found = last_comparison(home, id)
    assert found
    show(f"{found.heading}.\n")
    rows = [
        (method, f"{score.right} of {score.total}", words.duration(seconds))
        for method, score, seconds in found.methods
    ]
    print_table(["Method", "Right", "Training"], rows)
    for note in found.notes:
        show(f"Note: {note}")
    say("Switch with `unic configure --method NAME`.")


@verbs.command("sample")
def make_sample() -> None:
    """Make a collection of generated leaves to try things on."""
    from app.workflows.teaching import sample

    home = open_home()
    _train(home, sample.create(home))


def _train(home: "Home", collection: int, rebuild: bool = False) -> None:
    from app.workflows.teaching import teach

    if (id := teach.train(home, collection, rebuild)) is None:
        show("There is nothing new to learn.")
        return
    job = follow(home, id)
    show(job.outcome)
    if "measuring" not in job.result:
        return
    in_proportion = MEASURED_FOR_EACH * max(job.result["new"], 5)
    if job.result["photos"] <= min(in_proportion, common.MEASURED_AT_ONCE):
        show(follow(home, job.result["measuring"]).outcome)
    else:
        say("Its accuracy is being measured in the background. `unic report` gives it.")


def _show(shown: "Preview") -> None:
    show(f"Layout: {shown.intake.layout}")
    show(*asking.fact_lines(shown.intake.facts), "", *asking.example_lines(shown.samples))
    show(*asking.scan_lines(shown.intake.scans))
    if shown.entries:
        header = ["Cultivar", *(stage or "Photos" for stage in shown.stages)]
        print_table(header, ([name, *counts] for name, counts in shown.counts.items()))
    for task in shown.tasks:
        photos = words.count(task.summary.photos, "photo")
        show(f"{task.summary.kind} task: {task.summary.heading}, {photos}, as {task.why}.")
    show(*common.left_out_lines(shown.left_out))
    for warning in shown.warnings:
        show(f"Note: {warning}")
    if shown.waiting:
        count = words.count(shown.waiting, "earlier photo")
        show(f"Note: not yet learned: {count}. `unic cancel --discard` moves them to the trash.")
