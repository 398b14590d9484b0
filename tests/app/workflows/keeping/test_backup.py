import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from app.home import Home
from app.workflows import collections
from app.workflows.correcting import curate, trash
from app.workflows.keeping import backup, doctor, restoration
from app.workflows.teaching import teach
from storage.errors import StorageError
from storage.schema import Cultivar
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
    assert restoration.restore(other.home, tmp_path / "backup.zip").previous is None
    for folder in ("photos", "versions", "features"):
        assert files_in(other.home.root / folder) == files_in(taught.home.root / folder)
    assert other.overview.cultivars == taught.overview.cultivars
    other.train()
    assert other.names(leaves(range(4), [20])) == [A, B, C, D]


def test_a_backup_is_of_one_moment_while_training_goes_on(taught, other, leaves, tmp_path):
    taught.add(leaves([3]))
    backup.backup(taught.home, tmp_path / "backup.zip", lambda step: step.done or taught.train())
    restoration.restore(other.home, tmp_path / "backup.zip")
    assert (taught.versions, other.versions, troubles(other.home)) == (["v2", "v1"], ["v1"], [])


def test_what_a_restore_replaces_is_backed_up_first(station, archive, leaves):
    station.teach(leaves([3], range(2)))
    previous = restoration.restore(station.home, archive).previous
    assert station.names(leaves([0], [20])) == [A]
    again = restoration.restore(station.home, previous).previous
    assert (station.counts, troubles(station.home)) == ({D: 2}, [])
    assert again != previous


def test_a_restore_mends_a_home_whose_database_is_damaged(taught, archive, leaves):
    taught.home.db.path.write_bytes(b"not a database" * 1000)
    with pytest.raises(StorageError, match="Move it away"):
        Home(taught.home.root)
    taught.home.db.path.rename(taught.home.root / "damaged.db")
    mended = Station(Home(taught.home.root), {})
    restoration.restore(mended.home, archive)
    assert mended.names(leaves([0], [20])) == [A]


def test_a_restore_keeps_a_whole_photo_that_is_damaged_in_the_backup(taught, tmp_path):
    path = taught.home.photos.path(taught.photos()[0].checksum)
    whole = path.read_bytes()
    path.write_bytes(whole[:100])
    with pytest.raises(backup.Incomplete) as raised:
        backup.backup(taught.home, tmp_path / "backup.zip")
    path.write_bytes(whole)
    restoration.restore(taught.home, raised.value.file)
    assert path.read_bytes() == whole


def test_a_restore_waits_for_no_running_job(taught, archive, monkeypatch):
    monkeypatch.setattr(restoration, "WORKER_SECONDS", 0)
    with taught.working(), pytest.raises(UnicError, match="A job is running"):
        teach.train(*taught.at, rebuild=True)
        restoration.restore(taught.home, archive)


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
            restoration.restore(station.home, tmp_path / "bad.zip")
    assert (files_in(station.home.root), collections.every(station.home)) == (before, [])


def without_photos(home):
    home.photos.folder.rename(home.root / "elsewhere")


def with_a_damaged_version(home):
    next(home.versions.root.glob("*/model.safetensors")).write_bytes(b"")


def with_a_dangling_record(home):
    with closing(sqlite3.connect(home.db.path)) as connection, connection:
        connection.execute("DELETE FROM tasks")


def with_a_damaged_page(home):
    with home.db.path.open("r+b") as stream:
        stream.seek(-8192, 2)
        stream.write(b"\xff" * 8192)


@pytest.mark.parametrize(
    ("harm", "lacks"),
    [
        (without_photos, "24 photos"),
        (with_a_damaged_version, "v1 of “My collection”"),
        (with_a_dangling_record, "a sound database"),
        (with_a_damaged_page, "a sound database"),
    ],
)
def test_an_incomplete_backup_replaces_nothing_and_a_restore_mends_the_home(
    taught, archive, tmp_path, harm, lacks
):
    good = Path(shutil.copy(archive, tmp_path / "all.zip"))
    harm(taught.home)
    with pytest.raises(backup.Incomplete, match=f"lacks {lacks}") as raised:
        backup.backup(taught.home, good)
    assert good.read_bytes() == archive.read_bytes()
    assert set(tmp_path.iterdir()) == {good, raised.value.file}
    assert restoration.restore(taught.home, good).previous.exists()
    assert troubles(taught.home) == []


def test_restoring_an_incomplete_backup_says_what_it_lacks(taught, other, tmp_path):
    without_photos(taught.home)
    with pytest.raises(backup.Incomplete) as raised:
        backup.backup(taught.home, tmp_path / "all.zip")
    assert "lacks 24 photos" in str(restoration.restore(other.home, raised.value.file))


def test_an_empty_home_is_not_saved_over_a_backup(home, archive, tmp_path):
    good = Path(shutil.copy(archive, tmp_path))
    with pytest.raises(UnicError, match="left as it is"):
        backup.backup(home, good)
    assert good.read_bytes() == archive.read_bytes()


def test_a_rename_during_a_restore_is_in_the_archive_of_what_was_there(taught, other, archive):
    def meanwhile(step):
        if (step.activity, step.done) == ("Writing the backup", 0):
            curate.rename(*taught.at, Cultivar, A, "Ak")

    previous = restoration.restore(taught.home, archive, meanwhile).previous
    restoration.restore(other.home, previous)
    assert (list(taught.counts), list(other.counts)) == ([A, B, C], ["Ak", B, C])
    assert list(taught.home.root.glob("before-restore-*")) == [previous]


def test_what_a_restore_has_saved_and_replaced_is_swept_in_time(taught, archive, leaves):
    taught.teach(leaves([3]))
    restoration.restore(taught.home, archive)
    trash.empty(*taught.at)
    taught.train(rebuild=True)
    assert (len(taught.home.photos.checksums()), len(taught.home.versions.folders())) == (24, 2)
