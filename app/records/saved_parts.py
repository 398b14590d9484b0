"""The parts that several kinds of saved result have in common, as they are stored.

Each is copied field by field from the library's class of that meaning, which is free to change.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from unic.findings import Finding
    from unic.intake import Entry, LeftOut
    from unic.measurements import Range


@dataclass(frozen=True)
class SavedFile:
    name: str
    checksum: str
    columns: dict[str, str]  # The user's own.

    @classmethod
    def of(cls, entry: "Entry") -> Self:
        return cls(entry.name, entry.checksum, dict(entry.columns))


@dataclass(frozen=True)
class SavedLeftOut:
    name: str
    reason: str

    @classmethod
    def each(cls, files: Iterable["LeftOut"]) -> list[Self]:
        return [cls(file.name, file.reason) for file in files]


@dataclass(frozen=True)
class SavedStray:
    photo: int  # Its place among the plant's files.
    looks_like: str | None
    probability: float


@dataclass(frozen=True, kw_only=True)
class SavedFinding:
    finding: str  # A key of `BADGES`.
    looks_like: str | None
    probability: float | None
    reason: str
    independent: bool
    rank: int | None
    leaves: int
    more_leaves: int
    strays: list[SavedStray]

    @classmethod
    def of(cls, found: "Finding") -> Self:
        return cls(
            finding=found.finding,
            looks_like=found.looks_like,
            probability=found.probability,
            reason=found.reason,
            independent=found.independent,
            rank=found.rank,
            leaves=found.leaves,
            more_leaves=found.more_leaves,
            strays=[SavedStray(one.photo, one.looks_like, one.probability) for one in found.strays],
        )


@dataclass(frozen=True, kw_only=True)
class SavedRange:
    leaves: int
    mean: float
    deviation: float | None
    least: float
    most: float

    @classmethod
    def of(cls, found: "Range") -> Self:
        return cls(
            leaves=found.leaves,
            mean=found.mean,
            deviation=found.deviation,
            least=found.least,
            most=found.most,
        )
