"""What goes into an import, what passes between its steps, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from unic.accessions import Accession
from unic.outlines import Outlines

Split = Literal["train", "test"]
SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "val", "valid", "validation"), "train"),
    **dict.fromkeys(("test", "testing"), "test"),
}
LABELS = ("cultivar", "stage", "plot", "plant", "trial", "site", "split")
# A column that is the file joins the rows, and a position gives a row to one leaf of a scan.
ROLES = (*LABELS, "file", "position", "scale", "checksum", "none")
LABEL = "label in the photo"
_TITLES = {
    "folder 0": "The folder that you chose",
    "folder 1": "The folders inside it",
    "split folder": "The training and test folders",
    "name": "The file’s name",
    LABEL: "The barcode in the photo",
}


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
    unnamed: str | None = None  # The cultivar of photos that have none, which are else left out.
    each_leaf: bool = False  # Whether each leaf of a scan is a plant of its own.
    outlines: Mapping[str, Outlines] = field(default_factory=dict)  # of scans, by checksum

    def with_role(self, fact: str, role: str) -> "Options":
        earlier = {name: one for name, one in self.roles.items() if name != fact}
        return replace(self, roles=earlier | {fact: role})


@dataclass(frozen=True)
class Known:
    """A collection's names: the `name_key` of each present or old name -> the present name."""

    cultivars: Mapping[str, str] = field(default_factory=dict)
    stages: Mapping[str, str] = field(default_factory=dict)
    readings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # roles, by shape


@dataclass(frozen=True)
class Scan:
    """An image whose leaves count one by one."""

    name: str
    path: Path
    checksum: str
    size: int
    outlines: Outlines  # in reading order
    labels: Mapping[int, str | None]  # For each outline, its number and the cultivar claimed.
    held_back: str | None = None  # Why none of its leaves is used.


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
    scan: Scan | None = field(default=None, compare=False)  # That this leaf was cut from.
    # As they were written, where `cultivar` and `stage` are as the collection spells them.
    given_cultivar: str | None = field(default=None, compare=False)
    given_stage: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


@dataclass(frozen=True)
class Fact:
    """A folder level, a part of the file names, a column, a pair of columns, or a whole sheet."""

    name: str
    values: Mapping[str, str]  # by photo; a photo may lack one
    role: str = "none"
    kind: Literal["folder", "name", "column", "pair", "sheet"] = "column"

    @property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.values.values()))

    @property
    def choices(self) -> tuple[str, ...]:
        if self.kind == "sheet":
            return ("sheet", "none")
        return ROLES if self.kind in ("column", "pair") else (*LABELS, "none")

    @property
    def title(self) -> str:
        """What the user would call it."""
        if self.kind in ("column", "pair", "sheet"):
            noun = "columns" if self.kind == "pair" else self.kind
            return f"The {noun} “{self.name}”"
        if self.name in _TITLES:
            return _TITLES[self.name]
        number = self.name.split()[-1]
        if self.kind == "folder":
            return f"The folders {number} levels down"
        return f"Part {number} of the file’s name"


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
    scans: Sequence[Scan] = ()  # Those that are held back come first.
    accessions: Mapping[str, Accession] = field(default_factory=dict)  # by cultivar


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
    original: str | None = field(default=None, compare=False)  # the name before a photo export
    position: int | None = None  # of its leaf in the file, from 1
    given_cultivar: str | None = field(default=None, compare=False)  # before it was respelled


@dataclass
class Remarks:
    """What the steps of an import have to tell the user, and the collection is to remember."""

    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    readings: dict[str, dict[str, str]] = field(default_factory=dict)  # for `Known.readings`

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out.append(LeftOut(name, reason))

    def note_each(self, notes: list[str], most: int = 20) -> None:
        """Add notes of one kind, cut short so that they cannot bury the others."""
        self.notes += notes[:most]
        if len(notes) > most:
            self.notes.append(f"There are {len(notes) - most:,} more like that.")


NO_OPTIONS, NOTHING_KNOWN = Options(), Known()
