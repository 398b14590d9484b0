"""Replacing everything with a backup, after backing up what was there."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout
from sqlalchemy import delete, select

from app.display import words
from app.home import Home
from app.records import damage, leftovers
from app.workflows.keeping import backup
from app.workflows.keeping.backup import DATABASE
from storage import database
from storage.database import Database
from storage.errors import Damaged
from storage.schema import Collection, Leftover, Version
from unic.errors import UnicError
from unic.files.archives import unpack
from unic.files.staging import flush, rename, scratch
from unic.progress import Progress, quiet

WORKER_SECONDS = 5  # For a job that was just cancelled to end.
_MEMBER = re.compile(
    r"unic\.db|photos/\w\w/\w{64}|(features|outlines)(/\w[\w.-]*)+"
    r"|versions/\w+/(references/)?\w[\w.-]*"
)


@dataclass(frozen=True)
class Restored:
    previous: Path | None  # The backup of what was here, if anything was.
    troubles: list[str]

    def __str__(self) -> str:
        before = [f"What was here before is in {self.previous}."] if self.previous else []
        return " ".join(["Restored.", *before, *self.troubles])


def restore(home: Home, file: Path, progress: Progress = quiet) -> Restored:
    with scratch(home.root) as folder:
        names = _unpack(file, folder, progress)
        records = Database(folder / DATABASE)
        if problems := records.problems():
            raise UnicError(f"The database in {file.name} is damaged: {problems[0]}")
        try:
            lock = home.worker_lock().acquire(timeout=WORKER_SECONDS)
        except Timeout:
            raise UnicError(
                "A job is running. Let it finish, or cancel it, then restore."
            ) from None
        with lock, home.files_lock():
            sound = not home.db.problems()
            _add_files(home, folder, names - {DATABASE}, sound)
            with home.db.watched() as written_to:
                previous = _keep_present(home, sound, progress)
                with home.db.still():
                    if written_to():  # Whatever was acknowledged meanwhile must be saved too.
                        outdated, previous = previous, _keep_present(home, sound, quiet)
                        if outdated:
                            outdated.unlink()
                    _replace_records(home, records, saved=sound)
    return Restored(previous, _troubles(home, progress))


def _keep_present(home: Home, sound: bool, progress: Progress) -> Path | None:
    """The backup of what is here, as far as it can be saved."""
    if sound:
        with home.db.read() as session:
            if not session.scalar(select(Collection.id).limit(1)):
                return None
    try:
        backup.write(home, file := home.root / f"before-restore-{backup.timestamp()}.zip", progress)
    except backup.Incomplete as incomplete:
        return incomplete.file
    return file


def _add_files(home: Home, folder: Path, names: set[str], sound: bool) -> None:
    """A file that is here and whole stays: the backup's can be no better, and may be damaged."""
    parts = {name: name.split("/") for name in names}
    photos = {path[-1] for path in parts.values() if path[0] == "photos"}
    versions = {path[1] for path in parts.values() if path[0] == "versions"}
    kept = {*filter(home.photos.holds, photos), *filter(home.versions.is_whole, versions)}
    if sound:  # So that a kill leaves no file that the records cannot account for.
        with home.db.write() as session:
            leftovers.let_go(session, "photo", photos - home.photos.checksums())
            leftovers.let_go(session, "version", versions - home.versions.folders())
    for name in names:
        if not kept.intersection(parts[name]):
            (home.root / name).parent.mkdir(parents=True, exist_ok=True)
            flush(folder / name)
            rename(folder / name, home.root / name)


def _replace_records(home: Home, records: Database, saved: bool) -> None:
    """What only the replaced records named may be swept, if it has been `saved`."""
    with records.write() as session:
        session.execute(delete(Leftover))  # They speak of another home, or another time.
        if saved:
            with home.db.read() as present:
                photos = {*present.scalars(leftovers.RECORDED), *leftovers.listed(present, "photo")}
                folders = {
                    *present.scalars(select(Version.folder)),
                    *leftovers.listed(present, "version"),
                }
            leftovers.let_go(session, "photo", photos - set(session.scalars(leftovers.RECORDED)))
            leftovers.let_go(
                session, "version", folders - set(session.scalars(select(Version.folder)))
            )
    database.copy(records.path, home.db.path)


def _troubles(home: Home, progress: Progress) -> list[str]:
    with home.db.read() as session:
        lacks = list(damage.broken_versions(home, session, progress).values())
        if lost := damage.lost_photos(home, session, progress):
            lacks.insert(0, words.count(len(lost), "photo"))
    troubles = [f"The backup lacks {words.listing(lacks)}."] if lacks else []
    if strays := damage.strays(home):
        troubles.append(f"The home folder also holds {strays} that it does not name, which stay.")
    return troubles and [*troubles, "`unic doctor` says what to do."]


def _unpack(file: Path, folder: Path, progress: Progress) -> set[str]:
    names = unpack(file, folder, _MEMBER, "backup", progress)
    if DATABASE not in names:
        raise UnicError(f"{file.name} is not a Unic backup: it holds no database.")
    with suppress(Damaged):
        if database.revision_of(folder / DATABASE):
            return names
    raise UnicError(f"{file.name} is damaged, or is not a Unic backup: its database is not Unic's.")
