"""`bench scans`: is a leaf in a scan of several worth as much as a photo of it alone?"""

import csv
import random
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from unic import intake
from unic.benchmark.datasets import by_plant_in_turn, read_dataset
from unic.benchmark.field.situations import Situations
from unic.benchmark.results import markdown
from unic.encoder.batches import batched
from unic.evaluation.holdout import top1
from unic.leaves.decoder import decode
from unic.leaves.scales import Scale
from unic.progress import Progress, quiet, terminal
from unic.task import Photo

LEAVES, IN_FIRST_ROW = 5, 3  # of a scan
GAP, RAGGED = 0.1, 0.25  # Of its largest leaf's side: between leaves, and how far a row wavers.
BLANK = 16  # The levels by which a pixel of the surface may differ from a photo's corner.


def measure(
    folder: Path, scale: str | None, settings: Mapping[str, str], cache: Path | None
) -> None:
    stated = Scale.parse(scale)
    singles = [replace(one, scale=stated.of(one.path)) for one in read_dataset(folder).train]
    with terminal() as progress, tempfile.TemporaryDirectory() as scratch:
        situations = Situations(settings, Path(scratch), progress, cache)
        pasted = through_scans(singles, Path(scratch), progress)
        rows = []
        for name, photos in (("Single photos", singles), (f"Scans of {LEAVES}", pasted)):
            right = _right_without_their_plants(situations, photos)
            rows.append([name, f"{100 * right / len(singles):.1f}", len(photos)])
    print(markdown(["Leaves", "Top-1, %", "Leaves read"], rows))


def through_scans(photos: Sequence[Photo], folder: Path, progress: Progress = quiet) -> list[Photo]:
    """The same leaves as an import reads them, once they are shuffled and pasted into scans."""
    rng, source = random.Random(0), folder / "scans"
    source.mkdir()
    with (source / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        sheet = csv.writer(file)
        sheet.writerow(["file", "position", "cultivar", "plant", "pixels per cm"])
        for number, group in enumerate(batched(rng.sample(photos, len(photos)), LEAVES), 1):
            name = f"scan{number}.png"
            _pasted([decode(photo.path) for photo in group], rng).save(source / name)
            for position, photo in enumerate(group, 1):
                sheet.writerow([name, position, photo.cultivar, photo.plant, photo.scale])
    found = intake.read(source, folder / "leaves", progress=progress)
    return [
        Photo(one.path, one.cultivar, plant=one.plant, outlines=one.outlines, scale=one.scale)
        for one in found.entries
    ]


def _right_without_their_plants(situations: Situations, photos: Sequence[Photo]) -> int:
    return sum(
        sum(top1(situations.summed(split.train), split.test, situations.progress))
        for split in by_plant_in_turn(photos)
    )


def _pasted(photos: Sequence[Image.Image], rng: random.Random) -> Image.Image:
    """In two ragged rows, and never resized."""
    leaves = list(map(_trimmed, photos))
    side = max(max(leaf.size) for leaf in leaves)
    gap = round(GAP * side)
    placed, top = [], gap
    for row in filter(None, (leaves[:IN_FIRST_ROW], leaves[IN_FIRST_ROW:])):
        left, tallest = gap, max(leaf.height for leaf in row)
        for leaf in row:
            drop = (tallest - leaf.height) / 2 + rng.uniform(0, RAGGED) * leaf.height
            placed.append((leaf, (left, top + round(drop))))
            left += leaf.width + gap
        top = gap + max(y + leaf.height for leaf, (_, y) in placed)
    width = gap + max(x + leaf.width for leaf, (x, _) in placed)
    scan = Image.new("RGB", (width, top), photos[0].getpixel((0, 0)))
    for leaf, corner in placed:
        scan.paste(leaf, corner)
    return scan


def _trimmed(photo: Image.Image) -> Image.Image:
    pixels = np.asarray(photo, int)
    is_leaf = abs(pixels - pixels[0, 0]).max(axis=2) > BLANK
    return photo.crop(Image.fromarray(is_leaf).getbbox())
