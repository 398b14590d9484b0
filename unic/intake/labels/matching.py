"""Choosing how a sheet's rows are joined to photos, from all the ways that fit."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

from unic.intake.labels import joins, places, positions
from unic.intake.labels.columns import Sheet
from unic.intake.labels.headings import headed, plain
from unic.intake.labels.ids import PathIndex, Spot, id_key
from unic.intake.labels.joins import By, FileIndex, Join
from unic.intake.labels.roles import are_years
from unic.intake.paths import is_photo, suffix
from unic.intake.records import Fact, Remarks

_NEARLY = 0.7  # Of the best join's photos: a column that fits more of them is its rival.
_SHORT = 2  # Digits. Such a number stands in many a name by chance.
_ROW_NUMBERS = re.compile(r"column\d+|unnamed\d+|x|id|index")  # as R, pandas and FielDHub add them


@dataclass(frozen=True)
class Match:
    best: Join = field(default_factory=Join)
    rivals: Sequence[Join] = ()  # They fit as well, and give other rows.
    possible: Sequence[Join] = ()  # If there is no best: those that only the user can vouch for.
    among: int = 0  # the photos that were searched


def match(
    sheet: Sheet, photos: list[str], paths: Sequence[Fact], left_out: list[str], chosen: bool
) -> Match:
    """If the user has `chosen` the column, it has the role of file."""
    folder = PurePosixPath(sheet.file).parent
    below = [photo for photo in photos if PurePosixPath(photo).is_relative_to(folder)]
    indexes = FileIndex(photos, folder if below else joins.HERE), FileIndex(left_out)
    files = [
        joins.by_file(column, sheet.rows, *indexes)
        for column in sheet.columns
        if column.role == "file" or (not chosen and _may_name_files(column, sheet))
    ]
    own = below or photos
    if not any(one.rows for one in files):
        own = places.named_after(sheet, own, paths) or own
    found = _Matching(sheet, own, paths, chosen, files).result()
    return replace(found, among=len(own))


def part_of(join: Join, paths: Sequence[Fact]) -> Fact | None:
    """The folder level or the part of the names that holds just the ids of a join."""
    ids = {photo: id_key(id) for photo, id in join.by_photo(join.column).items()}
    for part in paths:
        if all(id_key(part.values.get(photo, "")) == id for photo, id in ids.items()):
            return part
    return None


def _may_name_files(column: Fact, sheet: Sheet) -> bool:
    return column.role == "none" and (_has_files(column) or positions.names_scans(column, sheet))


def _has_files(column: Fact) -> bool:
    return any(suffix(one) and is_photo(one) for one in column.distinct[:20])


@dataclass
class _Matching:
    sheet: Sheet
    photos: list[str]
    paths: Sequence[Fact]
    chosen: bool
    files: list[Join]

    @cached_property
    def index(self) -> PathIndex:
        plots = next((one.values for one in self.paths if one.role == "plot"), {})
        # A replicate's folder stands in for the plot only where no sheet has a better one.
        plots = {photo: plot for photo, plot in plots.items() if not plot.lower().startswith("rep")}
        return PathIndex(self.photos, plots)

    def result(self) -> Match:
        keys = [one for one in (*self.sheet.columns, *self.sheet.pairs) if self._may_be_key(one)]
        found = [self._narrowed(join) for column in keys for join in self._joins_by(column)]
        found = [join for join in found if join.rows]
        if any(one.rows for one in self.files) and not self.chosen:  # Rows may omit on purpose.
            found = [one for one in found if one.is_sure]
        by_cultivar = [one for one in found if one.column.role == "cultivar"]
        others = [one for one in found if one.column.role != "cultivar"]
        best = max([*self.files, *filter(self._holds, others)], key=self._merit, default=Join())
        named = max(filter(self._holds, by_cultivar), key=self._merit, default=Join())
        if len(named.rows) > 2 * len(best.rows):
            best = named
        if not best.rows and self.chosen:
            best = max(others, key=self._merit, default=best)
        if not best.rows:
            return Match(best, possible=sorted(found, key=self._merit, reverse=True)[:1])
        rivals = [one for one in (*self.files, *others) if self._is_rival(one, best)]
        if not best.is_sure and 2 * _differing(named, best) > len(best.rows):
            rivals.append(named)
        if self.chosen and not part_of(best, self.paths):  # She has no other way to choose it.
            return Match(best)
        return Match(best, rivals)

    def _may_be_key(self, column: Fact) -> bool:
        if self.chosen:
            return column.role == "file"
        if column.role == "cultivar" or Join(column).rank:
            return column.role in ("none", "cultivar", "plot", "plant")
        if column.role == "none" and headed(column.name) not in (None, "cultivar", "file"):
            # A range or a replicate names no plot, but a row that is sown with one entry does.
            is_unique = len(column.distinct) == len(self.sheet.rows)
            return headed(column.name) == "row" and is_unique and not self.sheet.column("plot")
        tells_apart = 2 * len(column.distinct) > len(self.sheet.rows)
        return column.role in ("none", "plot", "plant") and tells_apart

    def _joins_by(self, column: Fact) -> Iterator[Join]:
        """One for each place in the paths where the column's values stand."""
        rows = defaultdict(list)
        for row, value in column.values.items():
            rows[id_key(value)].append(row)
        spots = [(spot, key) for key in rows for spot in self.index.spots.get(key, ())]
        if column.role == "cultivar":  # Beside `Williams_1`, `Williams 82_1` is another one.
            whole = [(spot, key) for spot, key in spots if not spot.runs_on]
            spots = whole if 2 * len(whole) > len(spots) else spots
        spots.sort(key=lambda pair: (pair[0].before + pair[0].after, -len(pair[1])))  # Long first.
        taken: dict[str, list[Spot]] = defaultdict(list)
        by_place: dict[tuple[By, str, int], dict[str, list[str]]] = defaultdict(dict)
        stamped, long_ids = set(), defaultdict(set)
        for spot, key in spots:
            if any(
                one.before <= spot.before and one.after <= spot.after for one in taken[spot.photo]
            ):
                continue
            taken[spot.photo].append(spot)
            by: By = "counter" if spot.counts else "inside" if spot.before else "start"
            own = [
                (by, "before", spot.before),
                *([(by, "after", spot.after)] if spot.before else []),
            ]
            for place in own:
                by_place[place].setdefault(spot.photo, rows[key])
                if (by == "start" and _is_field_books(spot.photo, key)) or (
                    by == "inside" and spot.stamped and spot.after == 1
                ):
                    stamped.add(place)
            if len(key) > _SHORT and not spot.counts:
                long_ids[spot.photo].add(key)

        is_id = bool(Join(column).rank)
        found = [
            Join(column, joined, place[0], is_sure=is_id and place in stamped)
            for place, joined in by_place.items()
        ]
        starts = next((one for one in found if one.by == "start"), Join(column))
        yield from self._starts_or_folders(starts, rows)
        if column.kind == "pair" and starts.rows:
            return
        yield from (one for one in found if one is not starts)
        anywhere = {photo: rows[keys.pop()] for photo, keys in long_ids.items() if len(keys) == 1}
        if len(anywhere) > max((len(one.rows) for one in found), default=0):
            yield Join(column, anywhere, "inside", is_sure=any(one.is_sure for one in found))

    def _starts_or_folders(self, starts: Join, rows: Mapping[str, list[str]]) -> list[Join]:
        """Folders come first, since the files within a plot's folder may be numbered too."""
        if starts.column.role == "cultivar":  # Folders that are named so need no sheet.
            return [starts]
        keys = {p: next(filter(rows.get, own), "") for p, own in self.index.folders.items()}
        folders = Join(starts.column, {p: rows[key] for p, key in keys.items() if key}, "folder")
        if not folders.rows and folders.rank:
            folders = self._within_folders(starts.column, rows)
        if starts.is_sure or len(starts.rows) > 2 * len(folders.rows):
            return [starts]
        if len(starts.rows) <= _NEARLY * len(folders.rows) or not _differing(starts, folders):
            return [folders]
        pairs = {(own[0], photo.rpartition("/")[0]) for photo, own in starts.rows.items()}
        restarts = len(dict(pairs)) < len(pairs)  # Then the names may only count photos.
        return [folders] if restarts and not self._is_borne_out(starts) else [folders, starts]

    def _within_folders(self, column: Fact, rows: Mapping[str, list[str]]) -> Join:
        """As in `101 Ak`. A short number counts only if its row explains another word there."""
        joined = {}
        for photo, words in self.index.in_folder.items():
            if len(keys := [word for word in words if word in rows]) != 1:
                continue
            own = rows[keys[0]]
            cells = (id_key(c.values.get(row, "0")) for c in self.sheet.columns for row in own)
            if len(keys[0]) > _SHORT or any(c in words and not c.isdecimal() for c in cells):
                joined[photo] = own
        return Join(column, joined, "folder")

    def _narrowed(self, join: Join) -> Join:
        """Plots are numbered again at each site, so a photo takes only the rows of its own."""
        kept, remarks = dict(join.rows), Remarks()
        for photo, reason in self._elsewhere.items():
            if kept.pop(photo, None):
                remarks.leave_out(photo, reason)
        for column, by_photo in self._repeated:
            if column is join.column:
                continue
            is_binding = column.role in ("trial", "site") or join.column.kind == "pair"
            for photo, rows in kept.items():
                if own := by_photo.get(photo):
                    fitting = [row for row in rows if id_key(column.values.get(row, "")) in own]
                    kept[photo] = fitting if fitting or is_binding else rows
        plots = set(self.sheet.plot_rows)
        kept = {
            photo: [row for row in rows if row in plots] or rows for photo, rows in kept.items()
        }
        kept = {photo: rows for photo, rows in kept.items() if rows}
        return replace(join, rows=kept, remarks=remarks)

    @cached_property
    def _elsewhere(self) -> dict[str, str]:
        return dict(places.elsewhere(self.sheet, self.paths, self.index.words))

    @cached_property
    def _repeated(self) -> list[tuple[Fact, dict[str, set[str]]]]:
        """The columns whose values stand in the photos' paths, with each photo's."""
        levels = [one for one in self.paths if one.kind == "folder"]
        found = []
        for column in self.sheet.columns:
            is_place = column.role in ("trial", "site")
            if not (is_place or column.role in ("none", "stage", "cultivar")):
                continue
            listed = set(map(id_key, column.distinct))
            yearly = is_place and are_years(column.distinct)
            by_photo = defaultdict(set)
            for level in levels:
                keys = {name: level_key(name, column) for name in level.distinct}
                if not is_place and not set(keys.values()) <= listed:
                    continue
                if column.role == "cultivar" and all(map(str.isdecimal, keys.values())):
                    continue  # Entries and plots may both be numbered.
                for photo, name in level.values.items():
                    if keys[name] in listed:
                        by_photo[photo].add(keys[name])
            words = {key for key in listed if yearly or not key.isdecimal()}
            for photo, own in self.index.words.items():
                is_told = photo in by_photo or column.role == "cultivar"  # A name may be mistyped.
                if not is_told and (named := own & words):
                    by_photo[photo] = named
            if by_photo:
                found.append((column, dict(by_photo)))
        return found

    def _holds(self, join: Join) -> bool:
        """Whether it is unlikely enough to be chance that it may be taken without a question."""
        if join.by == "counter":
            return False
        if self.chosen:
            return True
        if self._defies_folders(join) or (join.column.kind, join.by) == ("pair", "inside"):
            return False
        if join.is_sure:
            return True
        ids = [id_key(join.column.values[rows[0]]) for rows in join.rows.values()]
        if not all(map(str.isdecimal, ids)):
            return True
        are_long = min(map(len, ids)) > _SHORT
        if join.by == "inside":
            fits_all = len(join.rows) >= 0.9 * len(self.photos)
            return self._is_borne_out(join) or bool(join.rank and are_long and fits_all)
        if join.column.role == "cultivar":
            return are_long or join.column.values[next(iter(join.rows.values()))[0]][0] == "0"
        if join.rank and are_long:
            return True
        if _ROW_NUMBERS.fullmatch(plain(join.column.name)) and self.sheet.column("plot"):
            return are_long or self._is_borne_out(join)
        names_other_files = any(_has_files(one.column) and not one.rows for one in self.files)
        return not (names_other_files or self._may_count(join, set(ids)))

    def _defies_folders(self, join: Join) -> bool:
        """Whether it gives most photos another cultivar than the one that their folder is."""
        for column, by_photo in self._repeated:
            if column.role == "cultivar":
                given = join.by_photo(column).items()
                others = [
                    p for p, name in given if p in by_photo and id_key(name) not in by_photo[p]
                ]
                return 2 * len(others) > len(join.rows)
        return False

    def _may_count(self, join: Join, ids: set[str]) -> bool:
        """Whether the folders may be the replicates, or the names number more than the rows."""
        if join.by == "folder":
            blocks = self.sheet.headed("block") or Fact("", {})
            return ids == set(map(id_key, blocks.distinct)) and len(ids) < len(join.column.distinct)
        stems = {id_key(PurePosixPath(photo).stem) for photo in self.photos}
        return "1" in stems and ids < stems and all(map(str.isdecimal, stems))

    def _is_borne_out(self, join: Join) -> bool:
        """Whether the rows explain another part of every path too, such as the replicate."""

        def explains(column: Fact) -> bool:
            seen = set()
            for photo, rows in join.rows.items():
                key = id_key(column.values.get(rows[0], ""))
                if key not in self.index.words[photo] and key not in self.index.folders[photo]:
                    return False
                seen.add((key, id_key(join.column.values[rows[0]])))
            return len(dict(seen)) > 1 and any(key != own for key, own in seen)

        is_plain = join.by != "file" and join.column.kind != "pair"
        return is_plain and any(map(explains, self.sheet.columns))

    def _merit(self, join: Join) -> tuple[int, bool, bool, int, int]:
        usable = len(join.without_conflicts(self.sheet, Remarks()).rows)
        return usable, join.by == "file", self._is_borne_out(join), join.rank, len(join.rows)

    def _is_rival(self, one: Join, best: Join) -> bool:
        if not _differing(one, best):
            return False
        if self._is_borne_out(best) and not self._is_borne_out(one):
            return False
        if one.rank < best.rank or (one.column.kind == "pair" and one.by == "inside"):
            return False
        if one.by == "counter":  # Unless it numbers exactly the plots, where the best does not.
            has_all = _rows_of(one) == len(self.sheet.rows) > _rows_of(best)
            are_bare = not any(re.search("[a-z]", PurePosixPath(p).stem.lower()) for p in one.rows)
            return not self.chosen and has_all and are_bare and len(one.rows) >= len(best.rows)
        if one.by == "inside" or one.column.kind == "pair":
            return len(one.rows) >= len(best.rows)
        if best.by == "inside" and one.column is best.column:
            return True
        return len(one.rows) > _NEARLY * len(best.rows)


def level_key(name: str, column: Fact) -> str:
    """A folder's name as a column would have it: `Rep 2` is the 2 under “Replicate”."""
    number = name[len(name.rstrip("0123456789")) :]
    word = name.removesuffix(number).rstrip(" _.#-")
    means_it = headed(word) and headed(word) == headed(column.name)
    is_bare = next(iter(column.values.values()), "").isdecimal()
    if number and is_bare and (means_it or word.lower() == column.name.lower()):
        return id_key(number)
    return id_key(name)


def _is_field_books(photo: str, key: str) -> bool:
    """`<plot>_<trait>_<time>`"""
    return bool(re.match(f"{re.escape(key)}_.*_", id_key(PurePosixPath(photo).stem)))


def _differing(one: Join, best: Join) -> int:
    """How many photos the two give different rows."""
    shared = (photo for photo in one.rows if photo in best.rows)
    return sum(set(one.rows[photo]).isdisjoint(best.rows[photo]) for photo in shared)


def _rows_of(join: Join) -> int:
    return len({row for rows in join.rows.values() for row in rows})
