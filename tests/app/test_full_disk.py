"""A disk that really fills: a small one, which only the process of this test can see."""

import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from app import errors
from app.home import Home
from app.workflows.keeping import backup
from tests.app.station import A, B, C, D, Station

PRIVATELY = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c"]
MOUNT = 'mount -t tmpfs -o size=8m tmpfs "$0"'
NAME = "tests.app.test_full_disk"


@pytest.mark.may_skip
def test_a_full_disk_is_explained_and_loses_nothing(taught, leaves, tmp_path):
    if not shutil.which("unshare") or subprocess.run([*PRIVATELY, MOUNT, tmp_path]).returncode:
        pytest.skip("This system cannot mount a private disk")
    folders = tmp_path, taught.home.root, leaves([3]), leaves(range(4), [20])
    done = subprocess.run(
        [*PRIVATELY, f'{MOUNT} && exec "$@"', tmp_path, sys.executable, "-m", NAME, *folders],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]


@contextmanager
def leaving(kilobytes, disk):
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        ballast.write(bytes(shutil.disk_usage(disk).free - kilobytes * 1024))
    try:
        yield
    finally:
        (disk / "ballast").unlink()


def with_ever_more_room(disk, action, check):
    """Each try fails at a later write than the one before, until there is room for all."""
    for kilobytes in (0, *(round(36 * 1.2**step) for step in range(25))):
        try:
            with leaving(kilobytes, disk):
                Home(disk / "home")
                action()
        except Exception as error:
            message = errors.explain(error)
            assert "disk is full" in message or "the disk has" in message, message
            check()
        else:
            assert kilobytes > 0
            return
    raise AssertionError("It never found room.")


def main(disk, taught, new_leaves, queries):
    station = Station(Home(taught), {}).copy(disk / "home")
    home = station.home

    def nothing_added():
        assert (home.db.problems(), station.counts) == ([], {A: 8, B: 8, C: 8})
        assert len(list(home.photos.folder.glob("*/*"))) == 24

    def still_answers():
        assert (home.db.problems(), station.counts[D]) == ([], 8)
        assert station.names(queries)[:3] == [A, B, C]

    def no_half_backup():
        assert [path.name for path in disk.iterdir()] == ["home"]

    with_ever_more_room(disk, lambda: station.add(new_leaves), nothing_added)
    with_ever_more_room(disk, station.train, still_answers)
    with_ever_more_room(disk, lambda: backup.backup(home, disk / "all.zip"), no_half_backup)
    assert (station.names(queries), station.versions) == ([A, B, C, D], ["v2", "v1"])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
