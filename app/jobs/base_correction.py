"""Bringing the imported model in line with the photos here, before a training goes on from it.

The result is a version of its own, so that it outlasts the photos that it was corrected with.
"""

from dataclasses import asdict, replace

from sqlalchemy.orm import Session

from app.display import words
from app.jobs.work import Work
from app.records import boundary, imported, leftovers, lineage
from app.records.plan import Plan
from app.records.serving import brought, whole
from storage.schema import Photo, Version
from unic.evaluation import holdout
from unic.learners import forgetting
from unic.learners.base import Learner


def corrected(work: Work, plan: Plan) -> tuple[Plan, list[str]]:
    """The plan to follow, and what to tell the user. A new base is saved, but not yet recorded."""
    home = work.home
    with home.db.read() as session:
        found = imported.differences(home, session, plan)
    if not (plan.base and (found.wrong or found.stages)):
        return plan, []
    with whole(home, plan.base) as folder:
        base = home.versions.load(folder, work.progress())
    photos = imported.sort_out(home, base, found.wrong)
    notes = [imported.explain(photos.stuck)] if photos.stuck else []
    if len(photos.removable) == len(holdout.learned(base)):
        notes.append("Every photo of the imported model was removed or relabelled, so it is gone.")
        return replace(plan, base=None, out_of_date=True), notes

    before = base.lessons
    if photos.removable:
        base = forgetting.without(base, photos.removable, work.progress("The imported model"))
        count = words.count(len(photos.removable), "photo")
        notes.append(f"The imported model has forgotten what it had learned from {count}.")
    base.lessons = [forgetting.restaged(lesson, found.stages) for lesson in base.lessons]
    if base.lessons == before:
        return plan, notes
    return replace(plan, base=_saved(work, plan, base, found.wrong), out_of_date=True), notes


def recorded(session: Session, base: Version | None) -> Version | None:
    """A plan's base, which gets its record if it is new."""
    if base and base.id is None:
        lineage.enter(session, base)
        base.base_id = base.id
    return base


def _saved(work: Work, plan: Plan, base: Learner, wrong: list[Photo]) -> Version:
    home, old = work.home, plan.base
    assert old
    cultivars = boundary.taught(base.cultivars, base.lessons)
    misplaced = {home.thumbnails.get(row.checksum) for row in wrong}
    references = {}
    for label, paths in enumerate(brought(home, old, cultivars).values()):
        thumbnails = (path.read_bytes() for path in paths)
        references[label] = [one for one in thumbnails if one not in misplaced]
    home.versions.save(folder := leftovers.expect_version(home), base, references)
    return Version(
        collection_id=work.collection,
        recipe=asdict(plan.recipe),
        folder=folder,
        size=home.versions.size(folder),
        tasks={},
        cultivars=cultivars,
        measured=True,
        note=f"The imported model, {old.name}, corrected by the photos here.",
    )
