"""Where each shot lies: once, at its plot if all that it says agrees, and otherwise unplaced."""

import shutil
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.display import words
from app.home import Home
from app.records import leftovers
from app.records.names import Names
from app.records.queries import live, owned
from app.workflows.walking import sheets, walks
from app.workflows.walking.walks import Outset, Text
from storage.errors import StorageError
from storage.schema import Cultivar, Photo, RemovedShot, Shot, Walk
from unic.errors import UnicError
from unic.files.photos import checksum
from unic.leaves.decoder import decode
from unic.names import name_key

RESERVE = 500_000_000  # Bytes of disk that phones leave free, for the records and for training.


@dataclass(frozen=True, kw_only=True)
class Claim(Outset):
    """Where a shot was taken, as the phone showed it."""

    place: int = -1
    plot: Text = ""
    trial: Text = ""
    cultivar: int = 0  # The tag's id, which a rename since has not changed.
    tag: Text = ""


@dataclass(frozen=True)
class Fate:
    """What has become of a shot. One that is missing should be sent again."""

    state: Literal["placed", "approved", "unplaced", "removed", "missing"]
    walk: str | None = None
    place: int | None = None
    advice: list[str] | None = None


def require_room(folder: Path, size: int) -> None:
    if (free := shutil.disk_usage(folder).free) - size < RESERVE:
        raise StorageError(
            f"The laptop's disk has only {words.size(free)} free, so it takes no more shots. "
            "Free some space there."
        )


def store(home: Home, collection: int, key: str, claim: Claim, file: Path) -> Shot | None:
    """None if a person has removed it. Sent again, it stays where it is, and its file is mended."""
    require_room(home.root, file.stat().st_size)
    decode(file, cover=32)  # Refuses what is no photo.
    leftovers.expect_photos(home, [own := checksum(file)])
    with home.db.write() as session:
        if session.get(RemovedShot, (collection, key)):
            return None
        if not (shot := _find(session, collection, key)):
            shot = Shot(collection_id=collection, key=key, checksum=own, claim=asdict(claim))
            if walk := _agreeing_walk(session, collection, claim):
                shot.walk_id, shot.plot = walk.id, claim.place
            session.add(shot)
        if shot.checksum != own:
            raise UnicError("The laptop has another photo under this shot's name. Take it again.")
        leftovers.claim(session, "photo", [own])
        home.photos.put(file, own)
    return shot


def get(home: Home, collection: int, shot: int) -> Shot:
    with home.db.read() as session:
        return owned(session, Shot, collection, shot)


def named(home: Home, collection: int, key: str) -> Shot:
    with home.db.read() as session:
        return _require(session, collection, key)


def unplaced(home: Home, collection: int) -> list[Shot]:
    with home.db.read() as session:
        return _unplaced(session, collection)


def fates(home: Home, collection: int, keys: Iterable[str]) -> dict[str, Fate]:
    with home.db.read() as session:
        own = {"collection_id": collection}
        held = {shot.key: shot for shot in session.scalars(select(Shot).filter_by(**own))}
        removed = set(session.scalars(select(RemovedShot.key).filter_by(**own)))
        uids = dict(session.execute(select(Walk.id, Walk.uid).filter_by(**own)).all())
        taught = _taught(session, collection)

    def fate(key: str) -> Fate:
        shot = held.get(key)
        if not shot or not home.photos.path(shot.checksum).exists():
            return Fate("removed" if key in removed else "missing")
        if shot.walk_id is None:
            return Fate("unplaced")
        return Fate(
            "approved" if key in taught else "placed",
            walk=uids[shot.walk_id],
            place=shot.plot,
            advice=walks.advice(shot),
        )

    return {key: fate(key) for key in keys}


def remove(home: Home, collection: int, key: str) -> None:
    """A shot that is still on its way is removed too. A saved result that has it stays as it is."""
    with home.db.write() as session:
        if shot := _find(session, collection, key):
            refuse_if_taught(session, shot)
            walks.delete_shots(session, [shot])
        else:
            session.merge(RemovedShot(collection_id=collection, key=key))


def move(home: Home, collection: int, key: str, walk: int, plot: str) -> str:
    """To the plot of this name. Returns where that is."""
    with home.db.write() as session:
        shot = _require(session, collection, key)
        refuse_if_taught(session, shot)
        walked = walks.load(home, session, owned(session, Walk, collection, walk))
        place = walked.sheet.place_of(plot)
        shot.walk_id, shot.plot, shot.reviewed = walk, place, False
    return f"plot {walked.sheet.title_of(place)} of {walked.title}"


def move_agreeing(home: Home, collection: int, walk: int) -> int:
    """Each unplaced shot whose plot and tag are those of just one plot here. Returns how many."""
    with home.db.write() as session:
        sheet = walks.load(home, session, owned(session, Walk, collection, walk)).sheet
        cultivars = Names(session, Cultivar, collection)
        places = defaultdict(list)
        for place, plot in enumerate(sheet.plots):
            trial = name_key(plot.trial) if sheet.has_several_trials else ""
            places[name_key(plot.name), trial, cultivars.find(plot.tag)].append(place)
        moved = 0
        for shot in _unplaced(session, collection):
            claim = Claim(**(shot.claim or {}))
            trial = name_key(claim.trial) if sheet.has_several_trials else ""
            fitting = places[name_key(claim.plot), trial, cultivars.find(claim.tag)]
            if len(fitting) == 1:
                shot.walk_id, shot.plot = walk, fitting[0]
                moved += 1
    return moved


def refuse_if_taught(session: Session, shot: Shot) -> None:
    if shot.key in _taught(session, shot.collection_id):
        raise UnicError(
            "This shot has been approved, so it stays. Correct or remove its photo on the laptop, "
            "under Collection."
        )


def _agreeing_walk(session: Session, collection: int, claim: Claim) -> Walk | None:
    sheet = sheets.find(session, collection, claim.sheet or "")
    if not sheet or not claim.walk or not 0 <= claim.place < len(sheet.plots):
        return None
    plot = sheet.plots[claim.place]
    if (plot["name"], plot["trial"], plot["cultivar"]) != (claim.plot, claim.trial, claim.cultivar):
        return None
    try:
        return walks.ensure(session, collection, claim)
    except UnicError:  # It cannot be begun as the phone describes it.
        return None


def _find(session: Session, collection: int, key: str) -> Shot | None:
    return session.scalar(select(Shot).filter_by(collection_id=collection, key=key))


def _require(session: Session, collection: int, key: str) -> Shot:
    if not (shot := _find(session, collection, key)):
        raise UnicError("This shot is no longer on the laptop.")
    return shot


def _unplaced(session: Session, collection: int) -> list[Shot]:
    query = select(Shot).filter_by(collection_id=collection, walk_id=None)
    return list(session.scalars(query.order_by(Shot.id)))


def _taught(session: Session, collection: int) -> set[str]:
    """The keys of the shots that were approved, and whose photos the collection still has."""
    query = select(Shot.key).filter_by(collection_id=collection, reviewed=True)
    in_the_collection = select(Photo.checksum).where(live(collection))
    return set(session.scalars(query.where(Shot.checksum.in_(in_the_collection))))
