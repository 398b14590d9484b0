"""Photos as files: which may be one, and how each is known. Nothing here decodes."""

import hashlib
from pathlib import Path, PurePath

MAX_BYTES = 500_000_000
TOO_MANY_BYTES = f"larger than the limit of {MAX_BYTES // 10**6} MB a photo"
PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".bmp", ".webp"}
    | {".avif", ".heic", ".heif", ".hif"}
)
_CLUTTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "icon\r"}


def checksum(path: Path) -> str:
    """The SHA-256 of a file's bytes, in hexadecimal."""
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
    return sorted(
        path
        for path in folder.rglob("*")
        if may_be_photo(path) and not is_clutter(path.relative_to(folder)) and path.is_file()
    )
