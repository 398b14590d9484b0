"""Approving collected shots. What is taught is what was shown, or nothing."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.home import Home
from app.workflows import browse, collections
from app.workflows.teaching import teach
from app.workflows.teaching.preview import Preview
from app.workflows.walking import leaves, walks
from app.workflows.walking.walks import Walked
from storage.schema import Shot, Walk
from unic.errors import UnicError
from unic.intake import Intake
from unic.progress import Progress, Step, quiet

CHANGED = "These shots have changed since they were shown, so nothing was added. Look again."


@dataclass(frozen=True)
class Review:
    walked: Walked
    shots: list[Shot]  # Those that wait, in the sheet's order.
    found: Intake  # The good ones among them, as an import to preview.


def waiting(home: Home, collection: int) -> list[Walked]:
    """The walks with collected shots that wait for approval."""
    query = select(Walk).filter_by(collection_id=collection, purpose="collect").join(Shot)
    with home.db.read() as session:
        rows = session.scalars(query.filter_by(reviewed=False).distinct())
        return [walks.load(home, session, walk) for walk in rows]


def begin(home: Home, collection: int, walk: int, progress: Progress = quiet) -> Review:
    """First examines any shot that was stored without being looked at."""
    unseen = [shot for shot in walks.get(home, collection, walk).waiting if shot.problems is None]
    for done, shot in enumerate(unseen):
        progress(Step("Finding leaves", done, len(unseen)))
        if home.photos.holds(shot.checksum):
            leaves.look_at(home, shot)
    return of(walks.get(home, collection, walk))


def of(walked: Walked) -> Review:
    shots = sorted(walked.waiting, key=walks.place_of)
    examined = [shot for shot in shots if shot.problems is not None]
    return Review(walked, shots, walked.intake(examined, poor_too=False))


def approve(shown: Review, progress: Progress = quiet) -> Preview:
    """Add the good shots as tasks, and set the poor ones aside. Later ones go on waiting."""
    home, collection = shown.walked.home, shown.walked.walk.collection_id

    def mark_approved(session: Session) -> None:
        now, same = _unchanged(session, shown)
        for shot in same:
            shot.reviewed = not now.fault_of(shot)

    with home.db.read() as session:
        _unchanged(session, shown)  # Beforehand too, since a deleted shot's file may be gone.
    name, recipe = collections.get(home, collection).name, browse.plan(home, collection).recipe
    target = teach.Target(name, recipe, collection)
    return teach.add(home, target, shown.found, progress, along=mark_approved)[1]


def _unchanged(session: Session, shown: Review) -> tuple[Walked, list[Shot]]:
    """The walk as it is now, and its shots that were shown. Raises if any of those differs."""
    then = shown.walked
    walk = session.get(Walk, then.walk.id)
    if not walk or walk.uid != then.walk.uid:
        raise UnicError(CHANGED)
    now = walks.load(then.home, session, walk)
    marks = {walks.mark(shot) for shot in shown.shots if shot.problems is not None}
    same = [shot for shot in now.waiting if walks.mark(shot) in marks]
    entries = now.intake(same, poor_too=False).entries
    if len(same) != len(marks) or set(entries) != set(shown.found.entries):
        raise UnicError(CHANGED)
    return now, same
