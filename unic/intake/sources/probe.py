"""Proving that photos can be decoded, and fingerprinting them."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from unic.errors import UnreadableImage
from unic.files.photos import checksum
from unic.intake.records import Remarks
from unic.leaves.decoder import decode
from unic.leaves.pages import pages
from unic.progress import Progress, Step

_BATCH = 64  # bounds the work that is queued, and so the wait after a cancellation
_COVER = 32  # a JPEG is read to its end at any scale, and fastest at the smallest


class Page(NamedTuple):
    name: str
    path: Path
    checksum: str
    size: int


def probe(
    photos: Mapping[str, Path], scratch: Path, remarks: Remarks, progress: Progress
) -> dict[str, list[Page]]:
    """The pages of the usable photos, in the order given. The others are left out."""
    names = list(photos)
    usable = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        for start in range(0, len(names), _BATCH):
            batch = names[start : start + _BATCH]
            outcomes = pool.map(lambda name: _probe(name, photos[name], scratch), batch)
            for name, outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, list):
                    usable[name] = outcome
                else:
                    remarks.leave_out(name, outcome)
            progress(Step("Checking photos", start + len(batch), len(names)))
    return usable


def _probe(name: str, path: Path, scratch: Path) -> list[Page] | str:
    try:
        files = {f"{name}, page {n}.tif": page for n, page in enumerate(pages(path, scratch), 1)}
        for file in (files := files or {name: path}).values():
            decode(file, _COVER)
        return [Page(own, file, checksum(file), file.stat().st_size) for own, file in files.items()]
    except UnreadableImage as error:
        return str(error)
    except OSError:
        return "the file could not be read"
