"""Photos labelled by the folders that they lie in.

A photo's chain is the source's own folder (level 0), then the folders down to the photo, without
`train`, `val` and `test`. Reading a layout is choosing the cultivar's level and the stage's.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from unic.errors import UnicError
from unic.intake.records import SPLITS, Known, Labelling, Options, Remarks, Row, Split
from unic.names import looks_like_stage, name_key, some

Chain = tuple[str, ...]


@dataclass(frozen=True)
class _Reading:
    cultivar: int
    stage: int | None = None


def label_by_folders(
    photos: list[str], folder: str | None, options: Options, known: Known, remarks: Remarks
) -> Labelling:
    """`folder` is the name of the source's own folder, which loose photos do not have."""
    chains = {photo: (folder or "", *_folders(photo, known)) for photo in photos}
    tree = _Tree(set(chains.values()), _trunk(list(chains.values())), known)
    usual, other = tree.readings(bool(options.cultivar))
    reading = other if options.swap and other else usual
    if not options.cultivar and not tree.names(reading.cultivar):
        raise UnicError(
            "These photos have no cultivar. Give one, put them in a folder named after it, or add "
            "a label sheet."
        )

    rows = []
    for photo, chain in chains.items():
        if cultivar := options.cultivar or _at(chain, reading.cultivar):
            stage = _at(chain, reading.stage)
            rows.append(Row(photo, cultivar, stage, split=split_of(photo, known)))
        else:
            remarks.leave_out(photo, "it is not in a cultivar's folder")
    remarks.notes += tree.doubts(reading, options)
    layout = _describe(reading, options) + (
        ", split into train and test" if any(row.split for row in rows) else ""
    )
    return Labelling(layout, rows, swappable=other is not None)


def split_of(photo: str, known: Known) -> Split | None:
    """The split that the innermost `train`, `val` or `test` folder above a photo stands for."""
    splits = [SPLITS[name_key(name)] for name in photo.split("/")[:-1] if _is_split(name, known)]
    return splits[-1] if splits else None


def _is_split(name: str, known: Known) -> bool:
    return name_key(name) in SPLITS and name_key(name) not in known.cultivars


def _folders(photo: str, known: Known) -> list[str]:
    return [name for name in photo.split("/")[:-1] if not _is_split(name, known)]


def _at(chain: Chain, level: int | None) -> str | None:
    return chain[level] or None if level is not None and level < len(chain) else None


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
        return sorted({name for chain in self.chains if (name := _at(chain, level))})

    def readings(self, cultivar_given: bool) -> tuple[_Reading, _Reading | None]:
        """The likeliest reading, and the one that swapping gives, if there is one."""
        levels = range(self.trunk, max(map(len, self.chains)))
        forks = len(self.names(self.trunk)) > 1
        if forks and len(levels) > 1 and not self._under_cultivar(levels):
            cultivar = max(levels, key=self._evidence)  # the first, unless known names differ
            stage = max((level for level in levels if level != cultivar), key=self._are_stages)
            return _Reading(cultivar, stage), _Reading(stage, cultivar)

        # One level at most branches. The folder above it is a wrapper, a cultivar or a stage.
        lower = self.trunk if forks or self._are_stages(self.trunk) else self.trunk - 1
        if lower == 0:
            return _Reading(0), None
        upper = lower - 1
        downward = _Reading(upper, lower)
        above = cultivar_given or bool(self.names(upper))
        if above and (self._under_cultivar(range(lower, lower + 1)) or self._are_stages(lower)):
            return downward, None if cultivar_given else _Reading(lower, upper or None)
        # The source's own name is often just "base" or "v2", so its looks alone prove nothing.
        if self._evidence(upper) < 0 or (upper > 0 and self._are_stages(upper)):
            return _Reading(lower, upper), downward
        return _Reading(lower), downward if cultivar_given or (above and upper > 0) else None

    def doubts(self, reading: _Reading, options: Options) -> list[str]:
        """What was a guess, or was passed over."""
        names = self.names(reading.cultivar)
        notes = []
        if options.cultivar:
            if len(names) > 1:
                notes.append(f"The photos in {some(names)} all get the cultivar that you gave.")
        elif len(names) == 1 and reading.cultivar != 1:
            notes.append(f"The folder's name, {some(names)}, is taken as the cultivar.")
        elif all(map(looks_like_stage, names)) and self._evidence(reading.cultivar) <= 0:
            notes.append(
                f"The folders {some(names)} are read as cultivars. If they are stages, swap the "
                "levels or give the cultivar."
            )
        for level in range(self.trunk, max(map(len, self.chains))):
            if level not in (reading.cultivar, reading.stage):
                notes.append(f"The folder names {some(self.names(level))} are not used as labels.")
        return notes

    def _evidence(self, level: int) -> float:
        """Above 0 if a level has known cultivars' names, and below 0 if it has known stages'."""
        keys = [name_key(name) for name in self.names(level)]

        def share(known: Mapping[str, str]) -> float:
            return sum(key in known for key in keys) / max(len(keys), 1)

        return share(self.known.cultivars) - share(self.known.stages)

    def _under_cultivar(self, levels: range) -> bool:
        """Whether the folder above these levels is a known cultivar, and nothing in them is."""
        return self._evidence(levels.start - 1) > 0 >= max(map(self._evidence, levels))

    def _are_stages(self, level: int) -> bool:
        if evidence := self._evidence(level):
            return evidence < 0
        names = self.names(level)
        # Agronomists number the varieties of a trial V1, V2, V3, just like vegetative stages.
        varieties = {"V1", "V2"} <= {*names} and all(re.fullmatch(r"V\d+", n) for n in names)
        return bool(names) and all(map(looks_like_stage, names)) and not varieties


def _describe(reading: _Reading, options: Options) -> str:
    if options.cultivar or reading.cultivar == 0:
        return "Photos of one cultivar" + ("" if reading.stage is None else ", a folder per stage")
    if reading.stage is None:
        return "A folder per cultivar"
    if reading.cultivar < reading.stage:
        return "A folder per cultivar, with a folder per stage inside"
    return "A folder per stage, with a folder per cultivar inside"
