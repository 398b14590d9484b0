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
            target = _earlier_copy(homes[0], root) or _first_free(root)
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


def _earlier_copy(home: Path, root: Path) -> Path | None:
    """An earlier try may have ended between copying the home and setting the original aside."""
    return next((place for place in (root, *beside(root)) if _holds(place, home)), None)


def _holds(copy: Path, original: Path) -> bool:
    """Whether all of a file or folder is in its copy, byte for byte."""
    if not original.is_dir():
        return copy.is_file() and filecmp.cmp(original, copy, shallow=False)
    names = [entry.name for entry in original.iterdir()]
    copied = set(names) - _NOT_COPIED(original, names)
    return copy.is_dir() and all(_holds(copy / name, original / name) for name in copied)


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
    """The `target` is free, or holds a whole copy."""
    try:
        if _holds(target, home):
            _set_aside(home)
        elif not _renamed(home, target):
            _copy(home, target)
            _set_aside(home)
    except OSError as error:
        raise UnicError(
            f"Unic's data could not be moved from {home} to {target}: {error.strerror or error}. "
            "Nothing is lost. Close any other Unic and whatever has that folder open, check that "
            "the disk has room, and start again."
        ) from error


def _renamed(home: Path, target: Path) -> bool:
    """All or nothing, but only on one disk. Windows refuses while a file in it is open."""
    try:
        rename(home, target)
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
        raise
    return True


def _copy(home: Path, target: Path) -> None:
    """The copy appears only once it is whole."""
    warnings.warn(f"Copying Unic's data out of {home}. This happens once.", stacklevel=1)
    with _unused(home), staged(target) as draft:
        try:
            shutil.copytree(home, draft, ignore=_NOT_COPIED, copy_function=shutil.copyfile)
        except shutil.Error as error:  # It lists every file that failed.
            _, _, first_reason = error.args[0][0]
            raise OSError(first_reason) from error
        if not _holds(draft, home):
            raise OSError("the copy differs from the original")


def _set_aside(home: Path) -> None:
    retired = home.with_name(f"unic-moved-{uuid.uuid4().hex[:8]}")
    rename(home, retired)
    warnings.warn(f"The original is kept as {retired}, which you may delete.", stacklevel=1)
