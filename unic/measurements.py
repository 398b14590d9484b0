"""Leaves in a breeder's terms. They support an answer, and are no test of distinctness."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import Literal

from unic.backbone.devices import choose
from unic.encoder.cache import FeatureCache
from unic.encoder.outliner import Outliner
from unic.encoder.pipeline import Pipeline
from unic.errors import UnreadableImage
from unic.leaves import measures
from unic.leaves.cutouts import cut_out
from unic.leaves.polygons import mask_of
from unic.leaves.problems import is_cut_off
from unic.outlines import Ends, Outlines, Polygon
from unic.progress import Progress, Step, quiet
from unic.settings import PREPROCESSING
from unic.task import Photo

Unit = Literal["mm", "px"]
SIZE = 448  # of the cut-outs that are measured
SIZED = {"length": "Length", "width": "Width", "area": "Area", "perimeter": "Perimeter"}
WIDTHS = {f"width_at_{100 * at:g}": f"Width {at:.1%} from the tip, %" for at in measures.STATIONS}
SHAPE = {
    "length_to_width": "Length ÷ width",
    "tip_angle": "Tip angle, °",
    "base_angle": "Base angle, °",
    "lobing": "Lobing, %",
    **{key: title.replace(".0%", "%") for key, title in WIDTHS.items()},
    **{band: f"{band.title()}, of 255" for band in ("red", "green", "blue")},
}
TRAITS = SIZED | SHAPE
_FINDING = Pipeline(PREPROCESSING, "segmenter", "flattened", "plain", SIZE, backbones=(), blocks=())


@dataclass(frozen=True)
class Measured:
    """One leaf's blade. The `SIZED` traits are in `unit`, and the area in its square."""

    traits: dict[str, float]
    unit: Unit
    outline: Polygon  # Of length 1, with the tip at 0, 0.
    found: Polygon  # Where it lies in its photo.
    ends: Ends
    is_whole: bool = True  # Not if the frame cuts it off, or its outline is doubtful.


@dataclass(frozen=True)
class Range:
    leaves: int
    mean: float
    deviation: float | None
    least: float
    most: float


def measure(
    photos: Sequence[Photo], progress: Progress = quiet, cache: FeatureCache | None = None
) -> Iterator[list[Measured]]:
    """Each photo's leaves, by the newest method; none if it is unreadable or has none."""
    outliner = Outliner(_FINDING, cache or FeatureCache(), choose())
    for done, photo in enumerate(photos):
        progress(Step("Measuring leaves", done, len(photos)))
        try:
            find = outliner.finder(photo, progress)
            cutouts = cut_out(photo.path, SIZE, find, by_midribs=True, flatten=True)
        except (UnreadableImage, OSError):
            yield []
            continue
        scale = 1 if cutouts.on_marker_page else photo.scale
        blades = map(measures.measure, cutouts.pixels, cutouts.boxes)  # A whole photo has no box.
        leaves = zip(blades, cutouts.outlines.polygons, cutouts.ends, strict=True)
        described = [_described(blade, found, ends, scale) for blade, found, ends in leaves]
        yield [replace(leaf, is_whole=_is_whole(leaf, cutouts.outlines)) for leaf in described]


def unit_of(leaves: Iterable[Measured]) -> Unit:
    return "mm" if any(leaf.unit == "mm" for leaf in leaves) else "px"


def ranges(leaves: Sequence[Measured]) -> dict[str, Range]:
    """Of each trait. Where some leaves have a scale, the sizes are those leaves' alone."""
    unit, found = unit_of(leaves), {}
    for trait in TRAITS if leaves else ():
        values = [one.traits[trait] for one in leaves if trait in SHAPE or one.unit == unit]
        deviation = stdev(values) if values[1:] else None
        found[trait] = Range(len(values), fmean(values), deviation, min(values), max(values))
    return found


def _is_whole(leaf: Measured, outlines: Outlines) -> bool:
    return not (outlines.doubtful or is_cut_off(mask_of(leaf.found, (SIZE // 2, SIZE // 2))))


def _described(
    blade: measures.Measures, found: Polygon, ends: Ends, per_centimetre: float | None
) -> Measured:
    factor = 10 / per_centimetre if per_centimetre else 1
    values = (
        *(blade.length * factor, blade.width * factor),
        *(blade.area * factor**2, blade.perimeter * factor),
        *(blade.length / blade.width, blade.tip_angle, blade.base_angle, 100 * blade.lobing),
        *(100 * width / blade.width for width in blade.widths),
        *blade.colour,
    )
    traits = {trait: round(value, 3) for trait, value in zip(TRAITS, values, strict=True)}
    unit: Unit = "mm" if per_centimetre else "px"
    return Measured(traits, unit, blade.outline.round(3).tolist(), found, ends)
