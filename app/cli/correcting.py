"""The verbs that correct the records: check, rename, combine, relabel, remove and trash."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import asking, common
from app.cli.common import follow, open_collection, print_json, print_table, show
from app.display import words
from unic.progress import terminal

if TYPE_CHECKING:
    from app.records.corrections import Effect, correction

verbs = typer.Typer()
REBUILD = "Run `unic train` to bring the model up to date."
UNDO = "`unic undo` takes this back."
OfStages = Annotated[bool, typer.Option("--stage", help="A stage, not a cultivar.")]


@verbs.command()
def check(as_json: common.Json = False, collection: common.Collection = None) -> None:
    """Look for wrong labels, near-duplicates and telltale backgrounds."""
    from app.workflows import studies

    home, id = open_collection(collection)
    job = follow(home, studies.start_check(home, id))
    found = studies.findings(home, job)
    suspects = [
        {"files": [photo.name for photo in one.photos], "plant": one.photos[0].plant}
        | {"labelled": one.labelled, "looks_like": one.looks_like, "probability": one.probability}
        for one in found.suspects
    ]
    twins = [[photo.name for photo, _ in pair] for pair in found.twins]
    outlines = [photo.name for photo in found.outlines]
    if as_json:
        listed = {"doubtful_outlines": outlines, "suspects": suspects, "near_duplicates": twins}
        print_json(listed | {"warning": found.warning})
        return
    show(
        job.outcome, *(f"Doubtful outline, which the app can correct: {name}" for name in outlines)
    )
    for one in found.suspects:
        files = ", ".join(photo.name for photo in one.photos)
        show(f"Labelled {one.labelled}, but looks like {one.looks_like}: {files}")
    for first, second in twins:
        show(f"Nearly the same: {first} and {second}")
    if found.warning:
        show(found.warning)


@verbs.command()
def rename(
    old: str, new: str, stage: OfStages = False, collection: common.Collection = None
) -> None:
    """Rename a cultivar or stage. The old name stays as a synonym."""
    from app.workflows import curate

    _correct(curate.rename, collection, _table(stage), old, new)
    show(f"“{old}” is now “{new}”.")


@verbs.command()
def names(
    remove: Annotated[str | None, typer.Option(help="Stop reading this old name.")] = None,
    stage: OfStages = False,
    collection: common.Collection = None,
) -> None:
    """List the old names that imports still read, or remove one."""
    from app.workflows import browse, curate

    if remove is not None:
        _correct(curate.forget_name, collection, _table(stage), remove)
    old = browse.old_names(*open_collection(collection))
    rows = [(*pair, kind) for kind, pairs in old.items() for pair in pairs.items()]
    print_table(["Old name", "Present name", "Among the"], rows)


@verbs.command()
def combine(
    name: str, into: str, yes: common.Yes = False, collection: common.Collection = None
) -> None:
    """Merge two cultivars into one."""
    from app.workflows import curate

    _correct(curate.merge, collection, name, into, ask=not yes)
    show(f"“{name}” is now part of “{into}”. {REBUILD} {UNDO}")


@verbs.command()
def relabel(
    sheet: Path,
    roles: asking.Roles = None,
    encoding: asking.Encoding = None,
    collection: common.Collection = None,
) -> None:
    """Apply a corrected label sheet, whose rows name photos or whole plots."""
    from app.workflows import curate
    from unic.intake import Options

    options = Options(roles=asking.roles(roles), encoding=encoding)
    apply = partial(_correct, curate.apply_sheet, collection, sheet)
    photos = asking.settled(apply, options).relabelled
    show(f"Corrected {words.count(photos, 'photo')}. {REBUILD} {UNDO}")


@verbs.command()
def undo(
    listing: Annotated[bool, typer.Option("--list", help="Only list the corrections.")] = False,
    collection: common.Collection = None,
) -> None:
    """Take back the latest change to names or labels. Run it again for the one before."""
    from app.workflows import browse, undoing

    home, id = open_collection(collection)
    if listing:
        show(*(change.description for change in undoing.changes(home, id)))
        return
    show(f"Undone: {undoing.undo(home, id)}")
    if browse.plan(home, id).needed:
        show(REBUILD)


@verbs.command()
def remove(
    task: Annotated[int, typer.Argument(help="Its number in `unic status`.")],
    yes: common.Yes = False,
    collection: common.Collection = None,
) -> None:
    """Move a task's photos to the trash."""
    from app.workflows import trash as trashing

    _correct(trashing.remove_task, collection, task, ask=not yes)
    show(f"Task {task} is in the trash. {REBUILD}")


@verbs.command()
def trash(
    undo: Annotated[int | None, typer.Option(help="Bring this entry back.")] = None,
    empty: Annotated[bool, typer.Option("--empty", help="Delete all of it for good.")] = False,
    yes: common.Yes = False,
    collection: common.Collection = None,
) -> None:
    """Show what was removed, bring it back, or delete it for good."""
    from app.workflows import trash as trashing

    home, id = open_collection(collection)
    if undo is not None:
        trashing.undo(home, id, undo)
    if empty:
        common.confirm("Delete the photos in the trash for good?", yes)
        trashing.empty(home, id)
    rows = [(entry.id, photos, entry.description) for entry, photos in trashing.contents(home, id)]
    print_table(["Entry", "Photos", "What"], rows)


@verbs.command()
def export_photos(folder: Path, collection: common.Collection = None) -> None:
    """Write the photos and a label sheet to a new folder, which `unic add` reads back."""
    from app.workflows import photo_export

    with terminal() as progress:
        photos = photo_export.export(*open_collection(collection), folder, progress)
    show(f"Wrote {words.count(photos, 'photo')} and labels.csv to {folder}.")


def _correct(
    change: "correction[...]", collection: str | None, *given: Any, ask: bool = False
) -> "Effect":
    """Say what a correction will do, and then do it."""
    home, id = open_collection(collection)
    effect = change.rehearse(home, id, *given)
    if ask:
        common.confirm(f"{effect} Go on?", yes=False)
    else:
        show(effect)
    return change(home, id, *given)


def _table(stage: bool) -> Any:
    from storage.schema import Cultivar, Stage

    return Stage if stage else Cultivar
