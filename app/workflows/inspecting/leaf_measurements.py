"""Measuring every leaf of a source or of the collection, and summing up each cultivar."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import unic
from app.display import words
from app.display.pictures import picture
from app.display.tables import Table
from app.home import Home
from app.records.boundary import for_learning
from app.records.names import Names
from app.records.queries import active_version, chosen_outlines, live, photos_where
from app.workflows import collections, saved_results
from app.workflows.saved_results import PICTURE_SIDE, Album, Filed
from app.workflows.teaching import preview
from storage.schema import Cultivar, Stage
from unic import measurements
from unic.errors import UnicError
from unic.intake import Intake, LeftOut, Options, Unlabelled
from unic.measurements import TRAITS, Measured, Range, Unit
from unic.names import natural_key
from unic.progress import Progress, quiet

NO_DUS = "These measurements are supporting evidence. They are not a DUS test."
NO_SCALE = "Where a photo has no scale, its sizes are in pixels, and compare with no other's."
UNNAMED = "Unnamed"


@dataclass(frozen=True)
class Leaf:
    file: str
    number: int  # In its photo, from 1.
    cultivar: str
    stage: str | None
    plant: str | None
    trial: str | None
    measured: Measured


@dataclass(frozen=True)
class Summary:
    cultivar: str
    leaves: int
    unit: Unit
    ranges: dict[str, Range]


@dataclass(frozen=True, kw_only=True)
class Measurements(Filed):
    kind = "measurements"

    leaves: list[Leaf]
    examples: dict[str, list[str]]  # Pictures' keys, by cultivar.

    @staticmethod
    def heading(trait: str, lengths: Unit) -> str:
        return ", ".join(filter(None, (TRAITS[trait], _unit(trait, lengths))))

    @cached_property
    def cultivars(self) -> list[Summary]:
        groups = defaultdict(list)
        for leaf in sorted(self.leaves, key=lambda one: natural_key(one.cultivar)):
            groups[leaf.cultivar].append(leaf.measured)
        return [
            Summary(name, len(own), measurements.unit_of(own), measurements.ranges(own))
            for name, own in groups.items()
        ]

    @property
    def summary(self) -> str:
        leaves = "1 leaf" if len(self.leaves) == 1 else f"{len(self.leaves):,} leaves"
        return f"{leaves} of {words.count(len(self.cultivars), 'cultivar')}"

    def as_json(self) -> dict[str, Any]:
        leaves = [
            {key: value for key, value in vars(one).items() if key != "measured"}
            | {"unit": one.measured.unit, **one.measured.traits}
            for one in self.leaves
        ]
        cultivars = [
            {"cultivar": one.cultivar, "leaves": one.leaves, "unit": one.unit}
            | {trait: vars(own) for trait, own in one.ranges.items()}
            for one in self.cultivars
        ]
        return {"leaves": leaves, "cultivars": cultivars, "notes": self.notes}

    def tables(self) -> list[Table]:
        header = ["File", "Leaf", "Cultivar", "Stage", "Plant", "Trial", "Unit", *TRAITS.values()]
        leaves = [
            (
                *(one.file, one.number, one.cultivar, one.stage, one.plant, one.trial),
                *(one.measured.unit, *map(one.measured.traits.get, TRAITS), *self.stamp),
            )
            for one in self.leaves
        ]
        columns = "Cultivar, Trait, Unit, Leaves, Mean, Deviation, Least, Most, Model, Date"
        cultivars = [
            (one.cultivar, TRAITS[trait], _unit(trait, one.unit), *vars(own).values(), *self.stamp)
            for one in self.cultivars
            for trait, own in one.ranges.items()
        ]
        return [
            Table("Leaves", [*header, "Model", "Date"], leaves),
            Table("Cultivars", columns.split(", "), cultivars),
            Table("Notes", ["Note"], [[note] for note in self.notes]),
        ]


def _unit(trait: str, lengths: Unit) -> str:
    return "" if trait not in measurements.SIZED else f"{lengths}²" if trait == "area" else lengths


def read(
    home: Home,
    collection: int,
    source: Path | Mapping[str, Path],
    scratch: Path,
    options: Options,
    progress: Progress = quiet,
) -> Intake:
    """As an import is read, but a leaf need have no cultivar."""
    try:
        return preview.read(home, collection, source, scratch, options, progress)
    except Unlabelled:
        options = replace(options, cultivar=UNNAMED)
        return preview.read(home, collection, source, scratch, options, progress)


def of_source(
    home: Home, collection: int, found: Intake, progress: Progress = quiet
) -> Measurements:
    with home.db.read() as session:
        chosen = chosen_outlines(session, collection)
    photos = [
        (
            e.name,
            unic.Photo(e.path, e.cultivar, e.stage, e.plant, e.trial, e.checksum, own, e.scale),
        )
        for e in found.entries
        for own in [e.outlines or chosen.get(e.checksum)]
    ]
    return _measure(home, collection, found.name, photos, found.left_out, progress)


def of_collection(home: Home, collection: int, progress: Progress = quiet) -> Measurements:
    with home.db.read() as session:
        cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
        rows = photos_where(session, live(collection))
    photos = [
        (
            row.name,
            replace(for_learning(home, row), cultivar=cultivars[row.cultivar_id], stage=stage),
        )
        for row in rows
        for stage in [stages.get(row.stage_id)]
    ]
    return _measure(home, collection, collections.get(home, collection).name, photos, [], progress)


def _measure(
    home: Home,
    collection: int,
    title: str,
    photos: Sequence[tuple[str, unic.Photo]],
    left_out: Sequence[LeftOut],
    progress: Progress,
) -> Measurements:
    """The result is kept, if there is a collection to keep it in."""
    leaves, album, examples, left_out = list[Leaf](), Album(), {}, list(left_out)
    measured = measurements.measure([photo for _, photo in photos], progress, home.features)
    for (name, photo), own in zip(photos, measured, strict=True):
        labels = photo.cultivar, photo.stage, photo.plant, photo.trial
        leaves += [Leaf(name, n, *labels, replace(one, outline=[])) for n, one in enumerate(own, 1)]
        if not own:
            left_out.append(LeftOut(name, "no leaf was found in it"))
        elif photo.cultivar not in examples:
            examples[photo.cultivar] = album.keys_of([picture(photo.path, PICTURE_SIDE)])
    if not leaves:
        raise UnicError(f"No leaf was found in “{title}”, so there is nothing to measure.")
    with home.db.read() as session:
        active = active_version(session, collection)
    result = Measurements(
        title=title,
        model=active.name if active else None,
        leaves=leaves,
        examples=examples,
        pictures=album,
        notes=[NO_DUS] + [NO_SCALE] * any(leaf.measured.unit == "px" for leaf in leaves),
        left_out=left_out,
    )
    return saved_results.keep(home, collection, result) if collection else result
