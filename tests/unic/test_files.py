import os
from pathlib import Path

import pytest

from unic.files import staged


@pytest.fixture(params=["", "inner/a.txt"], ids=["file", "folder"])
def inside(request):
    return request.param


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_the_target_changes_only_at_the_end(tmp_path, inside):
    target = tmp_path / "absent" / "target"
    for old, new in ((None, "one"), ("one", "two")):
        with staged(target) as draft:
            write(draft / inside, new)
            assert ((target / inside).read_text() if target.exists() else None) == old
        assert (target / inside).read_text() == new
        assert list(target.parent.iterdir()) == [target]


def test_the_draft_is_flushed_and_then_renamed_not_copied(tmp_path, inside, monkeypatch):
    target, flushed = tmp_path / "target", []
    write(target / inside, "old")

    def fsync(descriptor):
        flushed.append((os.fstat(descriptor).st_ino, (target / inside).read_text()))

    monkeypatch.setattr(os, "fsync", fsync)
    with staged(target) as draft:
        write(draft / inside, "new")
    assert flushed == [((target / inside).stat().st_ino, "old")]


def test_a_failed_write_leaves_the_old_and_no_litter(tmp_path, inside):
    target = tmp_path / "target"
    write(target / inside, "old")
    with pytest.raises(OSError, match="full"), staged(target) as draft:
        write(draft / inside, "ha")
        raise OSError("The disk is full")
    assert (target / inside).read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("failure", [PermissionError, KeyboardInterrupt])
def test_a_failed_rename_leaves_the_old(tmp_path, inside, monkeypatch, failure):
    target = tmp_path / "target"
    write(target / inside, "old")

    def refuse(*_):
        raise failure

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(failure), staged(target) as draft:
        write(draft / inside, "new")
    assert (target / inside).read_text() == "old"


def test_a_new_folder_keeps_nothing_of_the_old(tmp_path):
    write(tmp_path / "target" / "stale", "old")
    with staged(tmp_path / "target") as draft:
        write(draft / "fresh", "new")
    assert [path.name for path in (tmp_path / "target").iterdir()] == ["fresh"]
