"""Finding the photos that the rows of a sheet speak of."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

from unic.intake.labels.columns import Sheet
from unic.intake.labels.roles import are_years, headed, plain
from unic.intake.paths import OUTSIDE, is_photo, leads_outside, portable, suffix
from unic.intake.records import LABELS, Fact, Remarks
from unic.names import name_key, some

Starts = dict[str, list[str]]  # by photo
_HERE = PurePosixPath()
_UNSAFE = re.compile(r'[\\/:*?"<>|]')  # In a file's name, Field Book writes these as `_`.
_UNIQUE = re.compile("dbid$|^unique|^plotid$")  # By such a column it names its photos.


@dataclass(frozen=True)
class Join:
    column: Fact = field(default_factory=lambda: Fact("", {}))
    rows: Mapping[str, list[str]] = field(default_factory=dict)  # by photo
    by_file: bool = False  # Otherwise the values start the photos' names, or are their folders.
    remarks: Remarks = field(default_factory=Remarks)
    among: int = 0  # the photos that were searched
    rivals: Sequence[str] = ()  # Columns that fit as well, and give other rows.

    @cached_property
    def is_sure(self) -> bool:
        """By file, or as Field Book's `<plot>_<trait>_<timestamp>`. Else it may be chance."""
        starts = self.by_photo(self.column).items() if self.rank else ()
        named = (re.match(f"{re.escape(_key(v))}_.*_", _key(portable(p).stem)) for p, v in starts)
        return self.by_file or any(named)

    @property
    def rank(self) -> int:
        unique = bool(_UNIQUE.search(plain(self.column.name)))
        return 4 * self.by_file + (2 * unique or headed(self.column.name) in ("plot", "plant"))

    def by_photo(self, column: Fact) -> dict[str, str]:
        return {p: column.values[r[0]] for p, r in self.rows.items() if r[0] in column.values}

    def without_conflicts(self, sheet: Sheet, remarks: Remarks) -> "Join":
        """In the order of the rows. Of those that name one file, the first counts."""
        labels, kept = [c.values for c in sheet.columns if c.role in LABELS], {}
        for photo, (first, *more) in sorted(self.rows.items(), key=lambda pair: int(pair[1][0])):
            other = next((r for r in more for c in labels if c.get(r) != c.get(first)), None)
            if other and not self.by_file:
                remarks.leave_out(photo, f"rows {first} and {other} label its plot differently")
                continue
            if other:
                remarks.notes.append(f"Conflict: rows {first} and {other} differ on {photo}.")
            kept[photo] = [first]
        return replace(self, rows=kept)


def best_join(sheet: Sheet, photos: list[str], chosen: bool, plots: Mapping[str, str]) -> Join:
    """By the column that matches most photos. If one is `chosen`, that has the role of file.

    `plots` are those that the photos' paths are known to give.
    """
    folder = PurePosixPath(sheet.file).parent
    below = [photo for photo in photos if PurePosixPath(photo).is_relative_to(folder)]
    index, starts = FileIndex(photos, folder if below else _HERE), _starts(below or photos, plots)
    joins = []
    for column in sheet.columns:
        named = any(suffix(one) and is_photo(one) for one in column.distinct[:20])
        if column.role == "file" or (named and not chosen and column.role == "none"):
            joins.append(_by_file(column, sheet.rows, index))
        tells_apart = Join(column).rank or 2 * len(column.distinct) > len(sheet.rows)
        if (
            column.role == "file"
            if chosen
            else column.role in ("none", "plot", "plant") and tells_apart
        ):
            joins.append(_in_own_trial(_by_start(column, *starts), sheet))
    if any(one.by_file and one.rows for one in joins) and not chosen:  # Rows may omit on purpose.
        joins = [one for one in joins if one.is_sure]

    def merit(join: Join) -> tuple[int, int, int]:
        return len(join.without_conflicts(sheet, Remarks()).rows), join.rank, len(join.rows)

    best = max(joins, key=merit, default=Join())
    rivals = [
        *best.rivals,
        *(j.column.name for j in joins if j.rank >= best.rank and _differ(j, best)),
    ]
    return replace(best, among=len(below or photos), rivals=rivals)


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


def _by_file(column: Fact, rows: list[str], index: FileIndex) -> Join:
    found, remarks = [], Remarks()
    for row in rows:
        path = portable(written := column.values.get(row, ""))
        photos = [] if ".." in path.parts else index.find(path)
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
    return Join(column, dict(matched), True, remarks)


def _key(text: str) -> str:
    """Plot 7 may be padded to 007 in a name, and written 7.0 by a script."""
    return re.sub(r"^0+(?=\d)|(?<=\d)\.0$", "", _UNSAFE.sub("_", name_key(text)))


def _starts(photos: list[str], plots: Mapping[str, str]) -> tuple[Starts, Starts]:
    """Each photo's folders, the innermost first; and the starts of its name, longest first."""
    folders, names = {}, {}
    for photo in photos:
        *above, stem = PurePosixPath(photo).with_suffix("").parts
        ends = [cut.start() for cut in re.finditer(r"[_ (.-]|(?<=\d)[a-z]?$|$", stem)]
        known = [plots[photo]] if photo in plots else []
        folders[photo] = _keys(known or above[::-1])
        names[photo] = _keys(known or [stem[:end] for end in reversed(ends) if end])
    return folders, names


def _keys(texts: list[str]) -> list[str]:
    return [_key(one) for text in texts for one in (text, re.sub(r"(?i)^plot[ _-]*", "", text))]


def _by_start(column: Fact, *starts: Starts) -> Join:
    """Folders come first, since the files within a plot's folder may be numbered too."""
    rows = defaultdict(list)
    for row, value in column.values.items():
        rows[_key(value)].append(row)
    firsts = ({p: next(filter(rows.get, keys), "") for p, keys in one.items()} for one in starts)
    in_folders, by_name = (Join(column, {p: rows[k] for p, k in f.items() if k}) for f in firsts)
    named = by_name.is_sure or len(by_name.rows) > 2 * len(in_folders.rows)
    if named or not _differ(by_name, in_folders):
        return by_name if named else in_folders
    places = {(rows[0], portable(photo).parent) for photo, rows in by_name.rows.items()}
    restarts = len(dict(places)) < len(places)  # Then the names only count a folder's photos.
    return in_folders if restarts else replace(in_folders, rivals=["the files' names"])


def _differ(one: Join, best: Join) -> bool:
    """Whether it fits nearly as many photos, and gives some of them other rows."""
    others = (rows[0] not in best.rows.get(photo, rows) for photo, rows in one.rows.items())
    return len(one.rows) > 0.7 * len(best.rows) and any(others)


def _in_own_trial(join: Join, sheet: Sheet) -> Join:
    """Plots are numbered again in each trial, so a trial's folder takes only its own rows."""
    trials = sheet.column("trial") or Fact("", {})
    keys, kept = {row: _key(trial) for row, trial in trials.values.items()}, {}
    listed, yearly = set(keys.values()), are_years(trials.distinct)
    for photo, rows in join.rows.items():
        above = map(_key, photo.split("/")[:-1])
        own = {name for name in above if name in listed or (yearly and are_years([name]))}
        kept[photo] = [row for row in rows if not own or keys.get(row) in own]
    return replace(join, rows={photo: rows for photo, rows in kept.items() if rows})
