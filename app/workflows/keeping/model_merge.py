"""Joining another station's model to this collection's."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from app.home import Home
from app.jobs import queue
from app.records import boundary, leftovers, lineage
from app.records.names import Names
from app.records.plan import Plan, make_plan
from app.records.queries import active_version, cultivars_in_use, find_version
from app.records.serving import brought, whole
from models import bundles
from storage.schema import Cultivar, Version
from unic import checkpoint
from unic.checkpoint import Manifest
from unic.errors import UnicError
from unic.intake.labels.spelling import settle
from unic.intake.records import Remarks
from unic.learners import load
from unic.progress import Progress, quiet


@dataclass(frozen=True)
class Merge:
    """A merge that has been checked, and can be carried out."""

    name: str
    plan: Plan
    theirs: Any  # A learner that is only sums.
    manifest: Manifest
    references: dict[int, list[bytes]]  # Their thumbnails, by label.
    matching: dict[str, str]  # Their name: ours.
    new: list[str]
    warnings: list[str]


def prepare(home: Home, collection: int, source: str | Path, progress: Progress = quiet) -> Merge:
    from unic.checkpoint.saving import prove

    with home.db.read() as session:
        version, plan = find_version(session, collection), make_plan(session, collection)
        names = Names(session, Cultivar, collection)
        in_use = set(map(names.present, cultivars_in_use(session, collection)))
    if plan.out_of_date:
        raise UnicError("This collection's model is out of date. Rebuild it before merging.")
    with checkpoint.opened(source, progress) as folder:
        theirs, manifest = load(folder, progress=progress), checkpoint.read_manifest(folder)
        references = bundles.references_in(folder, manifest)
    prove(theirs)
    with whole(home, version) as stored:
        ours: Any = home.versions.shared(stored)
    if ours.name != theirs.name or not ours.traits.only_sums:
        raise UnicError(
            f"The models cannot merge: their methods are {ours.name} and {theirs.name}, and only "
            "two instant models can."
        )
    ours.check_mergeable(theirs)
    remarks = Remarks()
    spelled = settle("cultivar", theirs.cultivars, names.spellings, remarks)
    matching = {name: own for name, own in spelled.items() if names.find(own) in in_use}
    new = [name for name in spelled if name not in matching]
    return Merge(
        name=Path(source).name,
        plan=plan,
        theirs=theirs,
        manifest=manifest,
        references=references,
        matching=matching,
        new=new,
        warnings=remarks.notes,
    )


def carry_out(home: Home, collection: int, merge: Merge) -> Version:
    """Their model joins the imported part of ours too, so that a rebuild keeps it."""
    plan, theirs = merge.plan, copy.copy(merge.theirs)
    assert plan.active

    def joined(version: Version | None) -> Any:
        if not version:
            return theirs
        with whole(home, version) as folder:
            ours: Any = home.versions.load(folder)
        ours.merge(theirs)
        return ours

    def record(learner: Any, thumbnails: dict[str, list[bytes]], **columns: Any) -> Version:
        references = {learner.labels[id]: jpegs for id, jpegs in thumbnails.items()}
        home.versions.save(folder := folders.pop(), learner, references)
        taught = boundary.taught(learner.cultivars, learner.lessons)
        columns |= {"folder": folder, "size": home.versions.size(folder), "cultivars": taught}
        return lineage.record(session, collection, plan.recipe, **columns)

    with (
        home.files_lock(),
        leftovers.new_versions(home, 1 + bool(plan.active.tasks)) as (session, folders),
    ):
        active = active_version(session, collection)
        if not active or active.id != plan.active.id or make_plan(session, collection).out_of_date:
            raise UnicError("The model has changed since the preview. Start again.")
        local = boundary.incoming(session, collection, merge.manifest)
        theirs.labels = {id: label for label, id in enumerate(local.cultivars)}
        theirs.lessons = local.lessons
        earlier = brought(home, active, active.cultivars)
        thumbnails = {local.cultivars[label]: jpegs for label, jpegs in merge.references.items()}
        thumbnails |= {
            boundary.alias(id): [p.read_bytes() for p in own] for id, own in earlier.items() if own
        }
        note = f"What came from other stations, with {merge.name}."
        version = base = record(joined(plan.base), thumbnails, tasks={}, measured=True, note=note)
        base.base_id = base.id
        if active.tasks:
            note = f"{active.name} merged with {merge.name}."
            version = record(joined(active), {}, tasks=active.tasks, base_id=base.id, note=note)
            queue.enqueue(session, collection, "measure", version=version.id)
        version.parent_id = active.id
        lineage.make_active(session, version)
        lineage.prune(session, collection)
    queue.wake(home)
    return version
