"""The verbs whose results are filed: verify, purity, similar, measure, why, and results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import asking, common
from app.cli.common import open_collection, open_home, print_json, print_table, say, show
from app.display import words
from unic.files.staging import scratch
from unic.progress import Progress, terminal

if TYPE_CHECKING:
    from app.home import Home
    from app.workflows.answering.verify import Verification
    from app.workflows.inspecting.duplicates import Duplicates
    from app.workflows.inspecting.explanations import Explanation
    from app.workflows.inspecting.leaf_measurements import Measurements
    from app.workflows.inspecting.purity import Lots
    from app.workflows.saved_results import Filed
    from unic.intake import Intake, Options

verbs = typer.Typer()
Out = Annotated[Path | None, typer.Option(help="Also save as .xlsx, .csv, .json or .html.")]


@verbs.command()
def verify(
    path: common.Source,
    stage: common.Stage = None,
    cultivar: common.Cultivar = None,
    trial: common.Trial = None,
    swap: common.Swap = False,
    scale: common.Scale = None,
    each_leaf: common.EachLeaf = False,
    roles: asking.Roles = None,
    encoding: asking.Encoding = None,
    as_json: common.Json = False,
    out: Out = None,
    collection: common.Collection = None,
) -> None:
    """Check claimed names against the model, plot by plot."""
    from app.workflows.answering import verify as verifying
    from app.workflows.teaching import preview
    from unic.intake import Options

    home, id = _opened(collection, out)
    options = Options(
        cultivar, stage, trial, swap, scale, asking.roles(roles), encoding, each_leaf=each_leaf
    )
    with _read(partial(preview.read, home, id, path), options) as (found, progress):
        result = verifying.verify(home, id, found, progress)
    _give(home, result, as_json, out)


@verbs.command()
def purity(
    path: common.Source,
    cultivar: common.Cultivar = None,
    standard: Annotated[str, typer.Option(help="The population standard, in per cent.")] = "1",
    acceptance: Annotated[str, typer.Option(help="Its probability, in per cent.")] = "95",
    add_to: Annotated[
        int | None, typer.Option(help="A saved result, whose plants these are more leaves of.")
    ] = None,
    plant: Annotated[str | None, typer.Option(help="With --add-to: their one plant.")] = None,
    stage: common.Stage = None,
    trial: common.Trial = None,
    scale: common.Scale = None,
    each_leaf: common.EachLeaf = False,
    roles: asking.Roles = None,
    encoding: asking.Encoding = None,
    as_json: common.Json = False,
    out: Out = None,
    collection: common.Collection = None,
) -> None:
    """Count a lot's off-types: accept it, reject it, or say which plants need more leaves."""
    from app.workflows.inspecting import lot_updates
    from app.workflows.inspecting.purity import judge_lots, standard_of
    from app.workflows.teaching import preview
    from unic.intake import Options

    (home, id), asked = _opened(collection, out), standard_of(standard, acceptance)
    options = Options(
        cultivar,
        stage,
        trial,
        scale=scale,
        roles=asking.roles(roles),
        encoding=encoding,
        each_leaf=each_leaf,
    )
    if add_to is not None:
        earlier = lot_updates.reopen(home, id, add_to)
        read = partial(lot_updates.read, home, id, earlier, plant, path)
        with _read(read, options) as (found, progress):
            result = lot_updates.add_leaves(home, id, earlier, found, plant, progress=progress)
    else:
        with _read(partial(preview.read, home, id, path), options) as (found, progress):
            result = judge_lots(home, id, found, asked, progress)
    _give(home, result, as_json, out)


@verbs.command()
def similar(
    pairs: Annotated[int, typer.Option(min=1, help="List at least this many.")] = 20,
    as_json: common.Json = False,
    out: Out = None,
    collection: common.Collection = None,
) -> None:
    """List the accessions that the leaves cannot tell apart, nearest first."""
    from app.workflows.inspecting import duplicates

    home, id = _opened(collection, out)
    _give(home, duplicates.find(home, id, pairs), as_json, out)


@verbs.command()
def measure(
    path: Annotated[Path | None, typer.Argument(help="By default, the collection.")] = None,
    cultivar: common.Cultivar = None,
    scale: common.Scale = None,
    roles: asking.Roles = None,
    encoding: asking.Encoding = None,
    as_json: common.Json = False,
    out: Out = None,
    collection: common.Collection = None,
) -> None:
    """Measure each leaf and each cultivar, in millimetres where there is a scale."""
    from app.workflows import collections
    from app.workflows.inspecting import leaf_measurements
    from app.workflows.teaching import preview
    from unic.intake import Options

    home = open_home()
    kept = not path or collection or collections.every(home)
    id = collections.require(home, collection).id if kept else preview.NO_COLLECTION
    _check(home, out)
    if path:
        options = Options(cultivar, scale=scale, roles=asking.roles(roles), encoding=encoding)
        with _read(partial(leaf_measurements.read, home, id, path), options) as (found, progress):
            result = leaf_measurements.of_source(home, id, found, progress)
    else:
        with terminal() as progress:
            result = leaf_measurements.of_collection(home, id, progress)
    _give(home, result, as_json, out)


@verbs.command()
def why(
    photo: Annotated[Path, typer.Argument(dir_okay=False)],
    scale: common.Scale = None,
    as_json: common.Json = False,
    out: Out = None,
    collection: common.Collection = None,
) -> None:
    """Show a leaf's measurements beside the range of each candidate."""
    from app.workflows.answering import identify
    from app.workflows.inspecting import explanations

    home, id = _opened(collection, out)
    with terminal() as progress:
        files = identify.search([photo])
        asked, *more = identify.identify(home, id, files, progress=progress, scale=scale).each
        if more:
            say(f"“{photo}” holds {len(more) + 1:,} photos. This is about {asked.name}.")
        result = explanations.explain(home, id, asked, progress)
    _give(home, result, as_json, out)


@verbs.command()
def results(
    number: Annotated[int | None, typer.Argument(help="The one to open again.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete it for good.")] = False,
    yes: common.Yes = False,
    as_json: common.Json = False,
    out: Out = None,
    collection: common.Collection = None,
) -> None:
    """List the saved verifications and other results, or open one."""
    from app.workflows import saved_results
    from app.workflows.walking.results import as_passed_on

    home, id = _opened(collection, out)
    if number is None:
        rows = [
            (one.id, one.kind, words.local_time(one.created), one.title, one.summary)
            for one in saved_results.every(home, id)
        ]
        keys = ["number", "kind", "date", "title", "summary"]
        if as_json:
            print_json([dict(zip(keys, row, strict=True)) for row in rows])
        else:
            print_table([key.title() for key in keys], rows)
    elif delete:
        common.confirm(f"Delete the result {number} for good?", yes)
        saved_results.delete(home, id, number)
    else:
        result = as_passed_on(home, id, saved_results.reopen(home, id, number))
        _give(home, result, as_json, out)


def _opened(collection: str | None, out: Path | None) -> tuple["Home", int]:
    home, id = open_collection(collection)
    _check(home, out)
    return home, id


def _check(home: "Home", out: Path | None) -> None:
    from app.workflows import saved_results

    if out:
        saved_results.check_name(home, out)


@contextmanager
def _read(read: "Callable[..., Intake]", options: "Options") -> "Iterator[tuple[Intake, Progress]]":
    with scratch() as folder, terminal() as progress:
        found = asking.settled(partial(read, folder, progress=progress), options)
        say(*asking.fact_lines(found.facts))
        yield found, progress


def _give(home: "Home", result: "Filed", as_json: bool, out: Path | None) -> None:
    from app.workflows import saved_results

    if out:
        saved_results.save(home, result, out)
    say(*common.left_out_lines(result.left_out), *(f"Note: {note}" for note in result.warnings))
    if as_json:
        print_json(result.as_json())
    else:
        _PRINTERS[result.kind](result)
        again = f" `unic results {result.id}` shows it again." if result.id else ""
        say(f"{result.summary}.{again}")


def _plots(result: "Verification") -> None:
    rows = [(one.name, one.claimed, one.finding.finding, one.remark) for one in result.plants]
    heading = "Plot" if all(one.is_plot for one in result.plants) else "Plant"
    print_table([heading, "Claimed", "Finding", ""], rows)
    for plant in result.plants:
        for place in dict.fromkeys(stray.photo for stray in plant.finding.strays):
            show(f"Stray in {plant.name}: {plant.files[place].name} {plant.strays_in(place)}")


def _lots(result: "Lots") -> None:
    for lot in result.lots:
        show(f"{lot.name}: {lot.decision}. {lot.account}", *filter(None, [lot.doubt]))
        rows = [
            (
                plant.name,
                f"{plant.distance:.1f}",
                "" if plant.status == "true to type" else plant.status,
                plant.remark,
            )
            for plant in lot.plants
        ]
        print_table(["Plant", "Distance", "", ""], rows)


def _pairs(result: "Duplicates") -> None:
    rows = [(*one.cultivars, f"{one.distance:.2f}", one.words) for one in result.pairs]
    print_table(["Accession", "With", "Distance", ""], rows)


def _cultivars(result: "Measurements") -> None:
    traits = ("length", "width", "area", "length_to_width")
    rows = [
        (one.cultivar, one.leaves, one.unit, *(words.figure(one.ranges[t].mean) for t in traits))
        for one in result.cultivars
    ]
    print_table(["Cultivar", "Leaves", "Unit", "Length", "Width", "Area", "Length ÷ width"], rows)
    if len(result.photos) < len(result.leaves):
        totals = [(p.file, p.leaves, p.unit, words.figure(p.total_area)) for p in result.photos]
        print_table(["Photo", "Leaves", "Unit", "Total area"], totals)


def _traits(result: "Explanation") -> None:
    figure = words.figure
    rows = [
        (
            *(trait.title, figure(trait.value)),
            *(own and f"{figure(own.least)} to {figure(own.most)}" for own in trait.ranges),
        )
        for trait in result.traits
    ]
    print_table(["Trait", "This leaf", *(one.name for one in result.candidates)], rows)


_PRINTERS: dict[str, Callable[[Any], None]] = {
    "verification": _plots,
    "purity": _lots,
    "duplicates": _pairs,
    "measurements": _cultivars,
    "explanation": _traits,
}
