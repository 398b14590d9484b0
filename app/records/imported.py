"""Photos here that the imported model has learned too, and where the two differ.

A rebuild starts from the imported model, so a photo's new label alone would never reach it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from app.display import words
from app.home import Home
from app.records import boundary
from app.records.names import Names
from app.records.plan import Plan, make_plan
from app.records.queries import photos_where
from app.records.serving import whole
from storage.schema import Cultivar, Photo, Removal
from unic.errors import UnicError
from unic.names import some
from unic.task import Photo as LearnerPhoto
from unic.task import digest_of

if TYPE_CHECKING:
    from unic.learners.base import Learner

BY_GRADIENT_STEPS = "it learned by gradient steps, which cannot be taken back"
FILE_MISSING = "the stored file is missing or damaged"
OTHER_OUTLINES = "it learned them with outlines that are not here"
NO_TASK = "they are test photos here, or their task is set aside"
AT_ITS_STATION = "Correct them where that model was trained, and import it again."


@dataclass(frozen=True)
class Differences:
    """Between the photos of the collection's tasks and what the imported model took them for."""

    wrong: list[Photo]  # In the trash, or of another cultivar.
    stages: dict[str, str]  # Of the others that have one, by digest, as a version names stages.


@dataclass(frozen=True)
class Sorted:
    """Photos that should leave the imported model."""

    removable: list[LearnerPhoto]  # As it learned them.
    stuck: dict[str, list[Photo]]  # By the cause.


def differences(home: Home, session: Session, plan: Plan) -> Differences:
    learned = _learned(home, session, plan)
    rows = photos_where(session, Photo.task_id.in_(_tasks(plan))) if learned else []
    wrong, stages = [], {}
    for row in rows:
        if (digest := digest_of(row.checksum)) not in learned:
            continue
        if _is_unwanted(session, row) or row.cultivar_id != learned[digest]:
            wrong.append(row)
        elif row.stage_id:
            stages[digest] = boundary.alias(row.stage_id)
    return Differences(wrong, stages)


def sort_out(home: Home, base: "Learner", rows: Sequence[Photo]) -> Sorted:
    """Which of these the imported model can forget, and why it cannot forget the others."""
    from unic.learners.forgetting import as_they_were_learned

    if not base.traits.only_sums:
        return Sorted([], {BY_GRADIENT_STEPS: list(rows)} if rows else {})
    found, here = Sorted([], {}), []
    for row in rows:
        if home.photos.holds(row.checksum):
            here.append(row)
        else:
            found.stuck.setdefault(FILE_MISSING, []).append(row)
    photos = as_they_were_learned(base, [boundary.for_learning(home, row) for row in here])
    for row, photo in zip(here, photos, strict=True):
        if photo:
            found.removable.append(photo)
        else:
            found.stuck.setdefault(OTHER_OUTLINES, []).append(row)
    return found


def review(home: Home, session: Session, collection: int, changed: Iterable[Photo]) -> list[str]:
    """What becomes of photos that were just relabelled or removed. Raises if they would stay wrong.

    Call it in the correction's transaction.
    """
    plan = make_plan(session, collection)
    learned, tasks = _learned(home, session, plan), _tasks(plan)
    wrong, withdrawn = [], []
    for row in (row for row in changed if digest_of(row.checksum) in learned):
        if row.removal_id and row.task_id not in tasks:
            withdrawn.append(row)  # Its whole task never took effect, so nothing is taken back.
        elif row.removal_id or row.cultivar_id != learned[digest_of(row.checksum)]:
            wrong.append(row)

    notes = []
    if wrong:
        stuck = sort_out(home, _base(home, plan), wrong).stuck
        if idle := [row for row in wrong if row.task_id not in tasks]:
            stuck[NO_TASK] = idle
        if stuck:
            raise UnicError(f"Nothing was changed. {explain(stuck)}")
        notes.append(
            f"The imported model learned {len(wrong):,} of them. The next training makes it forget "
            "what it learned from those."
        )
    if withdrawn:
        notes.append(
            f"The imported model learned {len(withdrawn):,} of them at its own station, and goes "
            "on knowing them."
        )
    return notes


def require_settled(home: Home, session: Session, collection: int) -> None:
    """Before the trash is emptied: a photo can be taken out of a model only while it is here."""
    plan = make_plan(session, collection)
    removed = [row for row in differences(home, session, plan).wrong if row.removal_id]
    if removed and (owed := sort_out(home, _base(home, plan), removed).removable):
        raise UnicError(
            f"The imported model still knows {words.count(len(owed), 'photo')} in the trash, and "
            "needs the files to forget them. Rebuild the model first (`unic train --rebuild`)."
        )


def explain(stuck: Mapping[str, Sequence[Photo]]) -> str:
    causes = (
        f"The imported model cannot forget what it learned from {words.count(len(rows), 'photo')} "
        f"({some(row.name for row in rows)}): {cause}."
        for cause, rows in stuck.items()
    )
    return " ".join([*causes, AT_ITS_STATION])


def _base(home: Home, plan: Plan) -> "Learner":
    assert plan.base
    with whole(home, plan.base) as folder:
        return home.versions.shared(folder)


def _learned(home: Home, session: Session, plan: Plan) -> dict[str, int]:
    """By digest, the present cultivar that the imported model took each of its photos for."""
    if not plan.base:
        return {}
    cultivars = Names(session, Cultivar, plan.base.collection_id)
    ids = [cultivars.present(id) for id in plan.base.cultivars]
    labels = home.versions.labels(str(plan.base.folder))
    return {digest: ids[label] for digest, label in labels.items()}


def _tasks(plan: Plan) -> set[int]:
    """Those that have a say: the ones to learn, and learned ones that have since been emptied."""
    return {*plan.tasks, *(plan.active.tasks if plan.active else ())}


def _is_unwanted(session: Session, row: Photo) -> bool:
    """A photo is also in the trash while its file is lost."""
    return bool(row.removal_id) and not session.get_one(Removal, row.removal_id).lost
