import errno
import os
import subprocess
import sys
import threading
from pathlib import Path
from unittest import mock

import pytest

from models.publishing import publish
from tests.hub_server import Handler, local_hub
from unic.errors import Cancelled, UnicError
from unic.files.hub import download, parse
from unic.progress import Step

REPO = "station/soybean"
WEIGHTS = "model.safetensors"
MODEL = {
    "README.md": b"# Soybean",
    "config.json": b"{}",
    WEIGHTS: bytes(range(256)) * 100,
    "thumbnails/[a] b.jpg": b"a photo",
}


def read(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def hub(tmp_path):
    with local_hub(tmp_path / "hf") as hub:
        yield hub


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "saved/thumbnails").mkdir(parents=True)
    for name, content in MODEL.items():
        (tmp_path / "saved" / name).write_bytes(content)
    return tmp_path / "saved"


def test_addresses():
    assert parse("a/b.c") == parse("hf://a/b.c") == ("a/b.c", None)
    assert parse("hf://a/b@refs/pr/1") == ("a/b", "refs/pr/1")


@pytest.mark.parametrize("address", ["", "soybean", "a/b/c", "a/b@", "../b", "a b/c"])
def test_bad_addresses(address):
    with pytest.raises(UnicError, match="OWNER/NAME"):
        parse(address)


def test_a_download_takes_the_model_and_no_pickle_and_counts_its_bytes(hub):
    hub.add(REPO, MODEL | {"pytorch_model.bin": b"pickle", "code.py": b"pass"})
    steps = []
    assert read(download(REPO, None, None, steps.append)) == MODEL
    total = sum(map(len, MODEL.values()))
    assert steps[0] == Step(f"Downloading {REPO}", 0, total)
    assert steps[-1] == Step(f"Downloading {REPO}", total, total)


@pytest.mark.parametrize("files", [None, ["config.json", "thumbnails/[a] b.jpg"]])
def test_a_cached_commit_needs_no_network(hub, files):
    commit = hub.add(REPO, MODEL)
    folder = download(REPO, commit, files)
    hub.requests.clear()
    assert download(REPO, commit, files) == folder
    assert hub.requests == []
    assert set(read(folder)) == set(files or MODEL)


def test_a_branch_is_followed_and_its_last_complete_copy_serves_offline(hub):
    hub.add(REPO, MODEL)
    download(REPO, None, None)
    hub.add(REPO, MODEL | {WEIGHTS: b"second"})
    assert read(download(REPO, None, None))[WEIGHTS] == b"second"
    hub.add(REPO, MODEL | {WEIGHTS: b"third"})
    hub.cut.add(WEIGHTS)
    with pytest.raises(UnicError, match="cut off"):
        download(REPO, None, None)
    hub.go_offline()
    assert read(download(REPO, None, None))[WEIGHTS] == b"second"


@pytest.mark.parametrize("pinned", [False, True])
def test_offline_a_partial_copy_is_not_enough(hub, pinned):
    commit = hub.add(REPO, MODEL)
    revision = commit if pinned else None
    download(REPO, revision, ["config.json"])
    hub.go_offline()
    with pytest.raises(UnicError, match="Connect to the internet"):
        download(REPO, revision, None)


@pytest.mark.parametrize(
    ("answer", "message"),
    [((b"<html>Log in to use the Wi-Fi</html>", 200), "want you to log in"), (({}, 503), "later")],
)
def test_a_hub_that_is_out_of_reach_is_named_and_a_cached_copy_serves(
    hub, monkeypatch, answer, message
):
    hub.add(REPO, MODEL)
    hub.add("station/other", MODEL)
    download(REPO, None, None)
    monkeypatch.setattr(Handler, "info", lambda handler, *_: handler.reply(*answer))
    assert read(download(REPO, None, None)) == MODEL
    with pytest.raises(UnicError, match=message):
        download("station/other", None, None)


def test_a_cut_download_can_be_tried_again(hub):
    commit = hub.add(REPO, MODEL)
    hub.cut.add(WEIGHTS)
    with pytest.raises(UnicError, match=r"cut off.*try again"):
        download(REPO, commit, None)
    hub.cut.clear()
    assert read(download(REPO, commit, None)) == MODEL


@pytest.mark.parametrize(
    ("repo", "revision", "files", "message"),
    [
        ("other/nothing", None, None, "not found.*Check the name"),
        ("other/private", None, None, "If it is private, log in"),
        ("other/gated", None, None, "gated. Ask for access"),
        ("other/pickled", None, None, "no model files"),
        ("other/a--b", None, None, "not a valid name"),
        (REPO, "v9", None, "no such revision"),
        (REPO, None, ["config.json", "head.json"], "has no head.json"),
    ],
)
def test_refusals_say_what_to_do(hub, repo, revision, files, message):
    hub.add(REPO, MODEL)
    hub.add("other/private", MODEL, private=True)
    hub.add("other/gated", MODEL, gated=True)
    hub.add("other/pickled", {"pytorch_model.bin": b"pickle"})
    with pytest.raises(UnicError, match=message):
        download(repo, revision, files)


def test_a_full_disk_says_how_to_make_room(hub):
    hub.add(REPO, MODEL)
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with (
        mock.patch("huggingface_hub.file_download.http_get", side_effect=full),
        pytest.raises(UnicError, match="Free some space"),
    ):
        download(REPO, None, None)


def test_even_a_stalled_download_can_be_cancelled(hub, monkeypatch):
    hub.add(REPO, MODEL)
    stalled, released, ended = threading.Event(), threading.Event(), threading.Event()

    def stall(handler, *_):
        stalled.set()
        released.wait(30)
        ended.set()
        handler.reply({}, 404)

    def cancel(step):
        if stalled.is_set():
            raise Cancelled

    monkeypatch.setattr(Handler, "resolve", stall)
    with pytest.raises(Cancelled):
        download(REPO, None, [WEIGHTS], cancel)
    assert not ended.is_set()
    released.set()


def test_a_published_model_is_private_and_comes_back_whole_in_another_process(hub, saved):
    assert publish(saved, f"hf://{REPO}") == f"{hub.url}/{REPO}"
    assert hub.repos[REPO].private
    pull = f"from unic.files.hub import download; print(download({REPO!r}, None, None))"
    folder = subprocess.check_output(
        [sys.executable, "-c", pull],
        env=os.environ | hub.env,
        cwd=Path(__file__).parents[3],
        text=True,
    )
    assert read(Path(folder.strip())) == MODEL


def test_publishing_again_removes_what_is_gone(hub, saved):
    publish(saved, REPO, private=False)
    (saved / "thumbnails/[a] b.jpg").unlink()
    publish(saved, REPO, private=False)
    assert not hub.repos[REPO].private
    assert hub.repos[REPO].files == read(saved) | {".gitattributes": b""}


@pytest.mark.parametrize(
    ("repo", "private", "message"),
    [
        ("station/open", True, "already exists and is public"),
        ("station/closed", False, "already exists and is private"),
        ("other/new", True, "write access"),
        ("other/open", False, "write access"),
        ("station/new@v2", True, "Leave out @v2"),
    ],
)
def test_a_refused_publication_sends_nothing(hub, saved, repo, private, message):
    for name in ("station/open", "station/closed", "other/open"):
        hub.add(name, {}, private=name.endswith("closed"))
    with pytest.raises(UnicError, match=message):
        publish(saved, repo, private)
    assert [repo.files for repo in hub.repos.values()] == [{}, {}, {}]
    assert not hub.large_files


def test_publishing_needs_a_login_and_a_connection(hub, saved):
    hub.log_out()
    with pytest.raises(UnicError, match=r"not logged in.*hf auth login"):
        publish(saved, REPO)
    hub.log_in("expired")
    with pytest.raises(UnicError, match="write access"):
        publish(saved, REPO)
    hub.go_offline()
    with pytest.raises(UnicError, match="Connect to the internet"):
        publish(saved, REPO)
