"""Deleting files: only those that the records list as leftovers, and that no record names."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import Timeout
from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from app.home import Home
from storage.schema import Identification, Leftover, Photo, Shot, Version
from unic.files.staging import abandoned
from unic.task import digest_of

Kind = Literal["photo", "version"]
RECORDED = select(Photo.checksum).union(
    select(Photo.scan).where(Photo.scan.is_not(None)),
    select(Identification.checksum),
    select(Shot.checksum),
)


def let_go(session: Session, kind: Kind, names: Iterable[str | None]) -> None:
    """Allow these files to be swept, once no record names them."""
    if rows := [{"kind": kind, "name": name} for name in set(names) if name]:
        session.execute(insert(Leftover).on_conflict_do_nothing(), rows)


def delete_photos(session: Session, *which: ColumnElement[bool]) -> None:
    """Delete their records, and let go of their files and of the scans that they were cut from."""
    gone = session.execute(delete(Photo).where(*which).returning(Photo.checksum, Photo.scan))
    let_go(session, "photo", [checksum for row in gone for checksum in row])


def claim(session: Session, kind: Kind, names: Iterable[str]) -> None:
    """The opposite, for files that this transaction records."""
    for name in listed(session, kind).intersection(names):
        session.execute(delete(Leftover).filter_by(kind=kind, name=name))


def listed(session: Session, kind: Kind) -> set[str]:
    return set(session.scalars(select(Leftover.name).filter_by(kind=kind)))


def expect_photos(home: Home, checksums: Iterable[str]) -> None:
    """Call before storing photos, so that they are swept if they never get their records."""
    if new := [checksum for checksum in checksums if not home.photos.path(checksum).exists()]:
        with home.db.write() as session:
            let_go(session, "photo", new)


def expect_version(home: Home) -> str:
    """The folder for a new version, which is swept if it never gets its record."""
    folder = home.versions.new_folder()
    with home.db.write() as session:
        let_go(session, "version", [folder])
    return folder


@contextmanager
def new_versions(home: Home, count: int) -> Iterator[tuple[Session, list[str]]]:
    """For the holder of the files' lock: a transaction, and folders for the versions it records."""
    folders = [expect_version(home) for _ in range(count)]
    with home.db.write() as session:
        yield session, folders


def sweep_versions(home: Home) -> None:
    """For the holder of the worker's lock, between jobs, when no training has one unrecorded."""
    with suppress(Timeout), home.files_lock().acquire(blocking=False), home.db.write() as session:
        for folder in listed(session, "version") - set(session.scalars(select(Version.folder))):
            home.versions.delete(folder)
        session.execute(delete(Leftover).filter_by(kind="version"))
    for staging in litter(home, caches=False):
        shutil.rmtree(staging, ignore_errors=True)


def sweep_photos(home: Home) -> None:
    """For the holder of the files' lock. Identifying stores its photos under the database's."""
    with home.db.write() as session:
        recorded = set(session.scalars(RECORDED))
        for file in [
            *map(home.photos.path, listed(session, "photo") - recorded),
            *home.photos.drafts(),
        ]:
            file.unlink(missing_ok=True)
        session.execute(delete(Leftover).filter_by(kind="photo"))
        kept = recorded | home.photos.checksums()
        home.thumbnails.keep_only(kept)
        home.features.keep_only({digest_of(checksum) for checksum in kept})


def litter(home: Home, caches: bool = True) -> list[Path]:
    """The staging folders of writes that were killed."""
    parents = [home.root, home.versions.root, *home.training.glob("*/*")]
    if caches:
        parents += [*home.features.folders(), *home.thumbnails.folders()]
    return [folder for parent in parents for folder in abandoned(parent)]
