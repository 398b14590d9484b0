"""The facts in a photo's path: the folders that it lies in, and the parts of its name.

A photo's chain is the source's own folder (level 0), then the folders down to the photo, without
`train`, `val` and `test`.
"""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

from unic.errors import UnicError
from unic.intake.labels.roles import are_stages, are_years, cultivar_evidence, share_known
from unic.intake.records import SPLITS, Fact, Known, Options
from unic.names import looks_like_stage, name_key

Chain = tuple[str, ...]
OWN = "folder 0"
_MOST_PARTS = 6
_UNIT = re.compile(r"(plot|plant|rep|tree|vine)[ _.#-]*(no\.? ?)?\d+", re.IGNORECASE)
_COUNTER = re.compile(r"[\s_.-]*\(\d+\)$|[\s_.-]+\d+$|(?<=[^\W\d_])\d+$")
_UNTELLING = re.compile(  # what cameras, scanners and copying write, and dates
    r"[\dt]*|p\d{7}|(_?dsc[a-z]?|img[a-z]?|[a-z]?img|pxl|mvimg|dji|gopr|sam|pic|pict|picture|photo|foto|image"
    r"|scan|scanned|page|whatsapp|screenshot|signal|at|am|pm|wa|mp|hdr|burst|copy|edited|of|leaf|s"
    r"|plant|plot|rep|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust"
    r"|tember|ober|ember)?)\d*"
)


@dataclass(frozen=True)
class _Levels:
    cultivar: int
    stage: int | None = None


def folder_facts(
    photos: list[str], folder: str | None, options: Options, known: Known
) -> list[Fact]:
    """`folder` is the name of the source's own folder, which an upload's paths begin with."""
    chains, splits = {}, dict[str, str]()
    for photo in photos:
        above = photo.split("/")[:-1]
        own = [n for n in above if name_key(n) in SPLITS and name_key(n) not in known.cultivars]
        chains[photo] = (folder or "", *(name for name in above if name not in own))
        splits.update(zip([photo], own[-1:], strict=False))
    levels = [
        {photo: chain[level] for photo, chain in chains.items() if any(chain[level : level + 1])}
        for level in range(max(map(len, chains.values())))
    ]
    roles = {} if options.swap else _other_roles([[*{*one.values()}] for one in levels], known)
    left = [level for level in range(len(levels)) if level not in roles]
    rest = [tuple(chain[i] for i in left if i < len(chain)) for chain in chains.values()]
    usual, other = _Tree(set(rest), _trunk(rest), known).readings(bool(options.cultivar))
    if options.swap and not other and usual.stage is None:
        raise UnicError("These photos have no two folder levels to swap, so leave out --swap.")
    chosen = other if options.swap and other else usual
    roles[left[chosen.cultivar]] = "cultivar"
    roles |= {} if chosen.stage is None else {left[chosen.stage]: "stage"}
    uploaded = not folder and len({photo.partition("/")[0] for photo in photos}) == 1
    facts = [
        Fact(f"folder {level - uploaded}", values, roles.get(level, "none"), "folder")
        for level, values in enumerate(levels)
    ]
    return [one for one in (*facts, Fact("split folder", splits, "split", "folder")) if one.values]


def name_facts(photos: list[str]) -> list[Fact]:
    """The name without its last number, and its parts between underscores, or else hyphens."""
    stems = {photo: PurePosixPath(photo).stem for photo in photos}
    names = {photo: name for photo, stem in stems.items() if (name := _COUNTER.sub("", stem))}
    facts = [Fact("name", names, kind="name")]
    for separator in "_-":
        parts = {photo: stem.split(separator) for photo, stem in stems.items()}
        if (fewest := min(map(len, parts.values()))) < 2:
            continue
        for place in range(min(_MOST_PARTS, fewest)):
            if (values := {p: own[place] for p, own in parts.items() if own[place]}) != names:
                facts.append(Fact(f"name {place + 1}", values, kind="name"))
        break
    return facts


def telling_names(photos: list[str], folder: str, known: Known) -> list[str]:
    """The words that the photos' names group by, if there are several."""
    groups, counted = Counter[str](), True
    for stem in (PurePosixPath(photo).stem for photo in photos):
        words = re.split(r"[\s_.()-]+", _COUNTER.sub("", stem))
        kept = [w for w in words if not _UNTELLING.fullmatch(w.lower()) and not looks_like_stage(w)]
        kept = words if kept else []  # Then its numbers tell too, as in PI 548402.
        kept = [w for w in kept if w.isdigit() or not _UNTELLING.fullmatch(w.lower())]
        own = folder and name_key(folder) in (
            *map(name_key, words),
            name_key(_COUNTER.sub("", stem)),
        )
        groups[folder if own else " ".join(kept)] += 1
        counted &= bool(re.search(r"[\s_(-]\d{1,3}\)?$", stem))
    del groups[""]
    if share_known(groups, known.cultivars) <= 0.5:
        grouped = 2 * sum(count for count in groups.values() if count > 1) > len(photos)
        worded = len(groups) > 2 and all(re.fullmatch(r"[^\W\d_]{2,}.{0,3}", w) for w in groups)
        if not (grouped or counted or worded) or (name_key(folder) in known.cultivars):
            return []
    return list(groups) if len(groups) > 1 else []


def _other_roles(levels: list[list[str]], known: Known) -> dict[int, str]:
    """The levels of years, plots and plants, where another is left that can be the cultivar's."""
    roles: dict[int, str] = {}
    for level, names in enumerate(levels):
        if not level or share_known(names, {**known.cultivars, **known.stages}):
            continue
        if are_years(names) and "trial" not in roles.values():
            roles[level] = "trial"
        elif all(map(_UNIT.fullmatch, names)):
            roles[level] = "plot" if names[0].lower().startswith(("plot", "rep")) else "plant"
    left = [n for level, n in enumerate(levels) if level and level not in roles]
    if any(not are_stages(names, known) for names in left):
        return roles
    return {level: role for level, role in roles.items() if role != "trial"}


def _trunk(chains: list[Chain]) -> int:
    """How many levels come before the folders branch. A few stray photos do not end the trunk."""
    length = 1
    while True:
        below = Counter(name_key(chain[length]) for chain in chains if len(chain) > length)
        if len(below) != 1 or below.total() < sum(len(chain) == length for chain in chains):
            return length
        length += 1


@dataclass(frozen=True)
class _Tree:
    chains: set[Chain]
    trunk: int
    known: Known

    def names(self, level: int) -> list[str]:
        return sorted({name for chain in self.chains for name in chain[level : level + 1] if name})

    def readings(self, cultivar_given: bool) -> tuple[_Levels, _Levels | None]:
        """The likeliest reading, and the one that swapping gives, if there is one."""
        levels = range(self.trunk, max(map(len, self.chains)))
        forks = len(self.names(self.trunk)) > 1
        if forks and len(levels) > 1 and not self._under_cultivar(levels):
            cultivar = max(levels, key=self._evidence)  # the first, unless known names differ
            stage = max((level for level in levels if level != cultivar), key=self._are_stages)
            swapped = _Levels(stage, cultivar)
            dated = all(re.fullmatch(r"20\d\d([-_.]\d\d){2}", n) for n in self.names(cultivar))
            if (dated or self._are_stages(cultivar)) and not self._are_stages(stage):
                return swapped, swapped
            return _Levels(cultivar, stage), swapped

        # One level at most branches. The folder above it is a wrapper, a cultivar or a stage.
        lower = self.trunk if forks or self._are_stages(self.trunk) else self.trunk - 1
        if lower == 0:
            return _Levels(0), None
        upper = lower - 1
        downward = _Levels(upper, lower)
        above = cultivar_given or bool(self.names(upper))
        if above and (self._under_cultivar(range(lower, lower + 1)) or self._are_stages(lower)):
            return downward, None if cultivar_given else _Levels(lower, upper or None)
        # The source's own name is often just "base" or "v2", so its looks alone prove nothing.
        if self._evidence(upper) < 0 or (upper > 0 and self._are_stages(upper)):
            return _Levels(lower, upper), downward
        return _Levels(lower), downward if cultivar_given or (above and upper > 0) else None

    def _evidence(self, level: int) -> float:
        return cultivar_evidence(self.names(level), self.known)

    def _under_cultivar(self, levels: range) -> bool:
        """Whether the folder above these levels is a known cultivar, and nothing in them is."""
        return self._evidence(levels.start - 1) > 0 >= max(map(self._evidence, levels))

    def _are_stages(self, level: int) -> bool:
        return are_stages(self.names(level), self.known)
