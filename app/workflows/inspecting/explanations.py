"""Why this answer: a leaf's measurements beside those of each candidate's taught leaves."""

from dataclasses import dataclass
from typing import Any

from app.display.answers import naming
from app.display.portraits import portraits
from app.display.tables import Table
from app.home import Home
from app.records.saved_parts import SavedRange
from app.records.serving import active_model
from app.workflows import saved_results
from app.workflows.answering.identify import Identified, leading
from app.workflows.inspecting.leaf_measurements import NO_DUS, Trait
from app.workflows.saved_results import Album, Filed
from unic import measurements
from unic.errors import UnicError
from unic.measurements import SIZED, Measured
from unic.progress import Progress, quiet

PHOTOS = 12  # of each candidate
OVERLAID = 5
SHOWN = (
    "length",
    "width",
    "area",
    "perimeter",
    "length_to_width",
    "tip_angle",
    "base_angle",
    "lobing",
    "width_at_25",
    "width_at_50",
    "width_at_75",
)
_HEADER = (
    "File",
    "Trait",
    "This leaf",
    "Candidate",
    "Least",
    "Most",
    "Leaves",
    "Within",
    "Model",
    "Date",
)

Outline = list[tuple[float, float]]  # Of length 1, with the tip at 0, 0.


@dataclass(frozen=True, kw_only=True)
class AskedLeaf:
    unit: str  # Of its lengths: "mm" or "px".
    values: dict[str, float]  # By trait.
    outline: Outline


@dataclass(frozen=True, kw_only=True)
class Compared:
    name: str
    leaves: int
    ranges: dict[str, SavedRange]  # With no sizes, unless they are in millimetres.
    outlines: list[Outline]
    pictures: list[str]

    def as_json(self) -> dict[str, Any]:
        ranges = {trait: vars(own) for trait, own in self.ranges.items()}
        return {"cultivar": self.name, "leaves": self.leaves, **ranges}


@dataclass(frozen=True)
class Comparison:
    """Of one trait."""

    title: str
    value: float
    ranges: list[SavedRange | None]  # Of each candidate.

    def fits(self, one: SavedRange) -> bool:
        return one.least <= self.value <= one.most


@dataclass(frozen=True, kw_only=True)
class Explanation(Filed):
    kind = "explanation"

    answer: str
    leaf: AskedLeaf
    headings: dict[str, str]  # Of the traits that are compared.
    shown: list[str]  # The photo's key.
    candidates: list[Compared]

    @property
    def summary(self) -> str:
        return self.answer

    @property
    def traits(self) -> list[Comparison]:
        return [
            Comparison(
                title=heading,
                value=self.leaf.values[key],
                ranges=[one.ranges.get(key) for one in self.candidates],
            )
            for key, heading in self.headings.items()
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.title,
            "words": self.answer,
            "model": self.model,
            "leaf": {"unit": self.leaf.unit, **self.leaf.values},
            "candidates": [one.as_json() for one in self.candidates],
            "notes": self.notes,
        }

    def tables(self) -> list[Table]:
        rows = [
            {
                "File": self.title,
                "Trait": trait.title,
                "This leaf": trait.value,
                "Candidate": candidate.name,
                "Least": own.least,
                "Most": own.most,
                "Leaves": own.leaves,
                "Within": "yes" if trait.fits(own) else "no",
                **self.stamp,
            }
            for trait in self.traits
            for candidate, own in zip(self.candidates, trait.ranges, strict=True)
            if own
        ]
        notes = Table("Notes", ["Note"], [[note] for note in (self.answer, *self.notes)])
        # A model without its photos has no ranges, and so no rows to take the headings from.
        cells = [[row[heading] for heading in _HEADER] for row in rows]
        return [Table("Measurements", _HEADER, cells), notes]


def explain(
    home: Home, collection: int, asked: Identified, progress: Progress = quiet
) -> Explanation:
    """Of a photo's several leaves, the largest is compared. The result is kept."""
    [leaves] = measurements.measure([asked.photo], progress, home.features)
    if not leaves:
        raise UnicError(f"No leaf could be measured in {asked.name}. {asked.answer.reason or ''}")
    leaf = max(leaves, key=lambda one: one.traits["area"])
    model = active_model(home, collection)
    album, candidates = Album(), []
    for candidate in leading(asked.answer):
        photos = model.taught(candidate.cultivar, asked.photo, PHOTOS)
        measured = measurements.measure(photos, progress, home.features)
        taught = [one for of_photo in measured for one in of_photo]
        pictures = album.keys_of(model.references(candidate.cultivar, asked.photo))
        candidates.append(_compared(candidate.name, taught, pictures))
    comparable = [key for key in SHOWN if key not in SIZED or leaf.unit == "mm"]
    result = Explanation(
        title=asked.name,
        model=model.version.name,
        answer=naming(asked.answer),
        leaf=AskedLeaf(unit=leaf.unit, values=leaf.traits, outline=_outline(leaf)),
        headings={key: Trait.of(key).heading("mm") for key in comparable},
        shown=album.keys_of(portraits(asked.photo.path, asked.answer.outlines, asked.photo.scale)),
        candidates=candidates,
        pictures=album,
        notes=[f"{NO_DUS} The model also sees teeth, veins and texture, which they leave out."],
    )
    return saved_results.keep(home, collection, result)


def _compared(name: str, leaves: list[Measured], pictures: list[str]) -> Compared:
    scaled = measurements.unit_of(leaves) == "mm"
    ranges = {
        key: SavedRange.of(own)
        for key, own in measurements.ranges(leaves).items()
        if scaled or key not in SIZED
    }
    step = len(leaves) // (OVERLAID + 1) + 1
    outlines = [_outline(leaf) for leaf in leaves[::step]]
    return Compared(
        name=name, leaves=len(leaves), ranges=ranges, outlines=outlines, pictures=pictures
    )


def _outline(leaf: Measured) -> Outline:
    return [(x, y) for x, y in leaf.outline]
