"""The move of a released home on Windows, whose folders are laid out here."""

import errno
import multiprocessing
import os
import shutil
import signal
import warnings
from pathlib import Path

import pytest
from filelock import FileLock

from app.home import Home, location, old_homes
from app.workflows import collections
from app.workflows.keeping import doctor
from tests.app.station import files_in
from tests.manual import ROOT
from unic import UnicError

PLAIN = "AppData/Local/unic"
STORE = "AppData/Local/Packages/PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0/LocalCache/Local/unic"  # noqa: E501
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(autouse=True)
def windows(user, monkeypatch):
    monkeypatch.setattr(location, "WINDOWS", True)
    monkeypatch.setattr(old_homes, "user_data_path", lambda *_, **__: user / PLAIN)


@pytest.fixture
def another_disk(monkeypatch):
    """No folder can be renamed out of the application data."""
    replace = Path.replace

    def on_one_disk(source, target):
        if ("AppData" in source.parts) != ("AppData" in target.parts):
            raise OSError(errno.EXDEV, "Not the same device")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", on_one_disk)


def lay_out(home, photos):
    """Its files. The log holds what was written last."""
    (home / "photos/ab").mkdir(parents=True)
    for name in ("unic.db", "unic.db-wal", *(f"photos/ab/{n}" for n in range(photos))):
        (home / name).write_text(f"{name} of {home}")
    return files_in(home)


def test_a_new_home_is_in_the_profile(user):
    assert Home().root == user / ".unic"
    assert not (user / "AppData").exists()


@pytest.mark.parametrize("place", [PLAIN, STORE])
def test_a_released_home_moves_and_opens(user, place):
    shutil.unpack_archive(ROOT / "tests/frozen/home-2.zip", user / place)
    photos = files_in(user / place / "photos")
    with pytest.warns(UserWarning, match="has moved"):
        home = Home()
    assert "field" in [one.name for one in collections.every(home)]
    assert files_in(user / ".unic/photos") == photos and not (user / place).exists()


def test_a_named_home_leaves_the_old_one_alone(user, monkeypatch):
    files = lay_out(user / PLAIN, 1)
    monkeypatch.setenv("UNIC_HOME", str(user / "own"))
    assert (location.chosen_root(), files_in(user / PLAIN)) == (user / "own", files)


def test_of_two_homes_the_fuller_is_opened_and_the_other_kept(user):
    fuller, later = lay_out(user / PLAIN, 3), lay_out(user / STORE, 1)
    with pytest.warns(UserWarning, match=r"another home.*\.unic-2"):
        location.chosen_root()
    assert (files_in(user / ".unic"), files_in(user / ".unic-2")) == (fuller, later)


def test_a_present_home_is_not_replaced_and_the_doctor_names_the_other(user):
    Home()
    old = lay_out(user / STORE, 3)
    findings = [check.finding for check in doctor.examine(Home())]
    assert files_in(user / ".unic-2") == old
    assert any(str(user / ".unic-2") in finding for finding in findings)


def test_one_home_under_both_names_moves_once(user):
    files = lay_out(user / STORE, 2)
    (user / PLAIN).symlink_to(user / STORE)
    assert files_in(location.chosen_root()) == files and not (user / ".unic-2").exists()


@pytest.mark.parametrize("lock", ["app.lock", "worker.lock", "files.lock", "writing.lock"])
def test_nothing_moves_while_another_unic_runs(user, lock):
    first, second = lay_out(user / PLAIN, 2), lay_out(user / STORE, 1)
    with FileLock(user / STORE / lock), pytest.raises(UnicError, match="another Unic is using"):
        Home()
    assert (files_in(user / PLAIN), files_in(user / STORE)) == (first, second)
    assert files_in(location.chosen_root()) == first


def test_a_home_does_not_move_into_a_synced_profile(user):
    files = lay_out(user / PLAIN, 1)
    (user / ".stfolder").mkdir()
    with pytest.raises(UnicError, match="Syncthing") as refusal:
        Home()
    assert f"whole folder {user / PLAIN}" in str(refusal.value) and files_in(user / PLAIN) == files


def test_a_bad_copy_leaves_the_old_home_and_makes_no_new_one(user, another_disk, monkeypatch):
    files = lay_out(user / STORE, 2)
    monkeypatch.setattr(shutil, "copyfile", lambda _, target: Path(target).write_text("half"))
    with pytest.raises(UnicError, match="Nothing is lost"):
        Home()
    assert files_in(user / STORE) == files and not (user / ".unic").exists()


def test_a_full_disk_is_named_once_and_the_move_goes_on_later(user, another_disk, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    files = lay_out(user / STORE, 5)
    with monkeypatch.context() as full, pytest.raises(UnicError) as refusal:
        full.setattr(shutil, "copyfile", fail)
        Home()
    assert str(refusal.value).count("No space left") == 1
    assert files_in(location.chosen_root()) == files


def test_an_original_that_is_held_open_is_copied_only_once(user, another_disk, monkeypatch):
    files, rename = lay_out(user / STORE, 2), old_homes.rename

    def held_open(source, target):
        if source.parent == target.parent:
            raise PermissionError(errno.EACCES, "Access is denied")
        rename(source, target)

    with monkeypatch.context() as held:
        held.setattr(old_homes, "rename", held_open)
        for _ in range(2):
            with pytest.raises(UnicError, match="Access is denied"):
                Home()
    root = location.chosen_root()
    [original] = (user / STORE).parent.iterdir()
    assert (files_in(root), files_in(original), old_homes.beside(root)) == (files, files, [])


def test_an_original_that_has_changed_since_its_copy_is_moved_too(user):
    before = lay_out(user / PLAIN, 2)
    shutil.copytree(user / PLAIN, user / ".unic")
    (user / PLAIN / "photos/ab/1").write_text("changed since")
    after = files_in(user / PLAIN)
    assert (files_in(location.chosen_root()), files_in(user / ".unic-2")) == (before, after)


def move_until(steps):
    """Is killed before that many files are copied or folders renamed."""

    def counted(function):
        def step(*arguments):
            nonlocal steps
            if not (steps := steps - 1):
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments)

        return step

    warnings.simplefilter("ignore")
    shutil.copyfile, Path.replace = counted(shutil.copyfile), counted(Path.replace)
    location.chosen_root()


@pytest.mark.skipif(os.name == "nt", reason="needs fork")
@pytest.mark.parametrize("steps", range(1, 13))
def test_a_kill_at_any_step_loses_nothing(user, another_disk, steps):
    first, second = lay_out(user / STORE, 2), lay_out(user / PLAIN, 0)
    mover = multiprocessing.get_context("fork").Process(target=move_until, args=[steps])
    mover.start()
    mover.join()
    assert mover.exitcode == -signal.SIGKILL

    root = location.chosen_root()
    assert list(map(files_in, [root, *old_homes.beside(root)])) == [first, second]
    assert not old_homes.find() and not list(user.glob(".staging-*"))
