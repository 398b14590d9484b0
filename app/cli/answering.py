"""The verbs that answer: identify, report and status."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import common
from app.cli.common import open_collection, open_home, print_json, print_table, say, show
from app.display import words
from app.display.answers import BADGES, apart, certainty, kind, next_step, statement
from unic.answers import Answer
from unic.errors import UnicError
from unic.files.staging import staged
from unic.names import some
from unic.progress import terminal

if TYPE_CHECKING:
    from app.workflows.answering.identify import Identifications

verbs = typer.Typer()
Out = Annotated[Path | None, typer.Option(help="Also save as .xlsx, .csv or .json.")]
NOTHING: dict[str, Any] = {
    "collection": None,
    "photos": 0,
    "cultivars": [],
    "stages": [],
    "tasks": [],
}


@verbs.command()
def identify(
    paths: Annotated[list[Path], typer.Argument(help="Photos, or folders to search through.")],
    one_plant: Annotated[bool, typer.Option("--one-plant", help="Combine the photos.")] = False,
    each_leaf: common.EachLeaf = False,
    among: Annotated[list[str] | None, typer.Option(help="A candidate; repeatable.")] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="TRAIT=VALUE", help="What you see, as 'flower=white'; repeatable."),
    ] = None,
    scale: common.Scale = None,
    as_json: common.Json = False,
    out: Out = None,
    collection: common.Collection = None,
) -> None:
    """Name the cultivar in each photo."""
    from app.display import tables
    from app.workflows.answering import identify as identifying

    home, id = open_collection(collection)
    seen = common.trait_values(where)
    if out:
        tables.check_name(out, also=[".json"])
        home.check_export(out)
    with terminal() as progress:
        files = identifying.search(paths)
        found = identifying.identify(
            home,
            id,
            files,
            among or (),
            one_plant,
            scale=scale,
            progress=progress,
            where=seen,
            each_leaf=each_leaf,
        )
    _save(found, out)
    if as_json:
        print_json(found.as_json())
        return
    answers = [(one.given, one.answer) for one in found.each]
    answers += [("All, as one plant", found.together)] if found.together else []
    print_table(
        ["File", "Answer", "Name"], [(n, BADGES[kind(a)].words, _words(a)) for n, a in answers]
    )
    for name, answer in answers:
        for line in apart(answer):
            show(f"To separate those of {name}, look at {line}")
    say(*_notes(answers))


@verbs.command()
def report(
    version: common.Version = None,
    as_json: common.Json = False,
    out: Annotated[Path | None, typer.Option(help="Also save as .html, .xlsx or .csv.")] = None,
    collection: common.Collection = None,
) -> None:
    """How accurate the model is, on photos that it was not allowed to know."""
    from app.workflows.reporting import report as reporting
    from app.workflows.reporting import report_files

    home, id = open_collection(collection)
    if job := reporting.about_to_complete(home, id, version, common.MEASURED_AT_ONCE):
        with suppress(UnicError):  # Then the report says that it is only a sample.
            common.follow(home, job)
    found = reporting.report(home, id, version)
    if out:
        report_files.save(home, found, out)
    if as_json:
        print_json(report_files.as_json(found))
        return
    show(f"{found.collection}, {found.version.name}\n")
    show(*(f"{job}. {text}" for job, text in found.good_for.items()), "")
    scores = report_files.summary(found) | report_files.outlook(found)
    scores |= found.by_stage | found.by_cultivar
    print_table(["Measure", "Right"], [(name, str(score)) for name, score in scores.items()])
    for a, b, times in found.confusions:
        show(f"Confused {words.count(times, 'time')}: {a} and {b}")
    for name, (before, after) in found.worse.items():
        show(f"Worse than in {found.parent}: {name}, from {before.right} to {after.right} right")
    show(*found.next.lines, *(f"Note: {note}" for note in found.notes))


@verbs.command()
def status(as_json: common.Json = False, collection: common.Collection = None) -> None:
    """What the collection holds."""
    from app.jobs import descriptions, queue
    from app.records.damage import require_records
    from app.workflows import browse, collections

    home = open_home()
    require_records(home)
    if collection is None and not collections.every(home):
        print_json(NOTHING) if as_json else show("There is no collection yet. Try `unic add`.")
        return
    id = collections.require(home, collection).id
    found = browse.overview(home, id)
    plan, jobs = found.plan, queue.unfinished(home, id)
    summary: dict[str, Any] = {
        "collection": found.name,
        "method": plan.recipe.method,
        "model": plan.active and plan.active.name,
        "out_of_date": plan.out_of_date,
        "can_upgrade": bool(plan.upgrade),
        "photos": found.photos,
        "test_photos": found.test_photos,
        "cultivars": [cultivar.name for cultivar in found.cultivars],
        "stages": list(filter(None, found.stages)),
        "varieties": browse.variety_groups(home, id),
        "old_names": browse.old_names(home, id),
        "tasks": [{"kind": task.kind, "title": task.title, **vars(task)} for task in found.tasks],
        "jobs": [{"id": job.id, "kind": job.kind, "state": job.state} for job in jobs],
    }
    if as_json:
        print_json(summary)
        return
    counts = words.count(found.photos, "photo"), words.count(len(found.cultivars), "cultivar")
    show(f"{found.name}: {', '.join([*counts, *summary['stages']])}")
    show(f"Model: {summary['model'] or 'none yet'} ({plan.recipe.title})")
    rows = [(t.id, t.kind, t.heading, len(t.cultivars), t.photos, t.state) for t in found.tasks]
    print_table(["Task", "Kind", "What", "Cultivars", "Photos", "State"], rows)
    if old := summary["old_names"]["cultivars"] | summary["old_names"]["stages"]:
        show(f"Old names: {words.listing([f'“{name}” for “{now}”' for name, now in old.items()])}")
    for job in jobs:
        show(f"{descriptions.title(home, job)}: {job.state}")
    if jobs and not queue.is_working(home):
        show("No worker is running, so it was interrupted: run `unic train` to go on.")
    if plan.needed and not jobs:
        show(f"The model is {'out of date' if plan.out_of_date else 'behind'}: run `unic train`.")
    if plan.upgrade:
        show(f"{words.UPGRADE} `unic configure --upgrade` says how long that takes, and asks.")


def _notes(answers: list[tuple[str, Answer]]) -> list[str]:
    """Each once, with the answers that it is about unless it is about all."""
    about: dict[str, list[str]] = {}
    for name, answer in answers:
        for note in answer.notes:
            about.setdefault(note, []).append(name)
    return [
        f"Note: {note}" if len(names) == len(answers) else f"Note on {some(names)}: {note}"
        for note, names in about.items()
    ]


def _words(answer: Answer) -> str:
    named = f"{statement(answer)} {next_step(answer)}".strip()
    if chance := certainty(answer):
        named += f" {words.chance(chance)}"
    if answer.problems or answer.verdict == "unknown":
        return f"{named.rstrip('.')}. The best guess is {answer.name}."
    leaves = ", ".join(str((leaf.outside or leaf).name) for leaf in answer.leaves)
    return f"{named} (its leaves: {leaves})" if len(answer.leaves) > 1 else named


def _save(found: "Identifications", out: Path | None) -> None:
    from app.display import tables

    if out and out.suffix.lower() == ".json":
        with staged(out) as draft:
            draft.write_text(json.dumps(found.as_json(), ensure_ascii=False), encoding="utf-8")
    elif out:
        tables.write([found.table()], out)
