"""What the records name and the home lacks, and what it holds that they do not name."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.display import words
from app.home import Home
from app.records.leftovers import RECORDED, listed
from app.records.queries import active_version
from storage.errors import Damaged
from storage.schema import Collection, Photo, Shot, Version
from unic.progress import Progress, Step

RESTORE_OR_SET_ASIDE = (
    "Nothing was deleted. Put the right unic.db back, or bring back a backup with `unic restore "
    "FILE`. To go on without them, run `unic doctor --mend`, which moves them aside."
)


@dataclass(frozen=True)
class Strays:
    """Originals and versions that the records know nothing of."""

    photos: list[Path]
    versions: list[Path]

    def __bool__(self) -> bool:
        return bool(self.photos or self.versions)

    def __str__(self) -> str:
        photos, versions = len(self.photos), len(self.versions)
        return f"{words.count(photos, 'photo')} and {words.count(versions, 'version')}"


def strays(home: Home) -> Strays:
    # The files first: whatever is written after this look was listed before it was written.
    photos, versions = home.photos.checksums(), home.versions.folders()
    with home.db.read() as session:
        photos -= {*session.scalars(RECORDED), *listed(session, "photo")}
        versions -= {*session.scalars(select(Version.folder)), *listed(session, "version")}
    return Strays(
        [path for path in map(home.photos.path, sorted(photos)) if path.exists()],
        [path for path in map(home.versions.path, sorted(versions)) if path.exists()],
    )


def require_records(home: Home) -> None:
    """A home with files and no collection has lost its database, and is not an empty one."""
    with home.db.read() as session:
        if session.scalar(select(Collection.id).limit(1)):
            return
    if found := strays(home):
        raise Damaged(
            f"The records are missing or damaged: {home.db.path} has no collection, yet the "
            f"home folder holds {found}. {RESTORE_OR_SET_ASIDE}"
        )


def needed_photos(session: Session) -> list[tuple[str, str]]:
    """The checksum and name of each photo outside the trash, and of each shot not yet approved."""
    photos = session.execute(select(Photo.checksum, Photo.name).filter_by(removal_id=None))
    shots = session.execute(select(Shot.checksum, Shot.claim).filter_by(reviewed=False))
    return [
        *((checksum, name) for checksum, name in photos),
        *((checksum, _shot_name(claim)) for checksum, claim in shots),
    ]


def _shot_name(claim: dict[str, Any] | None) -> str:
    if claim and claim["plot"]:
        return f"a phone's shot of plot {claim['plot']}, {claim['trial']}"
    return "a phone's shot"


def lost_photos(home: Home, session: Session, progress: Progress) -> list[str]:
    """The names of the needed photos whose files are missing or damaged."""
    photos = needed_photos(session)
    lost = []
    for done, (checksum, name) in enumerate(photos):
        progress(Step("Checking photos", done, len(photos)))
        if not home.photos.holds(checksum):
            lost.append(name)
    return lost


def broken_versions(home: Home, session: Session, progress: Progress) -> dict[Version, str]:
    """Each version that is missing or damaged, with what people call it."""
    query = select(Version, Collection.name).join(Collection).where(Version.folder.is_not(None))
    kept, broken = session.execute(query).all(), {}
    for done, (version, collection) in enumerate(kept):
        progress(Step("Checking versions", done, len(kept)))
        if not home.versions.is_whole(str(version.folder)):
            broken[version] = f"{version.name} of “{collection}”"
    return broken


def is_relied_on(session: Session, version: Version) -> bool:
    active = active_version(session, version.collection_id)
    return bool(active and version.id in (active.id, active.base_id))


def remedy(home: Home, version: Version) -> str:
    """What mends a damaged version. A rebuild does not, if it would start from a damaged one."""
    with home.db.read() as session:
        base = session.get(Version, version.base_id or 0)
        if not is_relied_on(session, version):
            return "Restore a backup, or move it aside with `unic doctor --mend`."
    if base and not home.versions.is_whole(str(base.folder)):
        return (
            f"{base.name} came from elsewhere, and cannot be made again from the photos here. "
            "Import that model again, or restore a backup."
        )
    return "Make another version active, run `unic train --rebuild`, or restore a backup."
