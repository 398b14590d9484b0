"""`bench robustness`: does the leaf decide, or the way it was photographed?"""

import tempfile
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from unic.benchmark.datasets import Dataset, Splitter, read_dataset
from unic.benchmark.field import outlines
from unic.benchmark.field.situations import Answered, Rows, Situations
from unic.benchmark.results import markdown
from unic.leaves.scales import Scale
from unic.progress import terminal
from unic.settings import assignments

COLUMNS = (
    "Top-1, %",
    "Photos",
    "Identified, %",
    "Identified and wrong, %",
    "Unknown, %",
    "Segmented, %",
)


def measure(options: Namespace) -> None:
    with terminal() as progress, tempfile.TemporaryDirectory() as folder:
        situations = Situations(options, Path(folder), progress)
        rows = [(name, *_figures(answered)) for name, answered in _rows(situations, options)]
        found = [
            (name, f"{sum(right)} of {len(right)}")
            for name, right in _outlines(situations, options)
        ]
    tables: list[tuple[list[str], Sequence[Sequence[object]]]] = [
        (["Test photos", *COLUMNS], rows),
        (["Photos", "Outlined rightly"], found),
    ]
    print("\n\n".join(markdown(head, body) for head, body in tables if body))


def _read(folder: Path, options: Namespace) -> Dataset:
    return Splitter(assignments(options.set)).tested(read_dataset(folder), options.validate)


def _rows(situations: Situations, options: Namespace) -> Rows:
    scale = Scale.parse(options.scale)
    for folder in options.untouched:
        [(_, answered)] = situations.untouched(_read(folder, options))
        yield f"{folder.name}, untouched", answered
    if folder := options.plants:
        photos = read_dataset(folder).train
        yield f"{folder.name}, leaving out a plant", situations.each_plant_left_out(photos)
        if options.scale:
            photos = [replace(photo, scale=scale.of(photo.path)) for photo in photos]
            yield f"{folder.name}, with the scale", situations.each_plant_left_out(photos)
    if options.folder:
        dataset = _read(options.folder, options)
        for name in options.rows:
            yield from () if name == "scenes" else getattr(situations, name)(dataset)


def _outlines(situations: Situations, options: Namespace) -> outlines.Counts:
    scenes = options.folder and "scenes" in options.rows
    if not scenes and not options.outlines:
        return
    outliner = situations.taught().encoder.outliner
    for folder in options.outlines:
        yield from outlines.against_references(outliner, folder)
    if scenes:
        yield from outlines.staged(outliner, _read(options.folder, options).test, situations.folder)


def _figures(answered: Answered) -> Iterator[object]:
    def share(flags: Sequence[bool]) -> str:
        return f"{100 * fmean(flags):.1f}"

    right = [answer.cultivar == photo.cultivar for photo, answer in answered]
    sure = [answer.verdict == "identified" for _, answer in answered]
    yield from (share(right), len(answered), share(sure))
    yield share([said and not ok for said, ok in zip(sure, right, strict=True)])
    yield share([answer.verdict == "unknown" for _, answer in answered])
    yield share([answer.found.source != "plain" for _, answer in answered])
