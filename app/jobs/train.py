"""Learning what is pending, or everything again, into a new version."""

import hashlib
import shutil
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

import unic
from app.display import words
from app.jobs import base_correction, descriptions, queue, results
from app.jobs.photos import readable
from app.jobs.work import Finish, Work
from app.records import boundary, leftovers, lineage, varieties
from app.records.boundary import for_learning
from app.records.lineage import NOT_ACTIVATED
from app.records.names import Names
from app.records.plan import Plan, make_plan
from app.records.queries import active_version, collection_row, discard, live, photos_where
from app.records.serving import whole
from app.records.timeline import timeline
from storage.schema import Cultivar, Job, Photo, Result, Task, Version
from unic.backbone import devices, weights
from unic.evaluation import holdout
from unic.learners import networks
from unic.learners.base import Learner
from unic.learners.course import teach
from unic.names import some
from unic.progress import Progress

CLEARLY_WORSE = 0.05
MOST_LOST = 0.1  # Of the photos. More than that is no accident to single files.


def run(work: Work) -> Finish:
    home, lacks = work.home, _do_without_companion(work)
    with home.db.write() as session:
        plan = make_plan(session, work.collection, work.job.arguments["rebuild"])
        session.get_one(Job, work.job.id).result = {"plan": plan.key, "recipe": asdict(plan.recipe)}
        rows = photos_where(session, live(work.collection), Photo.task_id.in_(plan.tasks))
        headings = {task.id: task.heading for task in timeline(session, work.collection).tasks}
        versions = session.scalars(select(Version.tasks).filter_by(collection_id=work.collection))
        first_time = set(plan.pending) - {id for tasks in versions for id in tasks}
        cultivars = Names(session, Cultivar, work.collection)
        groups = varieties.groups(session, work.collection)
    if not plan.needed:
        return lambda _: "There was nothing new to learn."
    plan, corrections = base_correction.corrected(work, plan)
    if not plan.start and not plan.pending:
        return lambda session: _retire(session, work.collection)

    learner = boundary.with_varieties(_starting_point(work, plan, cultivars), groups)
    photos: dict[int | None, list[unic.Photo]] = {id: [] for id in plan.tasks}
    for row in rows:
        photos[row.task_id].append(for_learning(home, row))
    tasks = {id: unic.Task(photos.pop(id)) for id in plan.pending}
    new = [photo for task in tasks.values() for photo in task.photos]
    if lost := {photo.checksum for photo in set(new) - set(readable(work, new, learner))}:
        return _without(work, [row for row in rows if row.checksum in lost], rows)

    def progress_of(id: int | None) -> Progress:
        if id is None:
            return work.progress("Calibrating")
        later = list(tasks.values())[(place := list(tasks).index(id) + 1) :]
        seconds = plan.recipe.seconds(sum(len(task.photos) for task in later))
        return work.progress(f"Task {place} of {len(tasks)}: {headings[id]}", seconds)

    earlier = readable(work, [photo for task in photos.values() for photo in task], learner)
    checkpoints = _checkpoints(work, plan)
    taught = teach(learner, tasks, earlier, first_time, progress_of, checkpoints)
    work.progress("Saving")(unic.Step("Saving the model", 0, 0))
    home.versions.save(folder := leftovers.expect_version(home), learner)
    trained = _Trained(work, plan, learner, folder, taught.sample, len(new))

    def finish(session: Session) -> str:
        for id, counts in taught.before.items():
            task = session.get_one(Task, id)
            task.before_right, task.before_total = counts
        outcome = trained.record(session)
        shutil.rmtree(checkpoints, ignore_errors=True)
        return " ".join([outcome, *corrections, *lacks, *devices.faults.values()])

    return finish


@dataclass(frozen=True)
class _Trained:
    work: Work
    plan: Plan
    learner: Learner
    folder: str
    sample: list[holdout.Result]
    new: int  # photos

    def record(self, session: Session) -> str:
        plan, collection = self.plan, self.work.collection
        base = base_correction.recorded(session, plan.base)
        version = lineage.record(
            session,
            collection,
            plan.recipe,
            folder=self.folder,
            size=self.work.home.versions.size(self.folder),
            parent_id=plan.active and plan.active.id,
            base_id=base and base.id,
            tasks=plan.tasks,
            cultivars=boundary.taught(self.learner.cultivars, self.learner.lessons),
        )
        results.store(session, version, results.condense(self.learner, self.sample))
        active = active_version(session, collection)
        if (active and active.id) != version.parent_id:
            version.note = f"{NOT_ACTIVATED} another version was made active while it trained."
        elif active and (reason := self._worse_than(session, active)):
            version.note = reason
            lineage.turn_down(session, version, active)
        else:
            lineage.make_active(session, version)
        lineage.prune(session, collection)
        self.work.result = {
            "measuring": queue.enqueue(session, collection, "measure", version=version.id),
            "photos": len(holdout.learned(self.learner)),
            "new": self.new,
        }
        knows = words.count(len(version.cultivars), "cultivar")
        if version.note:
            return f"{version.name} {descriptions.KEPT} {version.note}"
        before = lineage.names_in(session, active) if active else []
        gone = sorted(set(before) - set(lineage.names_in(session, version)))
        forgotten = f" It no longer knows {some(gone, 10)}." if gone else ""
        return f"{version.name} {descriptions.READY} It knows {knows}.{forgotten}"

    def _worse_than(self, session: Session, active: Version) -> str | None:
        """Compares on the same photos, held out alike, among the cultivars that `active` knows."""
        earlier = select(Photo.checksum, Result).join(Photo).where(Result.version_id == active.id)
        before = dict(session.execute(earlier).all())
        ids = list(map(boundary.id_of, self.learner.cultivars))
        candidates = np.isin(ids, list(active.cultivars))
        right_before, right_now = set(), set()
        compared = 0
        for place, new in enumerate(self.sample):
            old, label = before.get(str(new.photo.checksum)), boundary.id_of(new.photo.cultivar)
            if not old or (old.cultivar_id, old.whole_plant) != (label, new.whole_plant):
                continue
            compared += 1
            if old.rank == 1:
                right_before.add(place)
            if ids[np.where(candidates, new.scores, -np.inf).argmax()] == label:
                right_now.add(place)
        lost, gained = len(right_before - right_now), len(right_now - right_before)
        by_chance = 2 * (lost + gained) ** 0.5  # Two deviations, were each change a coin's toss.
        if lost - gained <= max(CLEARLY_WORSE * compared, by_chance):
            return None
        return (
            f"{NOT_ACTIVATED} on the same {compared} photos it is right {len(right_now)} times, "
            f"and {active.name} {len(right_before)} times. Its new tasks are set aside. Run the "
            "data check, or make it active yourself."
        )


def _do_without_companion(work: Work) -> list[str]:
    """A collection can start offline with one network. Returns what to tell the user then."""
    with work.home.db.read() as session:
        plan = make_plan(session, work.collection)
    recipe, asked = plan.recipe, "companion" in plan.recipe.chosen
    had = plan.active and plan.active.recipe["settings"]["companion"] != "none"
    if recipe == recipe.alone() or asked or had or networks.can_have_companion(work.progress()):
        return []
    weights.fetch(
        recipe.backbone["name"], progress=work.progress()
    )  # To lack this too is an error.
    with work.home.db.write() as session:
        collection_row(session, work.collection).recipe = asdict(recipe.alone())
    return [
        f"{networks.LACKS_COMPANION} Then take the upgrade under Advanced, or in `unic status`."
    ]


def _starting_point(work: Work, plan: Plan, cultivars: Names[Cultivar]) -> Learner:
    if plan.start:
        with whole(work.home, plan.start) as folder:
            learner = work.home.versions.load(folder, work.progress())
        learner = boundary.after_merges(learner, cultivars)
        if plan.base and (imported := work.home.versions.calibration(str(plan.base.folder))):
            # The photos here are tested anew each time, and join what the imported model found.
            ids = (boundary.alias(cultivars.present(id)) for id in plan.base.cultivars)
            learner.calibration = imported.relabelled([learner.labels[id] for id in ids])
        return learner
    return plan.recipe.create(work.progress(), work.home.features)


def _without(work: Work, lost: list[Photo], rows: list[Photo]) -> Finish:
    """Put a few lost photos in the trash until their files are back, and learn the rest."""
    names = some(row.name for row in lost)
    had, lacks = (Counter(row.cultivar_id for row in group) for group in (rows, lost))
    if len(lost) > max(1, MOST_LOST * len(rows)) or any(2 * lacks[id] >= had[id] for id in lacks):
        raise unic.UnicError(
            f"Training stopped, and nothing was changed: {len(lost):,} of {len(rows):,} photos are "
            f"missing from {work.home.photos.folder} or damaged ({names}). Put them back, add the "
            "originals again, or restore a backup. To go on without them, remove them."
        )
    with work.home.db.write() as session:
        discard(session, work.collection, lost, f"Missing or damaged: {names}", lost=True)
    rest = run(work)
    return lambda session: (
        f"{rest(session)} Left out {words.count(len(lost), 'photo')} whose stored file is missing "
        f"or damaged: {names}. Add the originals again to bring them back."
    )


def _checkpoints(work: Work, plan: Plan) -> Path:
    """A folder that only the very same training would resume from. Others are of no more use."""
    same = repr((plan.start and plan.start.folder, plan.recipe, plan.tasks))
    folder = work.home.training / str(work.collection)
    key = hashlib.sha256(same.encode()).hexdigest()[:16]
    for other in folder.glob("*"):
        if other.name != key:
            shutil.rmtree(other, ignore_errors=True)
    return folder / key


def _retire(session: Session, collection: int) -> str:
    if active := active_version(session, collection):
        active.active = False
    return descriptions.NONE_ACTIVE
