"""Finding the photos that the rows of a sheet speak of."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from unic.intake.paths import OUTSIDE, leads_outside, portable
from unic.intake.records import Remarks, Row
from unic.names import name_key, some

_HERE = PurePosixPath()


def match(rows: list[Row], photos: list[str], folder: PurePosixPath, remarks: Remarks) -> list[Row]:
    """The rows that found a photo, with its name as their `file`. Paths start at `folder`."""
    if any(row.file for row in rows):
        return _by_file(rows, FileIndex(photos, folder), remarks)
    return _by_plot(rows, photos, remarks)


class FileIndex:
    """Photos by each way that a row may write them."""

    def __init__(self, photos: list[str], folder: PurePosixPath = _HERE) -> None:
        self.exact: dict[str, str] = {}
        self.whole: dict[str, list[str]] = defaultdict(list)
        self.ending: dict[str, list[str]] = defaultdict(list)
        for photo in photos:
            if PurePosixPath(photo).is_relative_to(folder):
                path = PurePosixPath(photo).relative_to(folder)
                self.exact[str(path)] = photo
                self.whole[name_key(str(path))].append(photo)
                for tail in {*_tails(path), *_tails(path.parent / path.stem)}:
                    self.ending[tail].append(photo)

    def find(self, path: PurePosixPath) -> list[str]:
        """A row may change the case, drop folders or the suffix, or add the folders above."""
        if photo := self.exact.get(str(path)):
            return [photo]
        key = name_key(str(path))
        below = (self.whole[tail] for tail in _tails(path) if tail in self.whole)
        return self.whole.get(key) or self.ending.get(key) or next(below, [])


def _tails(path: PurePosixPath) -> Iterator[str]:
    parts = name_key(str(path)).split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def _by_file(rows: list[Row], index: FileIndex, remarks: Remarks) -> list[Row]:
    found: list[tuple[Row, PurePosixPath, str]] = []
    for row in rows:
        path = portable(row.file or "")
        photos = [] if ".." in path.parts else index.find(path)
        if not row.file:
            remarks.leave_out(f"row {row.number}", "it names no file")
        elif len(photos) == 1:
            found.append((row, path, photos[0]))
        elif photos:
            remarks.leave_out(row.file, f"row {row.number} could mean any of {some(photos)}")
        elif leads_outside(path):
            remarks.leave_out(row.file, OUTSIDE)
        else:
            remarks.leave_out(row.file, f"row {row.number} names it, but there is no such photo")

    # Rows `A/1.jpg` and `B/1.jpg` both end like a loose `1.jpg`, and only one of them can be it.
    spellings = defaultdict(set)
    for _, path, photo in found:
        spellings[photo].add(name_key(str(path)))
    matched = []
    for row, path, photo in found:
        if len(spellings[photo]) == 1 or photo in index.whole.get(name_key(str(path)), []):
            matched.append(replace(row, file=photo))
        else:
            remarks.leave_out(str(path), f"row {row.number} is not the only one that fits {photo}")
    return matched


def _by_plot(rows: list[Row], photos: list[str], remarks: Remarks) -> list[Row]:
    """Field Book names a photo `<plot>_<trait>_<timestamp>`, and each part may hold a `_`."""
    plots: dict[str, dict[Row, None]] = defaultdict(dict)
    for row in rows:
        for plot in filter(None, row.plots or (row.plant,)):
            plots[name_key(plot)][row] = None

    matched = []
    for photo in photos:
        parts = name_key(PurePosixPath(photo).stem).split("_")
        starts = ("_".join(parts[:end]) for end in range(len(parts) - 2, 0, -1))
        claims = list(next((plots[start] for start in starts if start in plots), {}))
        if len(claims) == 1:
            matched.append(replace(claims[0], file=photo))
        elif claims:
            remarks.leave_out(
                photo, f"rows {claims[0].number} and {claims[1].number} label its plot differently"
            )
    return sorted(matched, key=lambda row: row.number)
