"""Opening the database, bringing it up to date, and transactions on it."""

import sqlite3
import stat
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, create_engine, event
from sqlalchemy.orm import Session
from sqlalchemy.pool import NullPool

from storage.errors import Damaged, StorageError

REVISION = "0003"
MIGRATIONS = Path(__file__).with_name("migrations")
WAIT_SECONDS = 120


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
            poolclass=NullPool,
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        self.upgrade()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view, which never waits for a writer."""
        with Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction. It takes the write lock first, so it waits its turn and never fails."""
        engine = self.engine.execution_options(begin="BEGIN IMMEDIATE")
        with self.still(), Session(engine, expire_on_commit=False) as session, session.begin():
            session.connection()
            yield session

    @contextmanager
    def still(self) -> Iterator[None]:
        """Nobody else writes. SQLite's own lock cannot be held while the file is replaced."""
        lock = FileLock(self.path.with_name("writing.lock"))
        try:
            lock.acquire(WAIT_SECONDS, poll_interval=0.005)
        except Timeout:
            raise StorageError(
                "The records are busy, so nothing was changed. Try again when the import or "
                "restore that is under way has ended."
            ) from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def watched(self) -> Iterator[Callable[[], bool]]:
        """Gives a test of whether anything has been written since the block began."""
        with closing(sqlite3.connect(self.path, timeout=WAIT_SECONDS)) as connection:
            first = connection.execute("PRAGMA data_version").fetchall()
            yield lambda: connection.execute("PRAGMA data_version").fetchall() != first

    def is_writable(self) -> bool:
        if not self.path.stat().st_mode & stat.S_IWUSR:
            return False
        with closing(sqlite3.connect(self.path, timeout=WAIT_SECONDS)) as connection:
            try:
                connection.execute("UPDATE alembic_version SET version_num = version_num")
            except sqlite3.OperationalError:
                return False
        return True  # Closing takes the update back.

    def problems(self) -> list[str]:
        """What SQLite's own checks find wrong."""
        try:
            with closing(sqlite3.connect(self.path, timeout=WAIT_SECONDS)) as connection:
                found = [line for (line,) in connection.execute("PRAGMA integrity_check")]
                orphans = {row[0] for row in connection.execute("PRAGMA foreign_key_check")}
        except sqlite3.DatabaseError as error:
            return [str(error)]
        dangling = [f"a row of {table} refers to one that is gone" for table in sorted(orphans)]
        return [line for line in found if line != "ok"] + dangling

    def upgrade(self) -> None:
        """Migrate an older database, after backing it up. A newer one is refused untouched."""
        if revision_of(self.path) == REVISION:
            return
        from alembic import command
        from alembic.config import Config

        with FileLock(self.path.with_suffix(".lock")):
            if old := revision_of(self.path):
                if old == REVISION:
                    return
                copy(self.path, self.path.with_name(f"{self.path.stem}-format-{old}.db"))
            with closing(sqlite3.connect(self.path, timeout=WAIT_SECONDS)) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            config = Config()
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            with self.engine.connect() as migrating:
                # Altering a table drops its old copy, which would cascade to all that refers to it.
                migrating.connection.cursor().execute("PRAGMA foreign_keys = OFF")
                with migrating.execution_options(begin="BEGIN IMMEDIATE").begin():
                    config.attributes["connection"] = migrating
                    command.upgrade(config, "head")


def revision_of(path: Path) -> str | None:
    """A database's format, or None if it is new. Raises if this release cannot open it."""
    try:
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as connection:
            tables = connection.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"
            )
            if not tables.fetchall():
                return None
            (revision,) = connection.execute(
                "SELECT max(version_num) FROM alembic_version"
            ).fetchone()
            if revision is None:
                raise sqlite3.DatabaseError("it does not state its format")
    except sqlite3.OperationalError as error:  # The file may well be sound.
        raise StorageError(
            f"The database {path} cannot be opened: {error}. Check whether the disk is full, and "
            "that you may write to its folder."
        ) from error
    except sqlite3.DatabaseError as error:
        raise Damaged(
            f"The database {path} is damaged: {error}. Move it away and "
            "bring back a backup with `unic restore`."
        ) from error
    if revision > REVISION:
        raise StorageError("This data was written by a newer Unic. Update Unic to open it.")
    return revision


def copy(source: Path, target: Path) -> None:
    """A consistent copy, even while other processes use either database."""
    with (
        closing(sqlite3.connect(source, timeout=WAIT_SECONDS)) as original,
        closing(sqlite3.connect(target, timeout=WAIT_SECONDS)) as duplicate,
    ):
        original.backup(duplicate)


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")


def _begin(connection: Any) -> None:
    connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))
