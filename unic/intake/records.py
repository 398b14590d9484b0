"""What goes into an import, what passes between its steps, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from unic.errors import UnicError
from unic.outlines import Outlines

Split = Literal["train", "test"]
SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "val", "valid", "validation"), "train"),
    **dict.fromkeys(("test", "testing"), "test"),
}
LABELS = ("cultivar", "stage", "plot", "plant", "trial", "split")
ROLES = (*LABELS, "file", "scale", "checksum", "none")  # A column that is the file joins the rows.
WHICH = "--as FACT=cultivar, or --cultivar NAME"


@dataclass(frozen=True)
class Options:
    """What the user says about an import. A name given here labels every photo.

    `swap` exchanges the cultivar and stage folder levels. With `cultivar` and a single level, it
    makes that level the stage. Of two `roles` that clash, the later counts.
    """

    cultivar: str | None = None
    stage: str | None = None
    trial: str | None = None
    swap: bool = False
    scale: str | None = None  # as `Scale.parse` takes it
    roles: Mapping[str, str] = field(default_factory=dict)  # by the fact's name
    encoding: str | None = None  # of text that is not Unicode


@dataclass(frozen=True)
class Known:
    """A collection's names: the `name_key` of each present or old name -> the present name."""

    cultivars: Mapping[str, str] = field(default_factory=dict)
    stages: Mapping[str, str] = field(default_factory=dict)
    readings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # roles, by shape


@dataclass(frozen=True)
class Entry:
    """A photo that can be decoded, with its labels. `name` is its path as the user knows it."""

    name: str
    path: Path
    checksum: str
    size: int
    cultivar: str
    stage: str | None
    plant: str | None
    trial: str | None
    split: Split
    outlines: Outlines | None = field(default=None, compare=False)  # If they are not to be found.
    scale: float | None = None  # pixels a centimetre
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)  # those with no role


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


@dataclass(frozen=True)
class Fact:
    """A folder level, a part of the file names, a column, or a whole sheet."""

    name: str
    values: Mapping[str, str]  # by photo; a photo may lack one
    role: str = "none"
    kind: Literal["folder", "name", "column", "sheet"] = "column"

    @property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.values.values()))

    @property
    def choices(self) -> tuple[str, ...]:
        return {"sheet": ("sheet", "none"), "column": ROLES}.get(self.kind, (*LABELS, "none"))


class Question(UnicError):
    """The import would have to guess. `text` says why; the message adds the terminal's flags."""

    def __init__(self, text: str, facts: Sequence[Fact] = (), flags: str = WHICH) -> None:
        super().__init__(f"{text} Settle it with {flags}.")
        self.text, self.facts = text, facts


class Unlabelled(Question):
    """Nothing at all in the source could be the cultivar."""


@dataclass(frozen=True)
class Intake:
    """What a source holds. Loose photos are not `named`: nothing says which trial they are of."""

    name: str
    layout: str
    entries: list[Entry]
    left_out: list[LeftOut]
    notes: list[str]
    facts: list[Fact]
    named: bool = True
    reading: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # for `Known.readings`
    absent: Sequence["Row"] = ()  # What was claimed for photos or plots that gave no entry.


@dataclass(frozen=True, slots=True)
class Row:
    """The labels claimed for a file, as written: by a row of a sheet, or by its folders."""

    file: str | None = None
    cultivar: str | None = None
    stage: str | None = None
    plant: str | None = None
    trial: str | None = None
    split: Split | None = None
    checksum: str | None = None
    scale: float | None = None
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)
    number: int = field(default=0, compare=False)  # the row's place in its sheet, from 1


@dataclass
class Remarks:
    """What the steps of an import have to tell the user."""

    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out.append(LeftOut(name, reason))

    def note_each(self, notes: list[str], most: int = 20) -> None:
        """Add notes of one kind, cut short so that they cannot bury the others."""
        self.notes += notes[:most]
        if len(notes) > most:
            self.notes.append(f"There are {len(notes) - most:,} more like that.")


NO_OPTIONS, NOTHING_KNOWN = Options(), Known()
