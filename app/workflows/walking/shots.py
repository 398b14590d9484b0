"""Where each shot lies: once, at its plot if all that it says agrees, and otherwise unplaced."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.display import words
from app.home import Home
from app.records import leftovers
from app.records.names import Names
from app.records.queries import live, owned
from app.workflows.walking import sheets, walks
from app.workflows.walking.walks import Outset, Purpose, Text, Walked
from storage.errors import StorageError
from storage.schema import Cultivar, Photo, RemovedShot, Shot, Stage, Walk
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
    # A person's corrections, which a phone must bring along if it sends the photo again.
    claim: Claim | None = None  # Of the plot where it lies now.
    chosen: dict[str, Any] | None = None  # Its outlines.


@dataclass(frozen=True)
class _Match:
    """An unplaced shot whose plot and tag are those of just one plot of a walk."""

    shot: Shot
    place: int
    differences: list[str]  # Of its trial, stage and purpose.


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


def fates(home: Home, collection: int, keys: Collection[str]) -> dict[str, Fate]:
    with home.db.read() as session:
        own = {"collection_id": collection}
        held = {shot.key: shot for shot in session.scalars(select(Shot).filter_by(**own))}
        removed = set(session.scalars(select(RemovedShot.key).filter_by(**own)))
        ids = {held[key].walk_id for key in keys if key in held}
        rows = session.scalars(select(Walk).filter_by(**own))
        walked = {row.id: walks.load(home, session, row) for row in rows if row.id in ids}
        taught = _taught(session, collection)

    def fate(key: str) -> Fate:
        shot = held.get(key)
        if not shot or not home.photos.path(shot.checksum).exists():
            return Fate("removed" if key in removed else "missing")
        if shot.walk_id is None:
            return Fate("unplaced", chosen=shot.outlines)
        claim = _claim_of(walked[shot.walk_id], walks.place_of(shot))
        return Fate(
            "approved" if key in taught else "placed",
            walk=claim.walk,
            place=shot.plot,
            advice=walks.advice(shot),
            claim=claim,
            chosen=shot.outlines,
        )

    return {key: fate(key) for key in keys}


def remove(home: Home, collection: int, key: str) -> None:
    """A shot that is still on its way is removed too. A saved result that has it stays as it is."""
    with home.db.write() as session:
        if shot := _find(session, collection, key):
            refuse_if_taught(session, shot)
            walks.delete_shots(session, collection, [shot])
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


def move_agreeing(home: Home, collection: int, walk: int, agreed: Collection[str] = ()) -> int:
    """Each unplaced shot whose plot and tag are those of just one plot here. Returns how many.

    One of another trial, stage or purpose stays, unless its key is among the `agreed`.
    """
    moved = 0
    with home.db.write() as session:
        for match in _matches(home, session, collection, walk):
            if not match.differences or match.shot.key in agreed:
                match.shot.walk_id, match.shot.plot = walk, match.place
                moved += 1
    return moved


def taken_otherwise(home: Home, collection: int, walk: int) -> dict[str, str]:
    """The shots that `move_agreeing` leaves for a person to agree to: by key, how each differs."""
    with home.db.read() as session:
        matches = _matches(home, session, collection, walk)
        return {one.shot.key: "; ".join(one.differences) for one in matches if one.differences}


def refuse_if_taught(session: Session, shot: Shot) -> None:
    if shot.key in _taught(session, shot.collection_id):
        raise UnicError(
            "This shot has been approved, so it stays. Correct or remove its photo on the laptop, "
            "under Collection."
        )


def _claim_of(walked: Walked, place: int) -> Claim:
    plot = walked.sheet.plots[place]
    return Claim(
        walk=walked.walk.uid,
        sheet=walked.sheet.uid,
        purpose=cast(Purpose, walked.walk.purpose),
        stage=walked.stage or "",
        place=place,
        plot=plot.name,
        trial=plot.trial,
        cultivar=plot.cultivar,
        tag=plot.tag,
    )


def _matches(home: Home, session: Session, collection: int, walk: int) -> Iterator[_Match]:
    walked = walks.load(home, session, owned(session, Walk, collection, walk))
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)

    def plot_key(plot: str, trial: str, tag: str) -> tuple[str, str, int | None]:
        trial = trial if walked.sheet.has_several_trials else ""
        return name_key(plot), name_key(trial), cultivars.find(tag)

    places = defaultdict(list)
    for place, plot in enumerate(walked.sheet.plots):
        places[plot_key(plot.name, plot.trial, plot.tag)].append(place)
    for shot in _unplaced(session, collection):
        claim = Claim(**(shot.claim or {}))
        if len(fitting := places[plot_key(claim.plot, claim.trial, claim.tag)]) == 1:
            here = _claim_of(walked, fitting[0])
            yield _Match(shot, here.place, _differences(claim, here, stages))


def _differences(claim: Claim, here: Claim, stages: Names[Stage]) -> list[str]:
    found = []
    if name_key(claim.trial) != name_key(here.trial):
        found.append(f"in “{claim.trial}”, not in “{here.trial}”")
    stage = stages.get(stages.find(claim.stage)) or claim.stage  # It may have been renamed.
    if name_key(stage) != name_key(here.stage):
        found.append(f"at {stage or 'no stage'}, not at {here.stage or 'no stage'}")
    if claim.purpose != here.purpose:
        found.append(f"to {claim.purpose}, not to {here.purpose}")
    return found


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
