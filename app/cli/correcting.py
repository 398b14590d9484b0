"""The verbs that correct the records: check, same, rename, combine, relabel, remove and trash."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import asking, common
from app.cli.common import follow, open_collection, print_json, print_table, show
from app.display import words
from unic.names import variety_name
from unic.progress import terminal

if TYPE_CHECKING:
    from app.records.corrections import Effect, correction

verbs = typer.Typer()
REBUILD = "Run `unic train` to bring the model up to date."
UNDO = "`unic undo` takes this back."
OfStages = Annotated[bool, typer.Option("--stage", help="A stage, not a cultivar.")]


@verbs.command()
def check(
    dismiss: Annotated[list[str] | None, typer.Option(help="A finding's key; repeatable.")] = None,
    recall: Annotated[bool, typer.Option("--recall", help="List the dismissed again.")] = False,
    as_json: common.Json = False,
    collection: common.Collection = None,
) -> None:
    """Look for wrong labels, duplicates and telltale backgrounds."""
    from app.workflows.inspecting import data_check, studies

    home, id = open_collection(collection)
    if recall:
        data_check.recall(home, id)
    job = studies.latest(home, id, "check")
    for key in dismiss or ():
        data_check.dismiss(home, job, key)
    if not (job and dismiss):
        job = follow(home, studies.start_check(home, id))
    found = data_check.findings(home, job)
    if as_json:
        print_json(found.as_json())
        return
    show(f"{job.outcome} {found.summary}", *(f"[{key}] {text}" for key, text in found.lines()))
    if found.keys:
        common.say("`unic check --dismiss KEY` stops listing a finding.")


@verbs.command()
def same(
    names: Annotated[list[str] | None, typer.Argument(help="With none, list the groups.")] = None,
    separate: Annotated[bool, typer.Option("--separate", help="Take them out again.")] = False,
    collection: common.Collection = None,
) -> None:
    """Mark accessions as one variety. Each keeps its name and its photos."""
    from app.workflows import browse
    from app.workflows.correcting import variety_marks

    if names:
        change = variety_marks.separate if separate else variety_marks.group
        offer_undo(correct(change, collection, names))
    show(*map(variety_name, browse.variety_groups(*open_collection(collection))))


@verbs.command()
def rename(
    old: str, new: str, stage: OfStages = False, collection: common.Collection = None
) -> None:
    """Rename a cultivar or stage. The old name stays as a synonym."""
    from app.workflows.correcting import curate

    if not correct(curate.rename, collection, _table(stage), old, new).changes_nothing:
        show(f"“{old}” is now “{new}”.")


@verbs.command()
def names(
    remove: Annotated[str | None, typer.Option(help="Stop reading this old name.")] = None,
    stage: OfStages = False,
    collection: common.Collection = None,
) -> None:
    """List the old names that imports still read, or remove one."""
    from app.workflows import browse
    from app.workflows.correcting import curate

    if remove is not None:
        correct(curate.forget_name, collection, _table(stage), remove)
    old = browse.old_names(*open_collection(collection))
    rows = [(*pair, kind) for kind, pairs in old.items() for pair in pairs.items()]
    print_table(["Old name", "Present name", "Among the"], rows)


@verbs.command()
def combine(
    name: str, into: str, yes: common.Yes = False, collection: common.Collection = None
) -> None:
    """Merge two cultivars into one."""
    from app.workflows.correcting import curate

    correct(curate.merge, collection, name, into, ask=not yes)
    show(f"“{name}” is now part of “{into}”. {REBUILD} {UNDO}")


@verbs.command()
def relabel(
    sheet: Path,
    roles: asking.Roles = None,
    encoding: asking.Encoding = None,
    collection: common.Collection = None,
) -> None:
    """Apply a corrected label sheet, whose rows name photos or whole plots."""
    from app.workflows.correcting import curate
    from unic.intake import Options

    options = Options(roles=asking.roles(roles), encoding=encoding)
    apply = partial(correct, curate.apply_sheet, collection, sheet)
    if photos := asking.settled(apply, options).relabelled:
        show(f"Corrected {words.count(photos, 'photo')}. {REBUILD} {UNDO}")


@verbs.command()
def undo(
    listing: Annotated[bool, typer.Option("--list", help="Only list the history.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
    yes: common.Yes = False,
    collection: common.Collection = None,
) -> None:
    """Take back the latest correction or removal. Run it again for the one before."""
    from app.workflows import browse
    from app.workflows.correcting import undo_stack

    home, id = open_collection(collection)
    if listing:
        show(*(change.description for change in undo_stack.changes(home, id)))
        return
    shown = undo_stack.preview(home, id)
    if dry_run:
        show(f"Would undo: {shown.description}", *shown.notes)
        return
    if shown.joins:
        common.confirm(" ".join([f"Undo: {shown.description}", *shown.notes, "Go on?"]), yes)
    undo_stack.undo(home, id, shown)
    show(f"Undone: {shown.description}", *shown.notes)
    if browse.plan(home, id).needed:
        show(REBUILD)


@verbs.command()
def remove(
    task: Annotated[int, typer.Argument(help="Its number in `unic status`.")],
    yes: common.Yes = False,
    collection: common.Collection = None,
) -> None:
    """Move a task's photos to the trash."""
    from app.workflows.correcting import trash as trashing

    correct(trashing.remove_task, collection, task, ask=not yes)
    show(f"Task {task} is in the trash. {REBUILD} {UNDO}")


@verbs.command()
def trash(
    undo: Annotated[int | None, typer.Option(help="Bring this entry back.")] = None,
    empty: Annotated[bool, typer.Option("--empty", help="Delete all of it for good.")] = False,
    yes: common.Yes = False,
    collection: common.Collection = None,
) -> None:
    """Show what was removed, bring it back, or delete it for good."""
    from app.workflows.correcting import trash as trashing

    home, id = open_collection(collection)
    if undo is not None:
        trashing.undo(home, id, undo)
    if empty:
        if shown := [entry.id for entry, _ in trashing.contents(home, id)]:
            common.confirm("Delete the photos in the trash for good?", yes)
        trashing.empty(home, id, shown)
    rows = [(entry.id, photos, entry.description) for entry, photos in trashing.contents(home, id)]
    print_table(["Entry", "Photos", "What"], rows)


@verbs.command()
def export_photos(folder: Path, collection: common.Collection = None) -> None:
    """Write the photos and a label sheet to a new folder, which `unic add` reads back."""
    from app.workflows.keeping import photo_export

    with terminal() as progress:
        photos = photo_export.export(*open_collection(collection), folder, progress)
    show(f"Wrote {words.count(photos, 'photo')} and labels.csv to {folder}.")


def correct(
    change: "correction[...]", collection: str | None, *given: Any, ask: bool = False
) -> "Effect":
    """Say what a correction will do, and then do it."""
    home, id = open_collection(collection)
    effect = change.rehearse(home, id, *given)
    if ask and not effect.changes_nothing:
        common.confirm(f"{effect} Go on?", yes=False)
    else:
        show(effect)
    return change(home, id, *given)


def offer_undo(effect: "Effect") -> None:
    """After a correction that changed nothing, an undo would take back an earlier one."""
    if not effect.changes_nothing:
        common.say(UNDO)


def _table(stage: bool) -> Any:
    from storage.schema import Cultivar, Stage

    return Stage if stage else Cultivar
