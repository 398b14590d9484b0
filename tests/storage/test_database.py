import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError

from storage import database
from storage.database import Database
from storage.errors import StorageError
from storage.schema import Base, Collection, Task

LATER = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{present}"

def upgrade():
    with op.batch_alter_table("collections", recreate="always") as table:
        table.add_column(sa.Column("crop", sa.String()))
    {then}
"""


@pytest.fixture
def db(tmp_path):
    db = Database(tmp_path / "unic.db")
    with db.write() as session:
        session.add(Collection(id=1, name="Soy", key="soy", recipe={}))
        session.flush()
        session.add(Task(collection_id=1, name="2025"))
    return db


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Becomes a release with one more migration, which rewrites a table that others refer to."""

    def install(then=""):
        scripts = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
        script = LATER.format(present=database.REVISION, then=then)
        (scripts / "versions" / "9000_later.py").write_text(script)
        monkeypatch.setattr(database, "MIGRATIONS", scripts)
        monkeypatch.setattr(database, "REVISION", "9000")

    return install


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def test_the_migrations_give_the_schema(db):
    assert ScriptDirectory(str(database.MIGRATIONS)).get_current_head() == database.REVISION
    with db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_migration_backs_up_first_and_loses_no_row(db, next_release):
    before, old = dump(db.path), database.REVISION
    next_release()
    migrated = Database(db.path)
    assert dump(db.path.with_name(f"unic-format-{old}.db")) == before
    assert (database.revision_of(db.path), migrated.problems()) == ("9000", [])
    with migrated.read() as session:
        assert session.scalars(select(Task.name)).all() == ["2025"]


def test_a_migration_that_fails_changes_nothing(db, next_release):
    before = dump(db.path)
    next_release(then="1 / 0")
    with pytest.raises(ZeroDivisionError):
        Database(db.path)
    assert dump(db.path) == before


def test_a_newer_database_is_refused_untouched(db, tmp_path):
    with closing(sqlite3.connect(db.path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9000'")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(StorageError, match="newer Unic"):
        Database(db.path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_write_is_all_or_nothing_and_keeps_its_foreign_keys(db):
    with pytest.raises(IntegrityError), db.write() as session:
        session.add(Task(collection_id=1, name="sound"))
        session.flush()
        session.add(Task(collection_id=2, name="orphan"))
    with db.read() as session:
        assert session.scalars(select(Task.name)).all() == ["2025"]


def test_writers_take_turns_and_a_reader_keeps_its_view(db):
    def count(_):
        with db.write() as session:
            session.get_one(Task, 1).before_total += 1

    total = select(func.sum(Task.before_total))
    with db.read() as early, ThreadPoolExecutor(4) as pool:
        assert early.scalar(total) == 0
        list(pool.map(count, range(40)))
        assert early.scalar(total) == 0
    with db.read() as late:
        assert late.scalar(total) == 40


def test_several_may_open_a_new_database_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(Database, [tmp_path / "100% new.db"] * 4))
    assert [db.problems() for db in opened] == [[]] * 4
