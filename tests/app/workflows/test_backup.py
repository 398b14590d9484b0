import sqlite3
import zipfile
from contextlib import closing

import pytest

from app.home import Home
from app.workflows import backup, collections, doctor, teach, trash
from storage.errors import StorageError
from tests.app.station import A, B, C, D, Station, files_in
from unic import UnicError


@pytest.fixture(scope="module")
def archive(taught_once, tmp_path_factory):
    backup.backup(taught_once.home, file := tmp_path_factory.mktemp("backup") / "backup.zip")
    return file


def troubles(home):
    checks = doctor.examine(home)
    return [one for one in checks if one.remedy and one.subject not in ("Disk", "Device")]


def test_a_backup_comes_back_whole_elsewhere(taught, other, leaves, tmp_path):
    taught.add(leaves([3]))
    trash.remove_photos(*taught.at, [taught.photos(D)[0].id])
    backup.backup(taught.home, tmp_path / "backup.zip")
    assert backup.restore(other.home, tmp_path / "backup.zip") is None
    for folder in ("photos", "versions", "features"):
        assert files_in(other.home.root / folder) == files_in(taught.home.root / folder)
    assert other.overview.cultivars == taught.overview.cultivars
    other.train()
    assert other.names(leaves(range(4), [20])) == [A, B, C, D]


def test_a_backup_is_of_one_moment_while_training_goes_on(taught, other, leaves, tmp_path):
    taught.add(leaves([3]))
    backup.backup(taught.home, tmp_path / "backup.zip", lambda step: step.done or taught.train())
    backup.restore(other.home, tmp_path / "backup.zip")
    assert (taught.versions, other.versions, troubles(other.home)) == (["v2", "v1"], ["v1"], [])


def test_what_a_restore_replaces_is_backed_up_first(station, archive, leaves):
    station.teach(leaves([3], range(2)))
    previous = backup.restore(station.home, archive)
    assert station.names(leaves([0], [20])) == [A]
    again = backup.restore(station.home, previous)
    assert (station.counts, troubles(station.home)) == ({D: 2}, [])
    assert again != previous


def test_a_restore_mends_a_home_whose_database_is_damaged(taught, archive, leaves):
    taught.home.db.path.write_bytes(b"not a database" * 1000)
    with pytest.raises(StorageError, match="Move it away"):
        Home(taught.home.root)
    taught.home.db.path.rename(taught.home.root / "damaged.db")
    mended = Station(Home(taught.home.root), {})
    backup.restore(mended.home, archive)
    assert mended.names(leaves([0], [20])) == [A]


def test_a_restore_keeps_a_whole_photo_that_is_damaged_in_the_backup(taught, tmp_path):
    path = taught.home.photos.path(taught.photos()[0].checksum)
    whole = path.read_bytes()
    path.write_bytes(whole[:100])
    backup.backup(taught.home, tmp_path / "backup.zip")
    path.write_bytes(whole)
    backup.restore(taught.home, tmp_path / "backup.zip")
    assert path.read_bytes() == whole


def test_a_restore_waits_for_no_running_job(taught, archive, monkeypatch):
    monkeypatch.setattr(backup, "WORKER_SECONDS", 0)
    with taught.working(), pytest.raises(UnicError, match="A job is running"):
        teach.train(*taught.at, rebuild=True)
        backup.restore(taught.home, archive)


def test_a_file_that_is_no_sound_backup_changes_nothing(station, archive, tmp_path):
    def holding(name, content):
        with zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
            bad.writestr(name, content)
        return (tmp_path / "bad.zip").read_bytes()

    zipfile.ZipFile(archive).extract("unic.db", tmp_path)
    with closing(sqlite3.connect(tmp_path / "unic.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    whole = archive.read_bytes()
    middle = len(whole) // 2
    cases = [
        (whole[:middle], "bad.zip is damaged"),
        (whole[:middle] + bytes(2000) + whole[middle + 2000 :], "bad.zip is damaged"),
        (holding("unic.json", "{}"), "holds no database"),
        (holding("unic.db", "text" * 100), "bad.zip is damaged"),
        (holding("unic.db", (tmp_path / "unic.db").read_bytes()), "newer Unic"),
    ]
    before = files_in(station.home.root)
    for content, message in cases:
        (tmp_path / "bad.zip").write_bytes(content)
        with pytest.raises((UnicError, StorageError), match=message):
            backup.restore(station.home, tmp_path / "bad.zip")
    assert (files_in(station.home.root), collections.every(station.home)) == (before, [])
