"""The data check and the comparison of methods: starting them, and reading what they found."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from app.home import Home
from app.jobs import queue
from app.records.names import Names
from app.records.queries import live, photos_where
from storage.schema import Cultivar, Job, Photo
from unic.errors import UnicError
from unic.learners import learner_class
from unic.outlines import Outlines


@dataclass(frozen=True)
class Suspect:
    photos: list[Photo]
    labelled: str
    looks_like: str
    probability: float
    references: list[Photo]  # Of the cultivar that it looks like.


@dataclass(frozen=True)
class Findings:
    suspects: list[Suspect]  # The likeliest mistakes first.
    twins: list[list[tuple[Photo, str]]]  # Pairs, each photo with its cultivar.
    warning: str | None
    outlines: list[Photo] = field(default_factory=list)  # Doubtful, and not yet corrected.


def start_check(home: Home, collection: int) -> int:
    _require_photos(home, collection)
    return queue.submit(home, collection, "check")


def start_comparison(home: Home, collection: int, methods: Sequence[str]) -> int:
    _require_photos(home, collection)
    if not methods:
        raise UnicError("Choose at least one method to compare.")
    for method in methods:
        learner_class(method)
    return queue.submit(home, collection, "compare", methods=list(dict.fromkeys(methods)))


def latest(home: Home, collection: int, kind: str) -> Job | None:
    query = select(Job).filter_by(collection_id=collection, kind=kind).order_by(Job.id.desc())
    with home.db.read() as session:
        return session.scalar(query.limit(1))


def findings(home: Home, job: Job) -> Findings:
    """What a finished check found, less whatever has been corrected or removed since."""
    with home.db.read() as session:
        names = Names(session, Cultivar, job.collection_id)
        photos = {row.checksum: row for row in photos_where(session, live(job.collection_id))}
    doubted = {checksum for one in job.result["suspects"] for checksum in one["photos"]}
    trusted: dict[int, list[Photo]] = {}
    for photo in photos.values():
        if photo.checksum not in doubted:
            trusted.setdefault(photo.cultivar_id, []).append(photo)
    suspects = []
    for one in job.result["suspects"]:
        rows = filter(None, map(photos.get, one["photos"]))
        if own := [row for row in rows if row.cultivar_id == one["labelled"]]:
            other = names.present(one["looks_like"])
            labels = names[one["labelled"]], names[other]
            suspects.append(Suspect(own, *labels, one["probability"], trusted.get(other, [])[:3]))
    twins = [
        [(photos[key], names[photos[key].cultivar_id]) for key in pair]
        for pair in job.result["twins"]
        if all(key in photos for key in pair)
    ]
    warning = job.result["borders"] and (
        "The borders of the photos alone give the cultivar {:.0%} of the time, where chance is "
        "{:.0%}. The model may be learning the background or the light. Photograph every cultivar "
        "with the same set-up."
    ).format(*job.result["borders"])
    doubtful = filter(None, map(photos.get, job.result.get("outlines", [])))
    unsettled = [
        row for row in doubtful if not row.outlines or Outlines(**row.outlines).needs_a_look
    ]
    return Findings(suspects, twins, warning, unsettled)


def _require_photos(home: Home, collection: int) -> None:
    with home.db.read() as session:
        if not session.scalar(select(Photo.id).where(live(collection)).limit(1)):
            raise UnicError("This collection has no photos yet.")
