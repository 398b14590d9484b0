"""`bench robustness`: does the leaf decide, or the way it was photographed?"""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from unic.benchmark.datasets import Dataset, Splitter, read_dataset
from unic.benchmark.field import outlines
from unic.benchmark.field.situations import Answered, Rows, Situations
from unic.benchmark.results import markdown
from unic.leaves.scales import Scale
from unic.progress import terminal

COLUMNS = (
    "Top-1, %",
    "Photos",
    "Identified, %",
    "Identified and wrong, %",
    "Unknown, %",
    "Segmented, %",
)


@dataclass(frozen=True)
class Request:
    """What is to be tested."""

    folder: Path | None  # Photos of one leaf on white, which `rows` alter.
    rows: Sequence[str]
    untouched: Sequence[Path]
    plants: Path | None  # A set in which each plant is left out in turn.
    scale: str | None  # That set's.
    outlines: Sequence[Path]
    validate: bool


def measure(request: Request, settings: Mapping[str, str], cache: Path | None) -> None:
    with terminal() as progress, tempfile.TemporaryDirectory() as folder:
        situations = Situations(settings, Path(folder), progress, cache)
        rows = [[name, *_figures(answered)] for name, answered in _rows(situations, request)]
        found = [
            [name, f"{sum(right)} of {len(right)}"]
            for name, right in _outlines(situations, request)
        ]
    tables = []
    if rows:
        tables.append(markdown(["Test photos", *COLUMNS], rows))
    if found:
        tables.append(markdown(["Photos", "Outlined rightly"], found))
    print("\n\n".join(tables))


def _read(folder: Path, situations: Situations, request: Request) -> Dataset:
    return Splitter(situations.settings).tested(read_dataset(folder), request.validate)


def _rows(situations: Situations, request: Request) -> Rows:
    scale = Scale.parse(request.scale)
    for folder in request.untouched:
        [(_, answered)] = situations.untouched(_read(folder, situations, request))
        yield f"{folder.name}, untouched", answered
    if request.plants:
        name = request.plants.name
        photos = read_dataset(request.plants).train
        yield f"{name}, leaving out a plant", situations.each_plant_left_out(photos)
        if request.scale:
            photos = [replace(photo, scale=scale.of(photo.path)) for photo in photos]
            yield f"{name}, with the scale", situations.each_plant_left_out(photos)
    if request.folder:
        dataset = _read(request.folder, situations, request)
        for row in request.rows:
            if row != "scenes":
                yield from getattr(situations, row)(dataset)


def _outlines(situations: Situations, request: Request) -> outlines.Counts:
    staged_from = request.folder if "scenes" in request.rows else None
    if not staged_from and not request.outlines:
        return
    outliner = situations.taught().encoder.outliner
    for folder in request.outlines:
        yield from outlines.against_references(outliner, folder)
    if staged_from:
        photos = _read(staged_from, situations, request).test
        yield from outlines.staged(outliner, photos, situations.folder)


def _figures(answered: Answered) -> list[object]:
    """One for each of `COLUMNS`."""

    def share(flags: Sequence[bool]) -> str:
        return f"{100 * fmean(flags):.1f}"

    right = [answer.cultivar == photo.cultivar for photo, answer in answered]
    sure = [answer.verdict == "identified" for _, answer in answered]
    return [
        share(right),
        len(answered),
        share(sure),
        share([said and not ok for said, ok in zip(sure, right, strict=True)]),
        share([answer.verdict == "unknown" for _, answer in answered]),
        share([answer.found.source != "plain" for _, answer in answered]),
    ]
