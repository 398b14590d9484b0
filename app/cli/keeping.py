"""The verbs that look after things: versions, jobs, backups and health."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import common
from app.cli.common import open_collection, open_home, print_table, show
from app.display import words
from unic.errors import UnicError
from unic.progress import terminal

verbs = typer.Typer()


@verbs.command()
def collections(
    rename: Annotated[str | None, typer.Option(help="Give a collection this name.")] = None,
    collection: common.Collection = None,
) -> None:
    """List the collections, or rename one."""
    from app.records.damage import require_records
    from app.workflows import collections as collecting

    require_records(home := open_home())
    if rename is not None:
        collecting.rename(home, collecting.require(home, collection).id, rename)
    show(*(one.name for one in collecting.every(home)))


@verbs.command()
def versions(
    activate: Annotated[str | None, typer.Option(help="Go back to this version.")] = None,
    pin: Annotated[str | None, typer.Option(help="Keep this version for good.")] = None,
    unpin: Annotated[str | None, typer.Option(help="Let this version go in time.")] = None,
    restore_task: Annotated[int | None, typer.Option(help="Bring back a task set aside.")] = None,
    collection: common.Collection = None,
) -> None:
    """List the versions, or go back to one."""
    from app.workflows import browse
    from app.workflows.keeping import versions as versioning

    if pin is not None and pin == unpin:
        raise UnicError(f"{pin} cannot be both pinned and unpinned.")
    home, id = open_collection(collection)
    if activate is not None:
        show(*filter(None, [versioning.warning(home, id, activate)]))
        versioning.activate(home, id, activate)
    for name, pinned in ((pin, True), (unpin, False)):
        if name is not None:
            versioning.pin(home, id, name, pinned)
    if restore_task is not None:
        versioning.restore_task(home, id, restore_task)
    rows = [
        (
            *(one.name, "active" if one.active else "", "pinned" if one.pinned else ""),
            *(versioning.recipe_of(one).form.name, len(one.tasks), versioning.accuracy(home, one)),
            *(words.size(one.size), one.note),
        )
        for one in versioning.every(home, id)
    ]
    print_table(["Version", "", "", "Method", "Tasks", "Accuracy", "Size", ""], rows)
    for task in browse.overview(home, id).tasks:
        if task.state == "set aside":
            show(f"Set aside: task {task.id}, {task.heading}")


@verbs.command()
def cancel(
    discard: Annotated[bool, typer.Option("--discard", help="Trash what waits, too.")] = False,
    collection: common.Collection = None,
) -> None:
    """Cancel the collection's running and waiting jobs."""
    from app.jobs import queue

    home, id = open_collection(collection)
    for job in (jobs := queue.unfinished(home, id)):
        if queue.cancel(home, job.id):
            show(queue.TAKEN_BACK)
    show(f"Cancelled {words.count(len(jobs), 'job')}.")
    if discard:
        from app.workflows.correcting import trash

        show(trash.remove_waiting(home, id))


@verbs.command()
def backup(file: Path) -> None:
    """Write all collections to one archive. The app may be running."""
    from app.workflows.keeping import backup as backups

    with terminal() as progress:
        backups.backup(open_home(), file, progress)
    show(f"Wrote {file} ({words.size(file.stat().st_size)}).")


@verbs.command()
def restore(file: Path, yes: common.Yes = False) -> None:
    """Replace all collections with those of a backup."""
    from app.workflows import collections as collecting
    from app.workflows.keeping import restoration

    home = open_home()
    if home.db.problems() or collecting.every(home):
        common.confirm("Replace all collections here with the backup's?", yes)
    with terminal() as progress:
        restored = restoration.restore(home, file, progress)
    show(restored)


@verbs.command()
def doctor(
    mend: Annotated[
        bool, typer.Option("--mend", help="Clear caches, and move strays aside.")
    ] = False,
) -> None:
    """Check the database, photos, versions, backbones and device."""
    from app.workflows.keeping import doctor as doctoring

    home = open_home()
    with terminal() as progress:
        if mend:
            show(doctoring.mend(home, progress))
        checks = doctoring.examine(home, progress)
    for check in checks:
        show(f"{'PROBLEM' if check.remedy else 'ok':8}{check.subject}: {check.finding}.")
        if check.remedy:
            show(f"{'':8}{check.remedy}")
    raise typer.Exit(any(check.remedy for check in checks))


@verbs.command()
def backbone(folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Install pretrained weights from a folder, or with none fetch all for a trip offline."""
    from app.workflows.keeping import networks
    from unic.backbone import weights

    if folder:
        show(f"Installed the backbone with SHA-256 {weights.install(folder)}.")
        return
    with terminal() as progress:
        outcome = networks.fetch(open_home(), progress)
    show(outcome)


@verbs.command()
def sheet(
    file: Annotated[Path, typer.Argument()] = Path("unic-sheet.pdf"),
    paper: Annotated[str, typer.Option(help="A4 or Letter.")] = "A4",
    line: Annotated[
        str | None, typer.Option(help="What the line on your printed page measures, such as 94mm.")
    ] = None,
) -> None:
    """Write the marker page, whose markers give a photo its scale, perspective and white."""
    from app.workflows.teaching import marker_page

    printing = marker_page.Printing.of(paper, line)
    marker_page.write(open_home(), file, printing)
    show(f"Wrote {file}, for {printing.paper} paper. {printing.advice}")
    if line is None:
        show("If it does not, run this again with --line and the length that you measured.")
