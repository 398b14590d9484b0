"""What goes into an import, what passes between its steps, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from unic.outlines import Outlines

Split = Literal["train", "test"]
SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "val", "valid", "validation"), "train"),
    **dict.fromkeys(("test", "testing"), "test"),
}


@dataclass(frozen=True)
class Options:
    """What the user says about an import. A name given here labels every photo.

    `swap` exchanges the cultivar and stage folder levels. With `cultivar` and a single level, it
    makes that level the stage.
    """

    cultivar: str | None = None
    stage: str | None = None
    trial: str | None = None
    swap: bool = False
    scale: str | None = None  # as `Scale.parse` takes it


@dataclass(frozen=True)
class Known:
    """A collection's names: the `name_key` of each present or old name -> the present name."""

    cultivars: Mapping[str, str] = field(default_factory=dict)
    stages: Mapping[str, str] = field(default_factory=dict)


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


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


@dataclass(frozen=True)
class Intake:
    """What a source holds. `swappable` says whether `Options.swap` reads it another way.

    Loose photos are not `named`: nothing says which trial they are of.
    """

    name: str
    layout: str
    entries: list[Entry]
    left_out: list[LeftOut]
    notes: list[str]
    swappable: bool
    named: bool = True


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
    plots: tuple[str, ...] = field(default=(), compare=False)  # what a photo's name may start with
    number: int = field(default=0, compare=False)  # the row's place in its sheet, from 1


@dataclass(frozen=True)
class Labelling:
    """The outcome of a layout: one row per labelled photo, whose `file` is the photo's name."""

    layout: str
    rows: list[Row]
    swappable: bool = False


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
