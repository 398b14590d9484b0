"""Where in a photo's path an id may stand: in a folder, or between separators in its name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from unic.names import name_key

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAYS = (
    r"20\d\d[-_.]\d\d[-_.]\d\d",
    r"\d\d?[-.]\d\d?[-.]20\d\d",
    r"\d\d_\d\d_20\d\d(?![-_.][01]\d[-_.][0-3]\d)",  # Or else it is two numbers before a date.
    r"\d\d[-.]\d\d[-.]\d\d",
    rf"(?:\d\d?[-. ]{_MONTH}|{_MONTH}[-. ]\d\d?,?)[-. ]20\d\d",
)
DATE = re.compile(rf"(?:{'|'.join(_DAYS)})(?:[ _t-]\d\d(?:[-_.]\d\d){{2}}(?:\.\d+)?)?(?!\d)", re.I)
_WORD = re.compile(rf"{DATE.pattern}|[^_ ().,-]+", re.I)  # A date is one word: its day is no id.
_CAMERA = re.compile(r"img|dsc[a-z]?|pxl|dji|sam|pict?|scan|page")
_UNSAFE = re.compile(r'[\\/:*?"<>|]')  # In a file's name, Field Book writes these as `_`.
_DAY_FOLDERS = re.compile(r"(?<![^/])(20\d\d)[/_-](0[1-9]|1[0-2])/([0-2]\d|3[01])/")
_RUNS_ON = re.compile(r" \d+[a-z]?_")
_LONGEST = 8  # words in an id that does not begin the name


class Spot(NamedTuple):
    """A run of words in a photo's name."""

    photo: str
    before: int  # words
    after: int
    counts: bool = False  # Whether it seems to be the photo's own number.
    stamped: bool = False  # Whether a time follows, as in the names that Field Book gives.
    runs_on: bool = False  # Whether what follows may be the rest of a longer name.


def id_key(text: str) -> str:
    """Plot 7 may be padded to 007 in a name, written 7.0 by a script, or typed at full width."""
    narrow = unicodedata.normalize("NFKC", name_key(text))
    return re.sub(r"^0+(?=\d)|(?<=\d)\.0$", "", _UNSAFE.sub("_", narrow))


class PathIndex:
    """Photos by the ids that their paths may hold. Those with known `plots` hold no others."""

    def __init__(self, photos: list[str], plots: Mapping[str, str]) -> None:
        self.folders: dict[str, list[str]] = {}  # by photo, the innermost first
        self.spots: dict[str, list[Spot]] = defaultdict(list)  # by id
        self.words: dict[str, set[str]] = {}  # by photo: every run of words in its path
        self.in_folder: dict[str, frozenset[str]] = {}  # by photo: those in its own folder's name
        stems = {photo: name_key(PurePosixPath(photo).stem) for photo in photos}
        words = {photo: list(_WORD.finditer(stem)) for photo, stem in stems.items()}
        counters = _counters({photo: [one[0] for one in own] for photo, own in words.items()})
        for photo in photos:
            dated = _DAY_FOLDERS.sub(r"\1/\1-\2-\3/", photo)  # `2025/07/10/` holds no plot 10.
            above = [plots[photo]] if photo in plots else dated.split("/")[-2::-1]
            self.folders[photo] = [key for name in above for key in _keys(name)]
            runs = list(_runs(photo, stems[photo], words[photo], counters))
            self.words[photo] = {key for key, _ in runs}.union(*map(_words_of, above))
            self.in_folder[photo] = _words_of(above[0] if above else "")
            if photo in plots:
                runs = [(key, Spot(photo, 0, 0)) for key in _keys(plots[photo])]
            for key, spot in runs:
                self.spots[key].append(spot)


@lru_cache(maxsize=256)
def _words_of(folder: str) -> frozenset[str]:
    name = name_key(folder)
    return frozenset(key for key, _ in _runs("", name, list(_WORD.finditer(name)), set()))


def _keys(text: str) -> set[str]:
    key = id_key(text)
    return {key, id_key(key[4:].lstrip(" _-"))} if key.startswith("plot") else {key}


def _runs(
    photo: str, stem: str, words: list[re.Match[str]], counters: set[tuple[str, int]]
) -> Iterator[tuple[str, Spot]]:
    stamped = bool(words and DATE.fullmatch(words[-1][0]))
    yield id_key(stem), Spot(photo, 0, 0)
    if re.search(r"\d[a-z]$", stem):  # 101a and 101b
        yield from ((key, Spot(photo, 0, 1, runs_on=True)) for key in _keys(stem[:-1]))
    for first, word in enumerate(words):
        for last in range(first, min(first + _LONGEST, len(words)) if first else len(words)):
            counts = first == last and (photo, first) in counters
            runs_on = bool(_RUNS_ON.match(stem, words[last].end()))
            spot = Spot(photo, first, len(words) - 1 - last, counts, stamped, runs_on)
            text = stem[word.start() : words[last].end()]
            closed = text + ")" * (text.count("(") - text.count(")"))
            yield from ((key, spot) for key in _keys(closed))


def _counters(words: Mapping[str, list[str]]) -> set[tuple[str, int]]:
    """The numbers that follow a camera's word, or that start again after most beginnings."""
    runs: dict[tuple[str, ...], list[tuple[str, int]]] = defaultdict(list)
    found = set()
    for photo, own in words.items():
        beginning: list[str] = []
        for place, word in enumerate(own):
            if place and word.isdecimal():
                runs[tuple(beginning)].append((photo, int(word)))
                if _CAMERA.fullmatch(own[place - 1]) and place == len(own) - 1:
                    found.add((photo, place))
            beginning.append("" if DATE.fullmatch(word) else word)
    lowest = {start: min(number for _, number in run) for start, run in runs.items()}
    every = Counter(len(start) for start in runs)
    from_one = Counter(len(start) for start, number in lowest.items() if number <= 1)
    for start, run in runs.items():
        if lowest[start] < 10 and 2 * from_one[len(start)] > every[len(start)]:
            found |= {(photo, len(start)) for photo, _ in run}
    return found
