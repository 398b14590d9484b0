"""Photos as files: which may be one, and how each is known. Nothing here decodes."""

import errno
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

MAX_BYTES = 500_000_000
TOO_MANY_BYTES = f"larger than the limit of {MAX_BYTES // 10**6} MB a photo"
PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".bmp", ".webp"}
    | {".avif", ".heic", ".heif", ".hif"}
)
_JUNCTION = 0xA0000003
_CLUTTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "icon\r"}


def checksum(path: Path) -> str:
    """The SHA-256 of a file's bytes, in hexadecimal."""
    if path.exists() and not path.is_file():  # Opening a named pipe would wait for ever.
        raise OSError(errno.EINVAL, "Not a file", str(path))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_clutter(relative: PurePath) -> bool:
    """Whether a path, relative to the folder given, is hidden or left there by the system."""
    return any(
        part.lower() in _CLUTTER or (part.startswith((".", "~$")) and part != "..")
        for part in relative.parts
    )


def may_be_photo(path: PurePath) -> bool:
    """Whether a file is worth opening: it has a photo's suffix, in any letter case, or none."""
    return not path.suffix or path.suffix.lower() in PHOTO_SUFFIXES


def find_photos(folder: Path) -> list[Path]:
    """The photos in a folder and all its subfolders, sorted."""
    return sorted(path for path in walk(folder) if may_be_photo(path) and os.path.isfile(path))  # noqa: PTH113


def walk(root: Path, skipped: Callable[[Path, str], None] = lambda *_: None) -> Iterator[Path]:
    """The files under `root`, at any depth, but for clutter. `skipped` hears of closed folders."""
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        try:
            paths = sorted(folder.iterdir())
        except OSError:
            skipped(folder, "the folder cannot be opened")
            continue
        below = []
        for path in paths:
            if is_clutter(PurePath(path.name)):
                continue
            if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises if a path is too long)
                yield path
            elif _is_link(path):
                skipped(path, "a link to another folder, which is not followed")
            else:
                below.append(path)
        waiting += reversed(below)


def _is_link(folder: Path) -> bool:
    """Windows' junctions are links too."""
    return folder.is_symlink() or getattr(folder.lstat(), "st_reparse_tag", 0) == _JUNCTION
