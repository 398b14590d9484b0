"""Deleting the files that no record needs any more."""

from contextlib import suppress

from filelock import Timeout
from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from app.home import Home
from storage.schema import Identification, Photo, Version

RECORDED = select(Photo.checksum).union(select(Identification.checksum))


def sweep_versions(home: Home) -> None:
    """For the worker alone, between jobs, when it has no version of its own unrecorded."""
    with suppress(Timeout), home.files_lock().acquire(blocking=False), home.db.read() as session:
        kept = set(session.scalars(select(Version.folder)))
        for folder in home.versions.root.glob("*"):
            if folder.name not in kept:
                home.versions.delete(folder.name)


def sweep_unrecorded(home: Home, checksums: set[str]) -> None:
    """For the holder of the files' lock: take back what an import that failed has stored."""
    with suppress(OSError, OperationalError), home.db.write() as session:
        for checksum in checksums - set(session.scalars(RECORDED)):
            home.photos.path(checksum).unlink(missing_ok=True)
            home.thumbnails.path(checksum).unlink(missing_ok=True)


def sweep_photos(home: Home) -> None:
    """Identifying stores its photos under the database's lock, and importing under the other."""
    with home.files_lock(), home.db.write() as session:
        kept = {checksum[:20] for checksum in session.scalars(RECORDED)}  # As the cache knows them.
        for file in (
            *home.photos.folder.glob("*/*"),
            *home.thumbnails.folder.glob("*/*.jpg"),
            *home.features.glob("*/*/*.npy"),
        ):
            if file.name[:20] not in kept:
                file.unlink(missing_ok=True)
