import os
import stat
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from unic.files import staging
from unic.files.staging import abandoned, scratch, staged

KILLED = """
import os, sys
from pathlib import Path
from unic.files.staging import staged
with staged(Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os._exit(9)
"""


@pytest.fixture
def target(tmp_path):
    (tmp_path / "target").write_text("old")
    return tmp_path / "target"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(staging, "RENAME_PAUSES", (0, 0, 0))


def test_the_draft_is_flushed_and_then_renamed_not_copied(target, monkeypatch):
    flushed = []

    def fsync(descriptor):
        flushed.append((os.fstat(descriptor).st_ino, target.read_text()))

    monkeypatch.setattr(os, "fsync", fsync)
    with staged(target) as draft:
        draft.write_text("new")
    assert flushed == [(target.stat().st_ino, "old")]
    assert (target.read_text(), list(target.parent.iterdir())) == ("new", [target])


def test_a_failed_write_leaves_the_old_and_no_litter(target):
    with pytest.raises(OSError, match="full"), staged(target) as draft:
        draft.write_text("ha")
        raise OSError("The disk is full")
    assert (target.read_text(), list(target.parent.iterdir())) == ("old", [target])


@pytest.mark.parametrize(("refusals", "content"), [(3, "new"), (4, "old")])
def test_a_rename_that_a_virus_scanner_refuses_is_tried_again(
    target, monkeypatch, refusals, content
):
    replace, left = Path.replace, iter(range(refusals))

    def scanned(*paths):
        if next(left, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(*paths)

    monkeypatch.setattr(Path, "replace", scanned)
    with (
        pytest.raises(PermissionError) if content == "old" else nullcontext(),
        staged(target) as draft,
    ):
        draft.write_text("new")
    assert target.read_text() == content


def test_a_folder_replaces_only_an_empty_one(tmp_path):
    def write(name):
        with staged(tmp_path / "target") as draft:
            draft.mkdir()
            (draft / name).touch()

    (tmp_path / "target").mkdir()
    write("first")
    with pytest.raises(OSError):
        write("second")
    assert [path.name for path in (tmp_path / "target").iterdir()] == ["first"]


def test_the_next_write_clears_a_killed_ones_litter_and_nothing_else(target, tmp_path):
    (tmp_path / ".staging-mine").mkdir()
    subprocess.run([sys.executable, "-c", KILLED, target], cwd=Path(__file__).parents[3])
    [litter] = abandoned(tmp_path)
    with scratch(tmp_path) as busy:
        with staged(target) as draft:
            draft.write_text("new")
        assert (busy.exists(), litter.exists()) == (True, False)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".staging-mine", "target"]


@pytest.mark.skipif(sys.platform == "win32", reason="It has other permissions")
def test_a_draft_has_the_permissions_of_its_place_and_a_temporary_folder_is_private(tmp_path):
    """On Windows, Python turns the mode 0o700 into an owner-only ACL, which files inherit."""
    (plain := tmp_path / "plain").mkdir()
    with staged(tmp_path / "target") as draft, scratch() as private:
        draft.touch()
        assert {folder.stat().st_mode for folder in draft.parents[:2]} == {plain.stat().st_mode}
        assert stat.S_IMODE(private.parent.stat().st_mode) == 0o700
