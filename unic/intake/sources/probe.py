"""Proving that photos can be decoded, and fingerprinting them."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from unic.errors import UnreadableImage
from unic.files.photos import checksum
from unic.intake.records import Remarks, Scan
from unic.leaves.decoder import decode
from unic.leaves.pages import pages
from unic.outlines import Outlines
from unic.progress import Progress, Step

_BATCH = 64  # bounds the work that is queued, and so the wait after a cancellation
_COVER = 32  # a JPEG is read to its end at any scale, and fastest at the smallest


class Page(NamedTuple):
    name: str
    path: Path
    checksum: str
    size: int
    scan: Scan | None = None  # That it is a leaf of.
    outlines: Outlines | None = None


def pages_of(
    name: str, path: Path, scratch: Path, remarks: Remarks, progress: Progress
) -> dict[str, Path]:
    """A scan's pages by their names, or else the photo itself. Raises `UnreadableImage`."""
    if not (found := pages(path, scratch, progress)):
        return {name: path}
    named = {}
    for number, page in enumerate(found, 1):
        if page:
            named[f"{name}, page {number}{page.suffix}"] = page
        else:
            remarks.leave_out(f"{name}, page {number}", "there is no picture on it")
    return named


def probe(
    photos: Mapping[str, Path], scratch: Path, remarks: Remarks, progress: Progress
) -> dict[str, list[Page]]:
    """The pages of the usable photos, in the order given. The others are left out."""
    names = list(photos)
    usable = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        for start in range(0, len(names), _BATCH):
            batch = names[start : start + _BATCH]
            checks = {}
            for name in batch:
                try:
                    files = pages_of(name, photos[name], scratch, remarks, progress)
                    checks[name] = pool.submit(_checked, files)
                except UnreadableImage as error:
                    remarks.leave_out(name, str(error))
            for name, check in checks.items():
                try:
                    usable[name] = check.result()
                except UnreadableImage as error:
                    remarks.leave_out(name, str(error))
                except OSError:
                    remarks.leave_out(name, "the file could not be read")
            progress(Step("Checking photos", start + len(batch), len(names)))
    return usable


def _checked(files: Mapping[str, Path]) -> list[Page]:
    for file in files.values():
        decode(file, _COVER)
    return [Page(name, file, checksum(file), file.stat().st_size) for name, file in files.items()]
