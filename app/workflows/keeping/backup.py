"""The whole home folder as one archive, which is checked before it replaces anything."""

import hashlib
import sqlite3
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from sqlalchemy import select

from app.display import words
from app.home import Home
from app.records import damage
from app.records.leftovers import RECORDED
from storage import database
from storage.database import Database
from storage.errors import Damaged
from storage.schema import Collection, Version
from unic.errors import UnicError
from unic.files.staging import flush, rename, scratch
from unic.names import some
from unic.progress import Progress, Step, quiet

DATABASE = "unic.db"


class Incomplete(UnicError):
    """All that could be saved is in `file`, which is not the one that was asked for."""

    def __init__(self, file: Path, lacks: list[str]) -> None:
        self.file, self.lacks = file, "; ".join(lacks)
        super().__init__(
            f"The backup is incomplete: it lacks {self.lacks}. It was written as {file.name}, so "
            "that it replaces no earlier one. `unic doctor` says how to mend this."
        )


def backup(home: Home, file: Path, progress: Progress = quiet) -> None:
    """Training and identifying go on meanwhile. Nothing that the copy refers to can be deleted."""
    home.check_export(file)
    with home.files_lock():
        write(home, file, progress)


def write(home: Home, file: Path, progress: Progress) -> None:
    """For the holder of the files' lock. Raises `Incomplete` once all that can be is saved."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with scratch(file.parent) as folder:
        draft = folder / "backup.zip"
        if snapshot := _snapshot(home, folder / DATABASE):
            _refuse_to_save_nothing(home, snapshot, file)
            _pack(home, draft, snapshot.path, _recorded_files(home, snapshot), progress)
            lacks = _lacks(home, snapshot, _read_back(draft, progress), progress)
        else:
            found = [*home.photos.folder.glob("*/*"), *home.versions.root.rglob("*")]
            _pack(home, draft, home.db.path, found, progress)
            lacks = ["a sound database, without which it cannot be restored"]
        if lacks:
            file = file.with_stem(f"{file.stem}-incomplete-{timestamp()}")
        flush(draft)
        rename(draft, file)
    if lacks:
        raise Incomplete(file, lacks)


def timestamp() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S-%f}"


def _snapshot(home: Home, path: Path) -> Database | None:
    """The database at one moment, or None if a restore would refuse it."""
    try:
        database.copy(home.db.path, path)
    except sqlite3.OperationalError:  # such as a full disk
        raise
    except sqlite3.DatabaseError:
        return None
    with suppress(Damaged):
        if database.revision_of(path) and not (snapshot := Database(path)).problems():
            return snapshot
    return None


def _refuse_to_save_nothing(home: Home, snapshot: Database, file: Path) -> None:
    damage.require_records(home)
    with snapshot.read() as session:
        if file.is_file() and not session.scalar(select(Collection.id).limit(1)):
            raise UnicError(f"There is no collection in {home.root}, so {file} is left as it is.")


def _recorded_files(home: Home, snapshot: Database) -> list[Path]:
    with snapshot.read() as session:
        files = list(map(home.photos.path, session.scalars(RECORDED)))
        for folder in filter(None, session.scalars(select(Version.folder))):
            files += home.versions.path(folder).rglob("*")
    return [*files, *home.features.files()]  # These spare the first rebuild hours.


def _pack(
    home: Home, draft: Path, records: Path, files: Iterable[Path], progress: Progress
) -> None:
    files = list(filter(Path.is_file, files))
    with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
        archive.write(records, DATABASE, zipfile.ZIP_DEFLATED)
        for done, path in enumerate(files):
            progress(Step("Writing the backup", done, len(files)))
            with suppress(FileNotFoundError, PermissionError):  # The check will miss it.
                archive.write(path, path.relative_to(home.root).as_posix())


def _read_back(draft: Path, progress: Progress) -> dict[str, str]:
    """Each member's SHA-256, as the disk gives it back."""
    checksums = {}
    try:
        with zipfile.ZipFile(draft) as archive:
            for done, name in enumerate(names := archive.namelist()):
                progress(Step("Checking the backup", done, len(names)))
                with archive.open(name) as member:
                    checksums[name] = hashlib.file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
    except zipfile.BadZipFile as error:
        raise UnicError(f"The backup does not read back as it was written: {error}.") from error
    return checksums


def _lacks(home: Home, snapshot: Database, held: dict[str, str], progress: Progress) -> list[str]:
    def name_of(path: Path) -> str:
        return path.relative_to(home.root).as_posix()

    with snapshot.read() as session:
        photos = damage.needed_photos(session)
        lost = [name for key, name in photos if held.get(name_of(home.photos.path(key))) != key]
        lacks = list(damage.broken_versions(home, session, progress).values())
    if lost:
        lacks.insert(0, f"{words.count(len(lost), 'photo')} ({some(lost, 10)})")
    return lacks
