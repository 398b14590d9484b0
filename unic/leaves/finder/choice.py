"""Where to point the segmenter, and which of its answers are the leaves that were meant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image

from unic.leaves.colours import share, tones_of
from unic.leaves.finder.background import SIDE, surface_of
from unic.leaves.finder.edges import traced
from unic.leaves.finder.ratings import Rater, Region
from unic.leaves.finder.shapes import seeds
from unic.leaves.finder.surface import SMALLEST_BESIDE
from unic.leaves.mattes import disc
from unic.leaves.polygons import reduced, resized
from unic.outlines import Point

if TYPE_CHECKING:
    from unic.leaves.finder.segmenter import Candidate

Prompt = Callable[[Sequence[Point]], list["Candidate"]]  # the segmenter, on one encoded photo

CENTRE = [(0.5, 0.5), (0.4, 0.5), (0.6, 0.5), (0.5, 0.4), (0.5, 0.6)]
AROUND = [(x, y) for x, y in product((0.25, 0.5, 0.75), repeat=2) if (x, y) != (0.5, 0.5)]
POSSIBLE, LIKELY = 0.25, 0.55  # qualities: no leaf below the first, doubtful below the second
RIVAL = 0.85  # another leaf this nearly as prominent may have been the one


@dataclass(frozen=True)
class Choice:
    """The chosen leaves, largest first. With no masks, no leaf was found."""

    masks: list[np.ndarray]  # each (height, width) uint8, 0 or 1: the whole photo, reduced
    doubtful: bool


def choose(image: Image.Image, prompt: Prompt) -> Choice:
    """Every leaf that was laid on a surface, or else the one leaf that was aimed at."""
    rater, pixels = Rater(image), reduced(image)
    unlined = Image.fromarray(cv2.medianBlur(pixels, 7))  # without a mat's or paper's grid
    thumbnail = reduced(unlined, SIDE)
    regions = _explore(rater, prompt, thumbnail)
    leaves = _distinct(regions)
    if not leaves:
        return Choice([traced(leaf.logits, pixels) for leaf in _cut_off(regions)], doubtful=True)

    best, *others = leaves
    laid_out = _laid_out(leaves, thumbnail)
    chosen = sorted(laid_out or [best], key=lambda leaf: leaf.area, reverse=True)
    rivalled = not laid_out and _is_rivalled(best, others, regions)
    masks = [traced(leaf.logits, pixels) for leaf in chosen]
    unlikely = best.quality < LIKELY or best.leafy < 0.8 or best.area < 0.01
    return Choice(masks, doubtful=rivalled or unlikely)


def choose_at(image: Image.Image, prompt: Prompt, point: Point) -> Choice:
    """The leaf under a point. Whoever points knows that it is a leaf, whatever its colour."""
    x, y = point
    # A point on a vein or a spot gives only that, so its neighbours are asked too.
    steps = [(0, 0), (-0.02, -0.02), (0.02, 0.02)]
    near = [(float(np.clip(x + dx, 0, 1)), float(np.clip(y + dy, 0, 1))) for dx, dy in steps]
    regions = Rater(image).rate(prompt(near))
    under = [region for region in regions if region.whole > 0 and holds(region.mask, point)]
    if not under:
        return Choice([], doubtful=True)
    best = max(under, key=lambda one: one.form * one.whole * (1 + one.leafy) * one.area**0.15)
    return Choice([traced(best.logits, reduced(image))], doubtful=best.form < LIKELY)


def _explore(rater: Rater, prompt: Prompt, thumbnail: np.ndarray) -> list[Region]:
    """Ask at the centre, and then wherever another leaf could matter."""
    regions = rater.rate(prompt(CENTRE))
    sure = [leaf for leaf in _distinct(regions) if leaf.quality > LIKELY]
    masks = [leaf.mask for leaf in sure]
    if surface_of(thumbnail, masks).is_even:
        further = seeds(_untaken(_unlike_rim(thumbnail), masks))
    elif sure and sure[0].area > 0.1:
        further = []
    else:
        around = [point for point in AROUND if not any(holds(mask, point) for mask in masks)]
        further = around + seeds(_untaken(rater.hues.green | rater.hues.vivid, masks))
    return regions + rater.rate(prompt(further))


def _unlike_rim(pixels: np.ndarray) -> np.ndarray:
    tones = tones_of(pixels)
    rim = np.concatenate([tones[0], tones[-1], tones[:, 0], tones[:, -1]])
    return np.linalg.norm((tones - np.median(rim, axis=0)) * (1, 1, 0.3), axis=2) > 0.12


def _untaken(promising: np.ndarray, taken: list[np.ndarray]) -> np.ndarray:
    free = promising.astype(np.uint8)
    for mask in taken:
        free[resized(mask, free.shape) > 0] = 0
    return free


def _distinct(regions: list[Region]) -> list[Region]:
    """The best reading of each possible leaf, the most prominent first."""
    kept: list[Region] = []
    for region in sorted(regions, key=lambda one: one.prominence, reverse=True):
        if region.quality > POSSIBLE and not any(_same(region, other) for other in kept):
            kept.append(region)
    return kept


def _cut_off(regions: list[Region]) -> list[Region]:
    """The leaf that the frame cuts, if there is one: the user can then be told so."""
    clear = [one for one in regions if one.whole > 0 and one.form * one.leafy > LIKELY]
    return sorted(clear, key=lambda one: one.prominence, reverse=True)[:1]


def _is_rivalled(best: Region, others: list[Region], regions: list[Region]) -> bool:
    """Whether another leaf is nearly as prominent, or a larger one is cut off or holds this."""
    larger = [one for one in regions if one.area > 3 * best.area and not _same(one, best)]
    close = any(leaf.prominence > RIVAL * best.prominence for leaf in others)
    return close or bool(_cut_off(larger)) or any(_is_part(best, other) for other in regions)


def _laid_out(leaves: list[Region], thumbnail: np.ndarray) -> list[Region]:
    """The leaves that lie picked on a surface. None do if this is a plant."""
    smallest = SMALLEST_BESIDE * max(leaf.area for leaf in leaves)
    coloured = [leaf for leaf in leaves if leaf.leafy > 0.7 and leaf.area > smallest]
    good = [leaf for leaf in coloured if leaf.quality > LIKELY]
    surface = surface_of(thumbnail, [leaf.mask for leaf in good])
    if leaves[0].quality <= LIKELY or not surface.is_even:
        return []
    if surface.is_smooth or surface.is_mat:
        return good
    # On soil, leaves that touch, or more green beside them, are a plant.
    reaches = sum(cv2.dilate(leaf.mask, disc(2)) for leaf in good)
    return good if surface.green < 0.01 and np.max(reaches) == 1 else []


def _is_part(one: Region, other: Region) -> bool:
    """Veins, folds and shadows divide a leaf into parts that are as clear-cut as it is."""
    credible = not other.double and other.quality > 0.3 * one.quality
    return credible and other.area > 1.5 * one.area and share(other.mask, one.mask) > 0.9


def _same(one: Region, other: Region) -> bool:
    return max(share(one.mask, other.mask), share(other.mask, one.mask)) > 0.4


def holds(mask: np.ndarray, point: Point) -> bool:
    x, y = (np.array(point) * (np.array(mask.shape[::-1]) - 1)).round().astype(int)
    return bool(mask[y, x])
