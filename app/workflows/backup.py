"""The whole home folder as one archive, and back."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from filelock import Timeout
from sqlalchemy import select

from app.home import Home
from app.sweeping import RECORDED
from storage import database
from storage.database import Database
from storage.errors import Damaged
from storage.schema import Collection, Version
from unic.errors import UnicError
from unic.files import STAGING, staged
from unic.progress import Progress, Step, quiet

WORKER_SECONDS = 5  # For a job that was just cancelled to end.
_MEMBER = re.compile(
    r"unic\.db|photos/\w\w/\w{64}|features/\w[\w.-]*/\w\w/\w+\.npy"
    r"|versions/\w+/(references/)?\w[\w.-]*"
)


def backup(home: Home, file: Path, progress: Progress = quiet) -> None:
    """Training and identifying go on meanwhile. Nothing that the copy refers to can be deleted."""
    with home.files_lock(), staged(file) as draft:
        database.copy(home.db.path, snapshot := draft.with_name("unic.db"))
        files = [path for path in _files(home, Database(snapshot)) if path.is_file()]
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.write(snapshot, "unic.db", zipfile.ZIP_DEFLATED)
            for done, path in enumerate(files):
                progress(Step("Writing the backup", done, len(files)))
                archive.write(path, path.relative_to(home.root).as_posix())


def restore(home: Home, file: Path, progress: Progress = quiet) -> Path | None:
    """Replace everything with a backup. Returns the backup made of what was here, if anything."""
    with tempfile.TemporaryDirectory(prefix=STAGING, dir=home.root) as temporary:
        folder = Path(temporary)
        names = _unpack(file, folder, progress)
        if problems := Database(folder / "unic.db").problems():
            raise UnicError(f"The database in {file.name} is damaged: {problems[0]}")
        try:
            lock = home.worker_lock().acquire(timeout=WORKER_SECONDS)
        except Timeout:
            raise UnicError(
                "A job is running. Let it finish, or cancel it, then restore."
            ) from None
        with lock:
            previous = _keep_present(home, progress)
            with home.files_lock():
                for name in names - {"unic.db"}:  # Files only add to what is here.
                    if name.startswith("photos/") and home.photos.holds(Path(name).name):
                        continue  # The backup's copy can be no better, and may be damaged.
                    (home.root / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).replace(home.root / name)
                database.copy(folder / "unic.db", home.db.path)
    return previous


def _files(home: Home, snapshot: Database) -> Iterator[Path]:
    with snapshot.read() as session:
        photos = list(session.scalars(RECORDED))
        folders = list(filter(None, session.scalars(select(Version.folder))))
    yield from map(home.photos.path, photos)
    for folder in folders:
        yield from home.versions.path(folder).rglob("*")
    yield from home.features.glob("*/*/*.npy")  # They spare the first rebuild hours.


def _unpack(file: Path, folder: Path, progress: Progress) -> set[str]:
    try:
        with zipfile.ZipFile(file) as archive:
            members = [info for info in archive.infolist() if _MEMBER.fullmatch(info.filename)]
            names = {info.filename for info in members}
            if "unic.db" not in names:
                raise UnicError(f"{file.name} is not a Unic backup: it holds no database.")
            if sum(info.file_size for info in members) > shutil.disk_usage(folder).free:
                raise UnicError(f"{file.name} is larger than the free disk space.")
            for done, member in enumerate(members):
                progress(Step("Unpacking the backup", done, len(members)))
                archive.extract(member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UnicError(f"{file.name} is damaged, or is not a Unic backup: {error}.") from error
    with suppress(Damaged):
        if database.revision_of(folder / "unic.db"):
            return names
    raise UnicError(f"{file.name} is damaged, or is not a Unic backup: its database is not Unic's.")


def _keep_present(home: Home, progress: Progress) -> Path | None:
    with home.db.read() as session:
        if not session.scalar(select(Collection.id).limit(1)):
            return None
    file = home.root / f"before-restore-{datetime.now():%Y%m%d-%H%M%S-%f}.zip"
    backup(home, file, progress)
    return file
