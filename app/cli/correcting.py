"""The verbs that correct the records: check, rename, combine, relabel, remove and trash."""

from pathlib import Path
from typing import Annotated

import typer

from app import words
from app.cli import common
from app.cli.common import follow, open_collection, print_json, print_table
from unic.progress import terminal

verbs = typer.Typer()
REBUILD = "Run `unic train` to bring the model up to date."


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
    if as_json:
        print_json({"suspects": suspects, "near_duplicates": twins, "warning": found.warning})
        return
    print(job.outcome)
    for one in found.suspects:
        files = ", ".join(photo.name for photo in one.photos)
        print(f"Labelled {one.labelled}, but looks like {one.looks_like}: {files}")
    for first, second in twins:
        print(f"Nearly the same: {first} and {second}")
    if found.warning:
        print(found.warning)


@verbs.command()
def rename(
    old: str,
    new: str,
    stage: Annotated[bool, typer.Option("--stage", help="A stage, not a cultivar.")] = False,
    collection: common.Collection = None,
) -> None:
    """Rename a cultivar or stage. The old name stays as a synonym."""
    from app.workflows import curate
    from storage.schema import Cultivar, Stage

    home, id = open_collection(collection)
    if stage:
        curate.rename(home, id, Stage, old, new)
    else:
        curate.rename(home, id, Cultivar, old, new)
    print(f"“{old}” is now “{new}”.")


@verbs.command()
def combine(
    name: str, into: str, yes: common.Yes = False, collection: common.Collection = None
) -> None:
    """Merge two cultivars into one."""
    from app.workflows import curate

    home, id = open_collection(collection)
    common.confirm(f"Merge “{name}” into “{into}”? This cannot be undone.", yes)
    curate.merge(home, id, name, into)
    print(f"“{name}” is now part of “{into}”. {REBUILD}")


@verbs.command()
def relabel(sheet: Path, collection: common.Collection = None) -> None:
    """Apply a corrected label sheet, whose rows name photos or whole plots."""
    from app.workflows import curate

    print(curate.apply_sheet(*open_collection(collection), sheet), REBUILD)


@verbs.command()
def remove(
    task: Annotated[int, typer.Argument(help="Its number in `unic status`.")],
    yes: common.Yes = False,
    collection: common.Collection = None,
) -> None:
    """Move a task's photos to the trash."""
    from app.workflows import trash as trashing

    home, id = open_collection(collection)
    common.confirm(f"Move task {task} to the trash?", yes)
    trashing.remove_task(home, id, task)
    print(f"Task {task} is in the trash. {REBUILD}")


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
    print(f"Wrote {words.count(photos, 'photo')} and labels.csv to {folder}.")
