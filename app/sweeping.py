"""Deleting the files that no record needs any more."""

from contextlib import suppress

from filelock import Timeout
from sqlalchemy import select

from app.home import Home
from storage.schema import Identification, Photo, Version


def sweep_versions(home: Home) -> None:
    """For the worker alone, between jobs, when it has no version of its own unrecorded."""
    with suppress(Timeout), home.files_lock().acquire(blocking=False), home.db.read() as session:
        kept = set(session.scalars(select(Version.folder)))
        for folder in home.versions.root.glob("*"):
            if folder.name not in kept:
                home.versions.delete(folder.name)


def sweep_photos(home: Home) -> None:
    """Identifying stores its photos under the database's lock, and importing under the other."""
    with home.files_lock(), home.db.write() as session:
        checksums = session.scalars(select(Photo.checksum).union(select(Identification.checksum)))
        kept = {checksum[:20] for checksum in checksums}  # The feature cache knows no more.
        for file in (
            *home.photos.folder.glob("*/*"),
            *home.thumbnails.folder.glob("*/*.jpg"),
            *home.features.glob("*/*/*.npy"),
        ):
            if file.name[:20] not in kept:
                file.unlink(missing_ok=True)
