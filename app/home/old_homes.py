"""Moving the homes that earlier releases made on Windows, out of the local application data.

Python from the Microsoft Store redirects that folder into its own package, so each such Python
may hold a home of its own, which is deleted along with it. Nothing here deletes a user's file.
"""

import errno
import filecmp
import shutil
import uuid
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count, takewhile
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from app.home.hazards import STORE_PYTHON
from unic.errors import UnicError
from unic.files.staging import rename, staged

_LOCKS = ("app.lock", "worker.lock", "files.lock", "writing.lock", "unic.lock")
# Windows lets nobody read a held lock, and SQLite makes the index of its log anew.
_NOT_COPIED = shutil.ignore_patterns("*.lock", "unic.db-shm")


def places() -> list[Path]:
    """Looks into none of them, so another Unic may be moving them meanwhile."""
    plain = user_data_path("unic", appauthor=False)
    redirected = sorted(plain.parent.glob(f"{STORE_PYTHON}/unic"))
    return list(filter(Path.is_dir, [*redirected, plain]))


def find() -> list[Path]:
    """The one with the most photos first. The latest may be the empty one of a new Python."""
    found: list[Path] = []
    for place in places():
        # The Store's Python sees its own home under the plain name too.
        if any(place.iterdir()) and not any(map(place.samefile, found)):
            found.append(place)
    return sorted(found, key=_worth, reverse=True)


def move_all(root: Path) -> None:
    """The first becomes `root` if that is free. The others go beside it, each a home of its own."""
    with FileLock(root.with_name(f"{root.name}-move.lock")):
        while homes := find():
            for home in homes:
                with _unused(home):
                    pass  # Nothing moves while any is in use.
            target = _first_free(root)
            _move(homes[0], target)
            if target == root:
                warnings.warn(f"Unic's data has moved from {homes[0]} to {root}.", stacklevel=1)
            else:
                warnings.warn(
                    f"Unic had another home in {homes[0]}, which is now {target}. To work with "
                    "its collections, set UNIC_HOME to that folder.",
                    stacklevel=1,
                )


def beside(root: Path) -> list[Path]:
    """The other homes that were moved to lie beside this one."""
    numbered = (root.with_name(f"{root.name}-{number}") for number in count(2))
    return list(takewhile(Path.is_dir, numbered))


def _worth(home: Path) -> tuple[bool, int, float]:
    database = home / "unic.db"
    photos = sum(1 for _ in home.glob("photos/*/*"))
    return database.exists(), photos, database.stat().st_mtime if database.exists() else 0


def _first_free(root: Path) -> Path:
    if root.is_dir() and not any(root.iterdir()):
        root.rmdir()
    return root.with_name(f"{root.name}-{len(beside(root)) + 2}") if root.exists() else root


@contextmanager
def _unused(home: Path) -> Iterator[None]:
    """No Unic serves, trains or writes there during the block."""
    with ExitStack() as held:
        try:
            for name in _LOCKS:
                held.enter_context(FileLock(home / name, blocking=False))
        except Timeout:
            raise UnicError(
                f"Unic's data has to move out of {home}, but another Unic is using it. Close "
                "that one, let its training end, and start again."
            ) from None
        yield


def _move(home: Path, target: Path) -> None:
    try:
        try:
            rename(home, target)  # All or nothing. Windows refuses while a file in it is open.
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            _copy_across_disks(home, target)
    except OSError as error:
        raise UnicError(
            f"Unic's data could not be moved from {home} to {target}: {error.strerror or error}. "
            "Nothing is lost. Close any other Unic and whatever has that folder open, check that "
            "the disk has room, and start again. Or move the folder there yourself."
        ) from error


def _copy_across_disks(home: Path, target: Path) -> None:
    """The copy appears only once it is whole, and only then does the original lose its name."""
    warnings.warn(f"Copying Unic's data out of {home}. This happens once.", stacklevel=1)
    with _unused(home), staged(target) as draft:
        shutil.copytree(home, draft, ignore=_NOT_COPIED, copy_function=_checked_copy)
    retired = home.with_name(f"unic-moved-{uuid.uuid4().hex[:8]}")
    rename(home, retired)
    warnings.warn(f"The original is kept as {retired}, which you may delete.", stacklevel=1)


def _checked_copy(source: str, target: str) -> None:
    shutil.copyfile(source, target)
    if not filecmp.cmp(source, target, shallow=False):
        raise OSError(errno.EIO, "the copy differs from the original")
