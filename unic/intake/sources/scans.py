"""A scan of several leaves, as a file for each leaf, in reading order."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import cv2
import numpy as np
from PIL import Image

from unic.leaves.cutouts import searched
from unic.leaves.decoder import decode
from unic.leaves.finder import search
from unic.leaves.markers import MarkerPage
from unic.leaves.polygons import DECIMALS, WORKING_SIDE, mask_of
from unic.leaves.scales import scanned_dpi
from unic.outlines import Outlines, Polygon
from unic.progress import Progress, quiet

if TYPE_CHECKING:
    from unic.leaves.finder.segmenter import Segmenter

MARGIN = 0.2  # around a leaf in its own file, as a share of its longer side
SLACK = 3  # The pixels of the search by which a leaf may stick out of its outline.
LEVEL = 0.25  # Two leaves are level if they share this much of the shorter one's height.
SAME_LEAF = 0.8  # The overlap of two outlines of one leaf, as a share of their union.


class LeafFile(NamedTuple):
    path: Path
    outlines: Outlines | None  # None if a search of the file finds the leaf, which is finer.


def outlines_of(scan: Path, progress: Progress = quiet) -> Outlines:
    return _found(searched(scan), partial(_segmenter, progress)).outlines


def in_reading_order(outlines: Outlines) -> Outlines:
    """Row by row from the top, each from the left. A row may slope, and its leaves may differ."""
    rows: list[list[_Box]] = []
    for leaf in sorted(map(_Box.around, outlines.polygons), key=lambda box: box.left + box.right):
        fitting = [row for row in rows if leaf.may_join(row)]
        if fitting:
            max(fitting, key=lambda row: leaf.level_with(row[-1])).append(leaf)
        else:
            rows.append([leaf])
    rows.sort(key=lambda row: float(np.mean([leaf.top + leaf.bottom for leaf in row])))
    return replace(outlines, polygons=[leaf.polygon for row in rows for leaf in row])


def leaf_files(scan: Path, outlines: Outlines, scratch: Path) -> list[LeafFile]:
    """A PNG under `scratch` for each outline: the scan's own pixels, less the other leaves.

    On our marker page each keeps the whole frame, since the markers give its scale.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    image, dpi = decode(scan), scanned_dpi(scan)
    on_marker_page = bool(MarkerPage.find(searched(scan)))
    slack = round(SLACK * max(1, max(image.size) / WORKING_SIDE))
    leaves = [np.multiply(polygon, image.size) for polygon in outlines.polygons]
    files = []
    for place, leaf in enumerate(leaves):
        window = (0, 0, *image.size) if on_marker_page else _window(leaf, image.size, slack)
        corner = np.array(window[:2])
        others = [other - corner for other in leaves if other is not leaf]
        alone = _without(image.crop(window), leaf - corner, others, slack)
        path = folder / f"{place + 1}.png"
        alone.save(path, compress_level=3, dpi=dpi and (dpi, dpi))
        polygon = ((leaf - corner) / alone.size).clip(0, 1).round(DECIMALS).tolist()
        is_found = not outlines.doubtful and _is_all_that_is_found(polygon, searched(path))
        files.append(LeafFile(path, None if is_found else replace(outlines, polygons=[polygon])))
    return files


@dataclass(frozen=True)
class _Box:
    polygon: Polygon
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, polygon: Polygon) -> Self:
        across, down = zip(*polygon, strict=True)
        return cls(polygon, min(across), min(down), max(across), max(down))

    def level_with(self, other: Self) -> float:
        """How much of the shorter one's height they share; below 0 if they share none."""
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared / min(self.bottom - self.top, other.bottom - other.top)

    def is_stacked_with(self, other: Self) -> bool:
        shared = min(self.right, other.right) - max(self.left, other.left)
        narrower = min(self.right - self.left, other.right - other.left)
        return shared > narrower / 2 and self.level_with(other) < 0.5

    def may_join(self, row: Sequence[Self]) -> bool:
        is_level = any(self.level_with(other) > LEVEL for other in row)
        return is_level and not any(map(self.is_stacked_with, row))


def _segmenter(progress: Progress) -> "Segmenter | None":
    from unic.backbone.devices import choose  # A plain scan needs no torch.
    from unic.leaves.finder import segmenter

    return segmenter.supply(choose()).get(progress)


def _found(image: Image.Image, segmenting: search.Segmenting) -> search.Found:
    return search.in_full(image, partial(search.anywhere, image, segmenting))


def _window(leaf: np.ndarray, size: tuple[int, int], slack: int) -> tuple[int, int, int, int]:
    margin = MARGIN * np.ptp(leaf, axis=0).max() + slack
    left, top = np.maximum(leaf.min(axis=0) - margin, 0).round().astype(int).tolist()
    right, bottom = np.minimum(leaf.max(axis=0) + margin, size).round().astype(int).tolist()
    return left, top, right, bottom


def _without(
    image: Image.Image, leaf: np.ndarray, others: Sequence[np.ndarray], slack: int
) -> Image.Image:
    """With the `others` painted over in the surface's colour. Outlines are in its pixels."""

    def covered(outlines: Sequence[np.ndarray], beyond: int) -> np.ndarray:
        mask = np.zeros((image.height, image.width), np.uint8)
        for corners in (outline.round().astype(np.int32) for outline in outlines):
            cv2.fillPoly(mask, [corners], (1,))
            cv2.polylines(mask, [corners], isClosed=True, color=(1,), thickness=2 * beyond + 1)
        return mask > 0

    pixels = np.array(image)
    own, foreign = covered([leaf], slack // SLACK), covered(others, slack)
    if foreign.any() and (bare := ~own & ~foreign).any():
        pixels[foreign & ~own] = np.median(pixels[bare], axis=0)
    return Image.fromarray(pixels)


def _is_all_that_is_found(polygon: Polygon, image: Image.Image) -> bool:
    found = _found(image, lambda: None)
    if len(found.masks) != 1 or found.outlines.doubtful:
        return False
    [mask] = found.masks
    given = mask_of(polygon, mask.shape)
    return cv2.countNonZero(mask & given) > SAME_LEAF * cv2.countNonZero(mask | given)
