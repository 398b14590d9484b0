"""`bench midribs`: are leaves laid along their midribs, and what is that worth?"""

import csv
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image, ImageDraw

from unic import measurements
from unic.benchmark.datasets import Dataset
from unic.benchmark.field.situations import DRAWS, Situations
from unic.benchmark.results import markdown
from unic.encoder.cache import FeatureCache
from unic.errors import UnicError
from unic.evaluation.holdout import top1
from unic.leaves.cutouts import searched
from unic.progress import Progress, terminal
from unic.task import Photo

WITHIN = 20  # degrees
# Of the drawn leaves, in millimetres.
PAGE, LENGTH, WIDTHS, BOWS = (210, 297), 250, (4, 8, 16, 32, 64), (0, 2, 8, 16)
DPI = 100


@dataclass(frozen=True)
class Traced:
    photo: Photo
    group: str  # Leaves of one group were photographed together.
    degrees: float  # from base to tip, clockwise from the right


def measure(folder: Path, settings: Mapping[str, str], cache: Path | None) -> None:
    traced = _read(folder)
    with terminal() as progress, tempfile.TemporaryDirectory() as scratch:
        situations = Situations(settings, Path(scratch), progress, cache or Path(scratch, "cache"))
        laid = list(_laid_rightly(traced, progress, FeatureCache(situations.cache)))
        named = list(_from_one_leaf(traced, situations))
        errors = [length_error(Path(scratch), width, bow) for width, bow in product(WIDTHS, BOWS)]
    rows = [
        [f"Within {WITHIN}° of the traced midrib", f"{100 * fmean(laid):.1f}", len(laid)],
        [f"Top-1 from one leaf, drawn {DRAWS} times", f"{100 * fmean(named):.1f}", len(named)],
        ["Drawn bowed leaves: the worst error in length", f"{100 * max(errors):.1f}", len(errors)],
    ]
    print(markdown(["Check", "%", "Leaves"], rows))


def _read(folder: Path) -> list[Traced]:
    try:
        rows = csv.DictReader((folder / "labels.csv").read_text(encoding="utf-8-sig").splitlines())
        return [
            Traced(Photo(folder / row["file"], row["cultivar"]), row["group"], float(row["midrib"]))
            for row in rows
        ]
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise UnicError(
            f"{folder} needs a labels.csv with the columns file, cultivar, group and midrib."
        ) from error


def _laid_rightly(traced: list[Traced], progress: Progress, cache: FeatureCache) -> Iterator[bool]:
    measured = measurements.measure([one.photo for one in traced], progress, cache)
    for one, leaves in zip(traced, measured, strict=True):
        if not leaves:
            yield False
            continue
        ends = leaves[0].ends
        x, y = np.subtract(ends.tip, ends.base) * searched(one.photo.path).size
        yield abs((np.degrees(np.arctan2(y, x)) - one.degrees + 180) % 360 - 180) <= WITHIN


def _from_one_leaf(traced: list[Traced], situations: Situations) -> Iterator[bool]:
    """Each draw is tested on the leaves that were photographed with none of those it taught."""
    groups = {one.photo: one.group for one in traced}
    for seed in range(DRAWS):
        drawn, others = Dataset(list(groups), []).thinned(1, seed)
        taught = {groups[photo] for photo in drawn.train}
        tested = [photo for photo in others if groups[photo] not in taught]
        yield from top1(situations.summed(drawn.train), tested, situations.progress)


def length_error(folder: Path, width: float, bow: float) -> float:
    """Of a drawn leaf on a scanned page, as a share of its length along its curve."""
    along = np.linspace(0, 1, 300)
    x, y = PAGE[0] / 2 + bow * np.sin(np.pi * along), 20 + LENGTH * along
    half = width / 2 * np.sin(np.pi * along).clip(0) ** 0.7
    outline = np.vstack([np.c_[x - half, y], np.c_[x + half, y][::-1]])

    dots = 2 * DPI / 25.4  # a millimetre. Pillow draws without antialiasing, so it draws large.
    page = Image.new("RGB", (round(PAGE[0] * dots), round(PAGE[1] * dots)), (240, 238, 234))
    ImageDraw.Draw(page).polygon((outline * dots).ravel().tolist(), (52, 96, 44))
    page.reduce(2).save(path := folder / "bowed.jpg", quality=90)
    [leaves] = measurements.measure([Photo(path, scale=DPI / 2.54)])
    found = leaves[0].traits["length"] if leaves else 0
    return float(abs(found / np.hypot(np.diff(x), np.diff(y)).sum() - 1))
