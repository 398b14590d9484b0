"""Adding photos as tasks, and training on them."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from app.display import words
from app.home import Home
from app.jobs import queue
from app.records import leftovers
from app.records.accessions import Register
from app.records.damage import require_records
from app.records.names import Names
from app.records.plan import Plan, make_plan
from app.records.queries import active_version, chosen_outlines, touch
from app.records.recipes import Recipe
from app.workflows import collections
from app.workflows.correcting import trash
from app.workflows.teaching.preview import NO_COLLECTION, Preview, compare, scans_of
from storage.schema import Cultivar, Job, Photo, Stage, Task
from unic.accessions import Accession
from unic.errors import UnicError
from unic.intake import Entry, Intake, Scan
from unic.names import clean_name
from unic.progress import Progress, Step, quiet

_BATCH = 64


@dataclass(frozen=True)
class Target:
    """The collection to add to. It is made, or set up, along with the import that needs it."""

    name: str
    recipe: Recipe
    id: int = NO_COLLECTION


def target(home: Home, name: str | None, method: str | None, values: Mapping[str, Any]) -> Target:
    if not (found := collections.find(home, name)):
        new = collections.DEFAULT_NAME if name is None else clean_name(name)
        return Target(new, Recipe.make(method, values))
    recipe = present = Recipe(**found.recipe)
    if method or values:
        recipe = present.changed(method, values)
    with home.db.read() as session:
        if recipe != present and active_version(session, found.id):
            raise UnicError(
                f"“{found.name}” already has a model with another method or other settings. Change "
                "them with `unic configure`, or start a new collection with --collection NAME."
            )
    return Target(found.name, recipe, found.id)


def add(
    home: Home,
    to: Target,
    found: Intake,
    progress: Progress = quiet,
    along: Callable[[Session], None] | None = None,
) -> tuple[int, Preview]:
    """Store the photos and record their tasks, all or nothing. Returns the collection's id too.

    `along` is done in the same transaction, and may refuse it by raising.
    """
    # With a connection open, SQLite can still be read should the photos fill the disk.
    with home.files_lock(), home.db.engine.connect():
        require_records(home)
        files: list[Entry | Scan] = [*found.entries, *scans_of(found.entries)]
        checksums = [file.checksum for file in files]
        try:
            leftovers.expect_photos(home, checksums)
            _store(home, files, progress)
            with home.db.write() as session:
                if along:
                    along(session)
                collection, added = _register(session, to, found)
                recorded = set(session.scalars(leftovers.RECORDED))
                leftovers.claim(session, "photo", recorded.intersection(checksums))
                return collection, added
        except Exception:
            with suppress(OSError, OperationalError):
                leftovers.sweep_photos(home)
            raise


def record(
    session: Session, collection: int, entries: Sequence[Entry], task: int | None, trial: str
) -> None:
    """Record stored photos. One that lies in the trash comes back, with its new labels."""
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    trashed = select(Photo.checksum, Photo.id).filter_by(collection_id=collection)
    old = dict(session.execute(trashed.where(Photo.removal_id.is_not(None))).all())
    chosen = chosen_outlines(session, collection)
    cut_from: dict[str, str | None] = {}
    for checksum in (entry.checksum for entry in entries if entry.checksum in old):
        gone = delete(Photo).filter_by(id=old[checksum]).returning(Photo.scan)
        cut_from[checksum] = session.scalar(gone)
    rows = []
    for entry in entries:
        outlines = entry.outlines or chosen.get(entry.checksum)
        row = {
            "collection_id": collection,
            "checksum": entry.checksum,
            "name": entry.name,
            "cultivar_id": cultivars.ensure(entry.cultivar),
            "stage_id": entry.stage and stages.ensure(entry.stage),
            "given_cultivar": entry.given_cultivar or entry.cultivar,
            "given_stage": entry.given_stage or entry.stage,
            "trial": entry.trial or trial,
            "plant": entry.plant,
            "scale": entry.scale,
            "columns": dict(entry.columns),
            "scan": cut_from.get(entry.checksum) or (entry.scan and entry.scan.checksum),
            "split": entry.split,
            "task_id": task,
            "outlines": outlines and outlines.as_json(),
        }
        rows.append(row)
    if rows:
        session.execute(insert(Photo), rows)
        touch(session, collection, [task])


def train(home: Home, collection: int, rebuild: bool = False) -> int | None:
    """Queue what is pending, out of date or unmeasured. Returns the job, if there is any work.

    A job that is doing the same already, or was interrupted in it, is not queued a second time.
    """
    with home.db.write() as session:
        trash.bring_back_found(home, session, collection)
        plan = make_plan(session, collection, rebuild)
        job = _under_way(session, collection, plan, rebuild)
        if not job and plan.needed:
            job = queue.enqueue(session, collection, "train", rebuild=rebuild)
    queue.wake(home)
    return job or _measure(home, collection)


def _measure(home: Home, collection: int) -> int | None:
    """The job that completes the active version's report, if it is not complete."""
    with home.db.write() as session:
        if not (version := active_version(session, collection)) or version.measured:
            return None
        running = select(Job).filter_by(kind="measure", state="running")
        job = session.scalar(running.where(Job.arguments["version"].as_integer() == version.id))
        id = job.id if job else queue.enqueue(session, collection, "measure", version=version.id)
    queue.wake(home)
    return id


def _register(session: Session, to: Target, found: Intake) -> tuple[int, Preview]:
    collection = collections.ensure(session, to.name, to.recipe)
    if not active_version(session, collection.id):
        collection.recipe = vars(to.recipe)
    collection.readings = {**(collection.readings or {}), **found.reading}
    added = compare(session, collection.id, found)
    trial = found.name if found.named else _new_trial(session, collection.id)
    for task in added.tasks:
        session.add(row := Task(collection_id=collection.id, name=found.name))
        session.flush()
        record(session, collection.id, task.entries, row.id, trial)
    tests = [entry for entry in added.entries if entry.split == "test"]
    record(session, collection.id, tests, None, trial)
    if added.intake.accessions:
        Register(session, collection.id).enter(_as_they_came(added.intake))
    return collection.id, added


def _as_they_came(found: Intake) -> dict[str, Accession]:
    """Each record under the name that its photos came with, if they came with only one."""
    given = defaultdict(set)
    for entry in found.entries:
        given[entry.cultivar].add(entry.given_cultivar or entry.cultivar)
    only = {name: names.pop() for name, names in given.items() if len(names) == 1}
    return {only.get(name, name): one for name, one in found.accessions.items()}


def _new_trial(session: Session, collection: int) -> str:
    """For loose photos, whose plot 101 need not be that of any earlier ones."""
    taken = set(session.scalars(select(Photo.trial).filter_by(collection_id=collection).distinct()))
    name = f"Added {date.today()}"
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)


def _under_way(session: Session, collection: int, plan: Plan, rebuild: bool) -> int | None:
    """A job that has yet to read its plan will read this one."""
    jobs = select(Job).filter_by(collection_id=collection, kind="train").where(queue.UNFINISHED)
    for job in session.scalars(jobs):
        if job.result.get("plan", plan.key) == plan.key and job.arguments["rebuild"] >= rebuild:
            return job.id
    return None


def _store(home: Home, entries: Sequence[Entry | Scan], progress: Progress) -> None:
    """Photos that are known already are stored too, which mends any that were lost."""
    needed = sum(entry.size for entry in entries if not home.photos.path(entry.checksum).exists())
    if needed > (free := shutil.disk_usage(home.root).free):
        raise UnicError(
            f"These photos need {words.size(needed)}, and the disk has {words.size(free)} free."
        )

    with ThreadPoolExecutor(4) as pool:
        for start in range(0, len(entries), _BATCH):
            progress(Step("Storing photos", start, len(entries)))
            batch = entries[start : start + _BATCH]
            list(pool.map(lambda one: home.photos.put(one.path, one.checksum), batch))
