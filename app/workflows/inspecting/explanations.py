"""Why this answer: a leaf's measurements beside those of each candidate's taught leaves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from app.display.answers import naming
from app.display.pictures import picture
from app.display.tables import Table
from app.home import Home
from app.records.serving import active_model
from app.workflows import saved_results
from app.workflows.answering.identify import Identified, leading
from app.workflows.inspecting.leaf_measurements import NO_DUS, Measurements
from app.workflows.saved_results import Album, Filed
from unic import measurements
from unic.errors import UnicError
from unic.measurements import SIZED, Measured, Range
from unic.outlines import Polygon
from unic.progress import Progress, quiet

PHOTOS = 12  # of each candidate
OVERLAID = 5
SHOWN = (
    *("length", "width", "area", "perimeter", "length_to_width", "tip_angle", "base_angle"),
    *("lobing", "width_at_25", "width_at_50", "width_at_75"),
)


@dataclass(frozen=True)
class Compared:
    name: str
    leaves: int
    ranges: dict[str, Range]  # With no sizes, unless they are in millimetres.
    outlines: list[Polygon]
    pictures: list[str]


@dataclass(frozen=True)
class Trait:
    title: str
    value: float
    ranges: list[Range | None]  # Of each candidate.

    def fits(self, one: Range) -> bool:
        return one.least <= self.value <= one.most


@dataclass(frozen=True, kw_only=True)
class Explanation(Filed):
    kind = "explanation"

    answer: str
    leaf: Measured
    shown: list[str]  # The photo's key.
    candidates: list[Compared]

    @property
    def summary(self) -> str:
        return self.answer

    @cached_property
    def traits(self) -> list[Trait]:
        return [
            Trait(
                Measurements.heading(key, "mm"),
                self.leaf.traits[key],
                [one.ranges.get(key) for one in self.candidates],
            )
            for key in SHOWN
            if key not in SIZED or self.leaf.unit == "mm"
        ]

    def as_json(self) -> dict[str, Any]:
        candidates = [
            {"cultivar": one.name, "leaves": one.leaves}
            | {trait: vars(own) for trait, own in one.ranges.items()}
            for one in self.candidates
        ]
        leaf = {"unit": self.leaf.unit, **self.leaf.traits}
        said = {"file": self.title, "words": self.answer, "model": self.model}
        return said | {"leaf": leaf, "candidates": candidates, "notes": self.notes}

    def tables(self) -> list[Table]:
        header = "File, Trait, This leaf, Candidate, Least, Most, Leaves, Within, Model, Date"
        rows = [
            (
                *(self.title, trait.title, trait.value, one.name, own.least, own.most, own.leaves),
                *("yes" if trait.fits(own) else "no", *self.stamp),
            )
            for trait in self.traits
            for one, own in zip(self.candidates, trait.ranges, strict=True)
            if own
        ]
        notes = Table("Notes", ["Note"], [[note] for note in (self.answer, *self.notes)])
        return [Table("Measurements", header.split(", "), rows), notes]


def explain(
    home: Home, collection: int, asked: Identified, progress: Progress = quiet
) -> Explanation:
    """Of a photo's several leaves, the largest is compared. The result is kept."""
    [leaves] = measurements.measure([asked.photo], progress, home.features)
    if not leaves:
        raise UnicError(f"No leaf could be measured in {asked.name}. {asked.answer.reason or ''}")
    model, album, candidates = active_model(home, collection), Album(), []
    for candidate in leading(asked.answer):
        photos = model.taught(candidate.cultivar, asked.photo, PHOTOS)
        own = [
            one for some in measurements.measure(photos, progress, home.features) for one in some
        ]
        scaled = measurements.unit_of(own) == "mm"
        ranges = {k: v for k, v in measurements.ranges(own).items() if scaled or k not in SIZED}
        outlines = [leaf.outline for leaf in own[:: len(own) // (OVERLAID + 1) + 1]]
        pictures = album.keys_of(model.references(candidate.cultivar, asked.photo))
        candidates.append(Compared(candidate.name, len(own), ranges, outlines, pictures))
    result = Explanation(
        title=asked.name,
        model=model.version.name,
        answer=naming(asked.answer),
        leaf=max(leaves, key=lambda leaf: leaf.traits["area"]),
        shown=album.keys_of([picture(asked.photo.path, outlines=asked.answer.outlines)]),
        candidates=candidates,
        pictures=album,
        notes=[f"{NO_DUS} The model also sees teeth, veins and texture, which they leave out."],
    )
    return saved_results.keep(home, collection, result)
