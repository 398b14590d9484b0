"""Writing so that a crash leaves the old thing or the new one, and no litter that lasts."""

import atexit
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

STAGING = ".staging-"
TEMPORARY = "unic-scratch-"
RENAME_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.5)  # seconds
_LOCK, _CLAIMED = "lock", "claimed"


@contextmanager
def staged(target: Path, durable: bool = True) -> Iterator[Path]:
    """A path to make a file or a folder at. It is renamed to `target` once it is whole.

    A file replaces a file. A folder replaces only an empty one.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch(target.parent) as staging:
        draft = staging / "new"
        yield draft
        if durable:
            flush(draft)
        if draft.is_dir() and target.is_dir():
            target.rmdir()
        rename(draft, target)


@contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    """A folder for the block. If the process is killed, the next one made beside it removes it.

    Without a `parent` it is private, and in the system's temporary folder. With one it takes the
    parent's permissions, so that colleagues can open what is renamed out of it.
    """
    from filelock import FileLock

    prefix, mode = (STAGING, 0o777) if parent else (TEMPORARY, 0o700)
    parent = parent or Path(tempfile.gettempdir())
    for litter in abandoned(parent, prefix):
        shutil.rmtree(litter, ignore_errors=True)
    folder = parent / f"{prefix}{uuid.uuid4().hex[:12]}"
    folder.mkdir(mode)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        with suppress(OSError, NotImplementedError):  # Some network drives have no locks.
            stack.enter_context(FileLock(folder / _LOCK, thread_local=False))
            (folder / _CLAIMED).touch()
        (folder / "work").mkdir()
        yield folder / "work"


@cache
def lasting_scratch() -> Path:
    """One for this process, until it ends."""
    atexit.register((stack := ExitStack()).close)
    return stack.enter_context(scratch())


def abandoned(parent: Path, prefix: str = STAGING) -> list[Path]:
    """The scratch folders in `parent` whose process has died."""
    from filelock import FileLock

    found = []
    for folder in parent.glob(f"{prefix}*"):
        with suppress(OSError, NotImplementedError):
            if (folder / _CLAIMED).exists():
                with FileLock(folder / _LOCK, blocking=False):
                    found.append(folder)
    return found


def rename(source: Path, target: Path) -> None:
    """On Windows, a virus scanner holds a fresh file for a moment."""
    for pause in RENAME_PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def flush(path: Path) -> None:
    """See that a file, or each file in a folder, is on the disk."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("r+b") as stream:
            os.fsync(stream.fileno())
