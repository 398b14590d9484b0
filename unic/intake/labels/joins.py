"""A join, which gives photos their rows of a sheet; and the one by a column of file names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import unquote

from unic.intake.labels.columns import Sheet
from unic.intake.labels.headings import headed, plain
from unic.intake.paths import OUTSIDE, leads_outside, portable
from unic.intake.records import LABELS, Fact, Remarks
from unic.names import name_key, some

# Where a column's values were found. A counter is a number that may only count the photos.
By = Literal["file", "folder", "start", "inside", "counter"]
HERE = PurePosixPath()
_UNIQUE = re.compile("dbid$|^unique|^plotid$")  # By such a column Field Book names its photos.
_UPLOADED = re.compile(r"^[0-9a-f]{8}-")  # Label Studio puts this before a file's name.
_UNKEPT = re.compile(r"[^-\w.]")  # It drops these from the name.


@dataclass(frozen=True)
class Join:
    column: Fact = field(default_factory=lambda: Fact("", {}))
    rows: Mapping[str, list[str]] = field(default_factory=dict)  # by photo
    by: By = "start"
    is_sure: bool = False  # By file, or as Field Book names photos. Any other may be chance.
    remarks: Remarks = field(default_factory=Remarks)

    @property
    def rank(self) -> int:
        """How strongly the heading says that this is the column to join by."""
        if self.by == "file":
            return 3
        if _UNIQUE.search(plain(self.column.name)):
            return 2
        return int(self.column.kind == "pair" or headed(self.column.name) in ("plot", "plant"))

    def by_photo(self, column: Fact) -> dict[str, str]:
        """A label counts only if a photo's rows agree on it. Of anything else, the first does."""
        return {
            photo: column.values[rows[0]]
            for photo, rows in self.rows.items()
            if rows[0] in column.values and not (column.role in LABELS and _other(column, rows))
        }

    def disputed(self, column: Fact) -> list[str]:
        """The photos whose rows differ in a column."""
        return [photo for photo, rows in self.rows.items() if _other(column, rows)]

    def without_conflicts(self, sheet: Sheet, remarks: Remarks) -> "Join":
        """In the order of the rows, and without the photos that they give several labels."""
        labels = [one for one in sheet.columns if one.role in LABELS]
        labels.sort(key=lambda one: one.role != "cultivar")
        kept = {}
        for photo, rows in sorted(self.rows.items(), key=lambda pair: int(pair[1][0])):
            differing = [one for one in labels if one.role != "site" and _other(one, rows)]
            if not differing or self.column.role == "cultivar":  # A cultivar has many plots.
                kept[photo] = rows
                continue
            both = f"rows {rows[0]} and {_other(differing[0], rows)}"
            if self.by != "file":
                site = sheet.column("site")
                mend = "; put it in a folder named after its site" if site else ""
                remarks.leave_out(photo, f"{both} label its plot differently{mend}")
            elif differing[0].role == "cultivar":
                remarks.leave_out(photo, f"conflict: {both} give it different cultivars")
            else:
                remarks.notes.append(f"Conflict: {both} differ on {photo}.")
                kept[photo] = rows[:1]
        return replace(self, rows=kept)


def _other(column: Fact, rows: list[str]) -> str | None:
    """The first row whose value differs from that of the first of all."""
    if len(rows) == 1:
        return None
    first = name_key(column.values.get(rows[0], ""))
    return next((row for row in rows[1:] if name_key(column.values.get(row, "")) != first), None)


class FileIndex:
    """Photos by each way that a row may write them."""

    def __init__(self, photos: list[str], folder: PurePosixPath = HERE) -> None:
        self.exact: dict[str, str] = {}
        self.whole: dict[str, list[str]] = defaultdict(list)
        self.ending: dict[str, list[str]] = defaultdict(list)
        self.uploaded: dict[str, list[str]] = defaultdict(list)
        for photo in photos:
            if PurePosixPath(photo).is_relative_to(folder):
                path = PurePosixPath(photo).relative_to(folder)
                self.exact[str(path)] = photo
                self.whole[name_key(str(path))].append(photo)
                self.uploaded[_UNKEPT.sub("", path.name.replace(" ", "_"))].append(photo)
                for tail in {*_tails(path), *_tails(path.parent / path.stem)}:
                    self.ending[tail].append(photo)

    def find(self, path: PurePosixPath) -> list[str]:
        """A row may change the case, drop folders or the suffix, or add the folders above."""
        if photo := self.exact.get(str(path)):
            return [photo]
        key = name_key(str(path))
        below = (self.whole[tail] for tail in _tails(path) if tail in self.whole)
        return self.whole.get(key) or self.ending.get(key) or next(below, [])

    def find_by_address(self, path: PurePosixPath) -> list[str]:
        """A labelling tool lists a photo by its address there."""
        name = unquote(path.name).removeprefix("?d=")
        if not _UPLOADED.match(name):
            return self.find(path.parent / name)
        name = _UPLOADED.sub("", name)
        return self.find(path.parent / name) or self.uploaded.get(name, [])


def _tails(path: PurePosixPath) -> Iterator[str]:
    parts = name_key(str(path)).split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def by_file(column: Fact, rows: list[str], index: FileIndex, left_out: FileIndex) -> Join:
    """A row that names one of the files that are `left_out` already needs no reason of its own."""
    found, remarks = [], Remarks()
    for row in rows:
        path = portable(written := column.values.get(row, ""))
        photos = [] if ".." in path.parts else index.find(path) or index.find_by_address(path)
        if not photos and left_out.find(path):
            continue
        if not written:
            remarks.leave_out(f"row {row}", "it names no file")
        elif len(photos) == 1:
            found.append((row, path, photos[0]))
        elif photos:
            remarks.leave_out(written, f"row {row} could mean any of {some(photos[:3])}")
        elif leads_outside(path):
            remarks.leave_out(written, OUTSIDE)
        else:
            remarks.leave_out(written, f"row {row} names it, but there is no such photo")

    # Rows `A/1.jpg` and `B/1.jpg` both end like a loose `1.jpg`, and only one of them can be it.
    spellings, matched = defaultdict(set), defaultdict(list)
    for _, path, photo in found:
        spellings[photo].add(name_key(str(path)))
    for row, path, photo in found:
        if len(spellings[photo]) == 1 or photo in index.whole.get(name_key(str(path)), []):
            matched[photo].append(row)
        else:
            remarks.leave_out(str(path), f"row {row} is not the only one that fits {photo}")
    return Join(column, dict(matched), "file", is_sure=True, remarks=remarks)
