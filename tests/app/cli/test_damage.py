"""Mistakes and damage are named, and cost nothing."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from app import errors
from app.home import Home
from app.workflows.correcting import curate
from app.workflows.keeping import doctor, restoration, share
from storage.schema import Cultivar
from tests.app.station import A, B, D, files_in, write_sheet
from tests.app.terminal import assignments
from tests.hub_server import local_hub
from unic import checkpoint
from unic.backbone import weights


def kept(home):
    return files_in(home.photos.folder), files_in(home.versions.root)


def spoil(folder, change):
    """Change a model's numbers, and give it the checksums to match."""
    manifest, tensors = checkpoint.read_manifest(folder), load_file(folder / checkpoint.TENSORS)
    save_file(
        {name: change(name, value) for name, value in tensors.items()}, folder / checkpoint.TENSORS
    )
    checkpoint.write_manifest(folder, manifest)


def not_a_number(name, value):
    return value * np.nan if name.endswith("means") else value


def test_files_without_their_records_are_damage_and_nothing_deletes_them(
    unic, taught, settings, leaves, tmp_path
):
    before, adding = kept(taught.home), ["add", leaves([3]), *assignments(settings)]
    taught.home.db.path.write_bytes(b"")
    for line in (["status"], adding, ["trash", "--empty", "--yes"], ["backup", tmp_path / "a.zip"]):
        assert "holds 24 photos and 1 version" in unic(*line, fails=True).error
    assert "PROBLEM Database" in unic("doctor", fails=True).out
    assert kept(taught.home) == before

    assert "Moved 24 photos and 1 version" in unic("doctor", "--mend").out
    [aside] = taught.home.root.glob("set-aside-*")
    assert (files_in(aside / "photos"), files_in(aside / "versions")) == before
    assert "v1 is ready" in unic(*adding).out


def test_an_older_backup_over_a_lost_database_deletes_nothing_newer(unic, taught, leaves, tmp_path):
    unic("backup", tmp_path / "old.zip")
    unic("add", leaves([3]))
    photos, versions = kept(taught.home)
    taught.home.db.path.rename(tmp_path / "moved.db")
    restored = restoration.restore(Home(taught.home.root), tmp_path / "old.zip")
    assert "also holds 8 photos and 1 version" in str(restored)
    unic("add", leaves([4]))
    unic("trash", "--empty", "--yes")
    assert photos.items() <= kept(taught.home)[0].items()
    assert versions.items() <= kept(taught.home)[1].items()
    assert "8 photos and 1 version" in unic("doctor", fails=True).out


def test_a_rebuild_without_its_photos_stops_and_changes_nothing(unic, taught):
    taught.home.photos.folder.rename(moved := taught.home.root / "moved")
    shutil.rmtree(taught.home.features.folder)
    assert "24 of 24 photos are missing" in unic("train", "--rebuild", fails=True).error
    assert (taught.overview.photos, taught.plan.active.name, taught.plan.needed) == (
        24,
        "v1",
        False,
    )
    moved.rename(taught.home.photos.folder)
    assert "v2 is ready" in unic("train", "--rebuild").out


def test_a_photo_that_was_away_for_a_moment_is_not_emptied_with_the_trash(unic, taught, tmp_path):
    (path := taught.home.photos.path(taught.photos()[0].checksum)).rename(tmp_path / "away")
    shutil.rmtree(taught.home.features.folder)
    assert "Left out 1 photo" in unic("train", "--rebuild").out
    (tmp_path / "away").rename(path)
    unic("trash", "--empty", "--yes")
    assert (path.exists(), taught.overview.photos) == (True, 24)


@pytest.mark.parametrize(
    "line",
    [
        "backup unic.db",
        "backup UNIC.DB-wal",
        "backup ../link/unic.db",
        "export versions/model.zip",
        "export-photos photos/new",
        "report --out features/report.html",
        "identify ../leaves --out photos/ab/answers.csv",
        "verify ../leaves --out thumbnails/answers.json",
    ],
)
def test_no_export_lands_on_the_homes_own_files(unic, taught, leaves, tmp_path, monkeypatch, line):
    monkeypatch.chdir(root := shutil.copytree(taught.home.root, tmp_path / "home"))
    monkeypatch.setenv("UNIC_HOME", str(root))
    (tmp_path / "link").symlink_to(root, target_is_directory=True)
    shutil.copytree(leaves([0], [20]), tmp_path / "leaves")
    before = files_in(root)
    assert "among Unic's own files" in unic(*line.split(), fails=True).error
    assert files_in(root) == before
    assert "Wrote" in unic("backup", "beside them.zip").out


@pytest.mark.parametrize(
    "harm",
    [lambda x: x * np.nan, lambda x: x[..., 1:], lambda x: x[0], lambda x: x * 0, lambda x: x[:0]],
    ids=["NaN", "too narrow", "too flat", "zeros", "no leaves"],
)
def test_damaged_features_are_found_and_computed_again(unic, taught, leaves, harm):
    scores = taught.scores(leaves([0], [20]))
    [entry] = taught.home.features.folder.glob(f"*/*/{taught.photos()[0].checksum[:20]}.npy")
    np.save(entry, harm(whole := np.load(entry)))
    assert "PROBLEM Features: 1 cached file" in unic("doctor", fails=True).out
    unic("train", "--rebuild")
    np.testing.assert_allclose(np.load(entry), whole, atol=0.01)
    assert taught.scores(leaves([0], [20])) == pytest.approx(scores, abs=1e-3)


def test_caches_that_cannot_be_written_fail_no_job(unic, taught, leaves):
    for cache in (taught.home.features.folder, taught.home.thumbnails.folder):
        shutil.rmtree(cache)
        cache.write_text("a file, where a folder should be")
    assert "v2 is right on 32 of 32" in unic("add", leaves([4])).out


@pytest.mark.parametrize(
    "change", [not_a_number, lambda name, value: -value if name.endswith("scatter") else value]
)
def test_a_bundle_that_cannot_answer_is_refused(unic, taught, tmp_path, change):
    unic("export", tmp_path / "model.zip")
    zipfile.ZipFile(tmp_path / "model.zip").extractall(tmp_path / "model")
    spoil(tmp_path / "model", change)
    for verb in ("import", "merge"):
        assert "damaged" in unic(verb, tmp_path / "model", fails=True).error
    assert taught.versions == ["v1"]


def test_a_damaged_version_is_not_made_active_and_can_be_moved_aside(unic, taught):
    spoil(taught.home.versions.path(taught.plan.active.folder), not_a_number)
    unic("train", "--rebuild")
    assert "v1 is damaged" in unic("versions", "--activate", "v1", fails=True).error
    assert "v1 of “My collection” is damaged" in unic("doctor", fails=True).out
    assert "Moved 0 photos and 1 version" in unic("doctor", "--mend").out
    assert (taught.versions, taught.plan.active.name) == (["v2"], "v2")


def test_a_rebuild_is_not_advised_where_its_start_is_damaged(unic, taught, other, leaves, tmp_path):
    other.teach(leaves([3]))
    share.export(*other.at, tmp_path / "model.zip", share.Packing())
    unic("import", tmp_path / "model.zip")
    unic("train")
    spoil(taught.home.versions.path(taught.plan.base.folder), not_a_number)
    for said in (unic("train", "--rebuild", fails=True).error, unic("doctor", fails=True).out):
        assert ("Import that model again" in said, "--rebuild" in said) == (True, False)
    unic("import", tmp_path / "model.zip")
    assert "It knows 4 cultivars" in unic("train").out


def test_a_read_only_database_is_found(taught):
    with taught.home.db.path.open("r+b") as stream:
        stream.seek(18)  # A later write version makes it read-only, for root too.
        stream.write(b"\x03")
    assert "is read-only" in doctor.examine(taught.home)[0].finding
    with pytest.raises(Exception, match="readonly") as raised:
        curate.rename(*taught.at, Cultivar, A, "Ak")
    assert "read-only, so nothing was changed" in errors.explain(raised.value)


def test_an_interrupted_first_download_loses_nothing_and_can_be_tried_again(
    unic, station, tiny, leaves, tmp_path, monkeypatch
):
    files = {name: (Path(tiny["backbone"]) / name).read_bytes() for name in weights.FILES}
    with local_hub(tmp_path) as hub:
        published = weights.Published("maker/tiny", hub.add("maker/tiny", files), "0" * 64, 32, 8)
        monkeypatch.setitem(weights.BACKBONES, "published", published)
        hub.cut.add("model.safetensors")
        adding = "add", leaves(range(2)), "--set=backbone=published", "--set=image_size=32"
        assert "cut off" in unic(*adding, fails=True).error
        assert (station.counts, station.versions) == ({A: 8, B: 8}, [])
        hub.cut.clear()
        assert "v1 is ready" in unic("train").out


@pytest.mark.skipif(sys.platform == "win32", reason="Its files cannot be so odd")
def test_odd_files_neither_steer_the_terminal_nor_hang(unic, taught, leaves, tmp_path):
    shutil.copy(leaves([0]) / A / "s0-0.jpg", tmp_path / "\x1b[2J\x9b.jpg")
    (tmp_path / "\x1b]0;title\a.doc").touch()
    os.mkfifo(pipe := tmp_path / "pipe.zip")
    for line in (["identify", tmp_path], ["add", tmp_path, "--dry-run", "--cultivar", D]):
        assert not {"\x1b", "\x9b", "\a"} & set(unic(*line).out)
    assert unic("identify", tmp_path, "--json")[0]["file"].endswith("\x1b[2J\x9b.jpg")
    assert "\x1b" not in unic("identify", "\x1b.jpg", fails=True).error
    assert unic("identify", pipe, "--json")[0]["reason"] == "not a file"
    for verb in (["add"], ["import"], ["restore", "--yes"], ["relabel"]):
        assert "pipe.zip" in unic(*verb, pipe, fails=True).error


@pytest.mark.skipif(sys.platform == "win32", reason="Its paths cannot be so long")
def test_folders_may_be_nested_deeply(unic, taught, leaves, tmp_path):
    chain = [tmp_path / "/".join("a" * depth) for depth in range(1, 1101)]
    for folder in chain:
        folder.mkdir()
    photo = Path(shutil.copy(leaves([0], [20]) / A / "s0-20.jpg", chain[-1]))
    try:
        assert unic("identify", tmp_path, "--json")[0]["cultivar"] == A
        assert "Would add 1 photo" in unic("add", tmp_path, "--dry-run", "--cultivar", A).out
    finally:  # pytest's own clearing up would recurse.
        photo.unlink()
        for folder in reversed(chain):
            folder.rmdir()


def test_a_long_list_of_files_left_out_is_cut_short(unic, taught, leaves, tmp_path):
    folder = shutil.copytree(leaves([3], [0]), tmp_path / "in")
    rows = [
        (f"{D}/s0-0.jpg", D),
        *((f"{number}.jpg", D) for number in range(5000)),
        ("../x.jpg", D),
    ]
    write_sheet(folder / "labels.csv", "file,cultivar", rows)
    out = unic("add", folder, "--dry-run").out
    assert (out.count("Left out"), "4,970 more" in out, "../x.jpg" in out) == (32, True, True)
