"""Measuring every leaf of a source or of the collection, and summing up each cultivar."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import unic
from app.display import words
from app.display.pictures import picture
from app.display.tables import Cell, Table
from app.home import Home
from app.records.boundary import for_learning
from app.records.names import Names
from app.records.queries import active_version, chosen_outlines, live, photos_where
from app.records.saved_parts import SavedLeftOut, SavedRange
from app.workflows import collections, saved_results
from app.workflows.saved_results import PICTURE_SIDE, Album, Filed
from app.workflows.teaching import preview
from storage.schema import Cultivar, Stage
from unic import measurements
from unic.errors import UnicError
from unic.intake import Intake, LeftOut, Options, Question, Unlabelled
from unic.measurements import SIZED, TRAITS, Measured
from unic.names import natural_key, some
from unic.progress import Progress, quiet

NO_DUS = "These measurements are supporting evidence. They are not a DUS test."
NO_SCALE = "Where a photo has no scale, its sizes are in pixels, and compare with no other's."
PARTIAL = (
    "These are cut off by the frame or doubtfully outlined, and count for their cultivar only if "
    "it has no other leaf"
)
UNNAMED = "Unnamed"


@dataclass(frozen=True)
class Trait:
    title: str
    dimensions: int  # 1 for a length, 2 for an area, and 0 for what no scale changes.

    @classmethod
    def of(cls, key: str) -> "Trait":
        if key not in SIZED:
            return cls(TRAITS[key], dimensions=0)
        return cls(TRAITS[key], dimensions=2 if key == "area" else 1)

    def unit(self, lengths: str) -> str:
        return {0: "", 1: lengths, 2: f"{lengths}²"}[self.dimensions]

    def heading(self, lengths: str) -> str:
        return f"{self.title}, {self.unit(lengths)}" if self.dimensions else self.title


@dataclass(frozen=True, kw_only=True)
class Leaf:
    file: str
    number: int  # In its photo, from 1.
    cultivar: str
    stage: str | None
    plant: str | None
    trial: str | None
    unit: str  # Of its lengths: "mm" or "px".
    values: dict[str, float]  # By trait.
    base: list[float] | None = None  # x, y as fractions of the upright photo.
    tip: list[float] | None = None  # Earlier releases' results have neither.

    def as_json(self) -> dict[str, Any]:
        labels = {key: value for key, value in vars(self).items() if key != "values"}
        return labels | self.values


@dataclass(frozen=True, kw_only=True)
class Total:
    """Of one photo."""

    file: str
    cultivar: str
    leaves: int
    unit: str
    total_area: float

    @classmethod
    def of(cls, leaves: Sequence[Leaf]) -> "Total":
        first, area = leaves[0], sum(leaf.values["area"] for leaf in leaves)
        return cls(
            file=first.file,
            cultivar=first.cultivar,
            leaves=len(leaves),
            unit=first.unit,
            total_area=round(area, 3),
        )


@dataclass(frozen=True, kw_only=True)
class Summary:
    cultivar: str
    leaves: int
    unit: str
    ranges: dict[str, SavedRange]  # By trait.

    def as_json(self) -> dict[str, Any]:
        ranges = {trait: vars(own) for trait, own in self.ranges.items()}
        return {"cultivar": self.cultivar, "leaves": self.leaves, "unit": self.unit, **ranges}


@dataclass(frozen=True, kw_only=True)
class Measurements(Filed):
    kind = "measurements"

    traits: dict[str, Trait]
    leaves: list[Leaf]
    cultivars: list[Summary]
    examples: dict[str, list[str]]  # Pictures' keys, by cultivar.

    @property
    def summary(self) -> str:
        leaves = "1 leaf" if len(self.leaves) == 1 else f"{len(self.leaves):,} leaves"
        return f"{leaves} of {words.count(len(self.cultivars), 'cultivar')}"

    @property
    def photos(self) -> list[Total]:
        each: list[list[Leaf]] = []
        for leaf in self.leaves:
            if leaf.number == 1:  # Two photos may have one name.
                each.append([])
            each[-1].append(leaf)
        return list(map(Total.of, each))

    def as_json(self) -> dict[str, Any]:
        return {
            "leaves": [leaf.as_json() for leaf in self.leaves],
            "photos": [vars(photo) for photo in self.photos],
            "cultivars": [summary.as_json() for summary in self.cultivars],
            "notes": self.notes,
        }

    def tables(self) -> list[Table]:
        ranges = [self._range_row(one, trait) for one in self.cultivars for trait in one.ranges]
        return [
            Table.of("Leaves", [self._leaf_row(leaf) for leaf in self.leaves]),
            Table.of("Cultivars", ranges),
            Table.of("Photos", [self._photo_row(photo) for photo in self.photos]),
            Table("Notes", ["Note"], [[note] for note in self.notes]),
        ]

    def _leaf_row(self, leaf: Leaf) -> dict[str, Cell]:
        return {
            "File": leaf.file,
            "Leaf": leaf.number,
            "Cultivar": leaf.cultivar,
            "Stage": leaf.stage,
            "Plant": leaf.plant,
            "Trial": leaf.trial,
            "Unit": leaf.unit,
            **{trait.title: leaf.values.get(key) for key, trait in self.traits.items()},
            **self.stamp,
        }

    def _photo_row(self, photo: Total) -> dict[str, Cell]:
        return {
            "File": photo.file,
            "Cultivar": photo.cultivar,
            "Leaves": photo.leaves,
            "Unit": self.traits["area"].unit(photo.unit),
            "Total area": photo.total_area,
            **self.stamp,
        }

    def _range_row(self, summary: Summary, key: str) -> dict[str, Cell]:
        trait, found = self.traits[key], summary.ranges[key]
        return {
            "Cultivar": summary.cultivar,
            "Trait": trait.title,
            "Unit": trait.unit(summary.unit),
            "Leaves": found.leaves,
            "Mean": found.mean,
            "Deviation": found.deviation,
            "Least": found.least,
            "Most": found.most,
            **self.stamp,
        }


def read(
    home: Home,
    collection: int,
    source: Path | Mapping[str, Path],
    scratch: Path,
    options: Options,
    progress: Progress = quiet,
) -> Intake:
    """As an import is read, but a leaf need have no cultivar."""
    options = replace(options, unnamed=UNNAMED)
    try:
        return preview.read(home, collection, source, scratch, options, progress)
    except Question as question:  # One that is not about the cultivar is asked again.
        options = replace(options, cultivar=options.cultivar or UNNAMED)
        found = preview.read(home, collection, source, scratch, options, progress)
        if isinstance(question, Unlabelled):
            return found
        return replace(
            found, notes=[f"The leaves are measured without their cultivars. {question}"]
        )


def of_source(
    home: Home, collection: int, found: Intake, progress: Progress = quiet
) -> Measurements:
    with home.db.read() as session:
        chosen = chosen_outlines(session, collection)
    photos = []
    for entry in found.entries:
        photo = unic.Photo(
            entry.path,
            cultivar=entry.cultivar,
            stage=entry.stage,
            plant=entry.plant,
            trial=entry.trial,
            checksum=entry.checksum,
            outlines=entry.outlines or chosen.get(entry.checksum),
            scale=entry.scale,
        )
        photos.append((entry.name, photo))
    return _measure(home, collection, found.name, photos, found.left_out, found.notes, progress)


def of_collection(home: Home, collection: int, progress: Progress = quiet) -> Measurements:
    with home.db.read() as session:
        cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
        rows = photos_where(session, live(collection))
    photos = []
    for row in rows:
        cultivar, stage = cultivars[row.cultivar_id], stages.get(row.stage_id)
        photos.append((row.name, replace(for_learning(home, row), cultivar=cultivar, stage=stage)))
    return _measure(
        home, collection, collections.get(home, collection).name, photos, [], [], progress
    )


def _measure(
    home: Home,
    collection: int,
    title: str,
    photos: Sequence[tuple[str, unic.Photo]],
    left_out: Sequence[LeftOut],
    notes: Sequence[str],
    progress: Progress,
) -> Measurements:
    """The result is kept, if there is a collection to keep it in."""
    leaves: list[Leaf] = []
    by_cultivar: dict[str, list[Measured]] = defaultdict(list)
    album, examples, partial = Album(), {}, []
    left_out = list(left_out)
    measured = measurements.measure([photo for _, photo in photos], progress, home.features)
    for (name, photo), own in zip(photos, measured, strict=True):
        for number, leaf in enumerate(own, 1):
            leaves.append(_leaf(name, number, photo, leaf))
            by_cultivar[photo.cultivar].append(replace(leaf, outline=[], found=[]))
            if not leaf.is_whole:
                partial.append(f"{name}, leaf {number}" if len(own) > 1 else name)
        if not own:
            left_out.append(LeftOut(name, "no leaf was found in it"))
        elif photo.cultivar not in examples:
            outlines, ends = [leaf.found for leaf in own], [leaf.ends for leaf in own]
            shown = picture(photo.path, PICTURE_SIDE, outlines, ends)
            examples[photo.cultivar] = album.keys_of([shown])
    if not leaves:
        raise UnicError(f"No leaf was found in “{title}”, so there is nothing to measure.")
    with home.db.read() as session:
        active = active_version(session, collection)
    notes = [NO_DUS, *notes]
    if any(leaf.unit == "px" for leaf in leaves):
        notes.append(NO_SCALE)
    if partial:
        notes.append(f"{PARTIAL}: {some(partial, 20)}.")
    names = sorted(by_cultivar, key=natural_key)
    result = Measurements(
        title=title,
        model=active.name if active else None,
        traits={key: Trait.of(key) for key in TRAITS},
        leaves=leaves,
        cultivars=[_summary(name, by_cultivar[name]) for name in names],
        examples=examples,
        pictures=album,
        notes=notes,
        left_out=SavedLeftOut.each(left_out),
    )
    return saved_results.keep(home, collection, result) if collection else result


def _leaf(file: str, number: int, photo: unic.Photo, measured: Measured) -> Leaf:
    return Leaf(
        file=file,
        number=number,
        cultivar=photo.cultivar,
        stage=photo.stage,
        plant=photo.plant,
        trial=photo.trial,
        unit=measured.unit,
        values=measured.traits,
        base=measured.ends.base,
        tip=measured.ends.tip,
    )


def _summary(cultivar: str, leaves: list[Measured]) -> Summary:
    leaves = [leaf for leaf in leaves if leaf.is_whole] or leaves
    return Summary(
        cultivar=cultivar,
        leaves=len(leaves),
        unit=measurements.unit_of(leaves),
        ranges={key: SavedRange.of(own) for key, own in measurements.ranges(leaves).items()},
    )
