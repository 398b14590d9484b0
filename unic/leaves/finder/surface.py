"""The plain-surface finder: whatever stands out from the surface and looks like a leaf.

Models of the first preprocessing depend on its exact results.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from unic.leaves.colours import BLACK
from unic.leaves.polygons import WORKING_SIDE

SHADE = 0.25  # what a change of brightness counts for, beside a change of colour
FAINTEST, CLEAR = 0.05, 0.14  # contrasts: never a leaf below the first, always above the second
DEEPEST = 0.45  # the contrast of the deepest shadow, with about a third of the light
GRID = np.s_[1::5, 1::5]  # enough pixels for any statistic
SMALLEST = 0.002  # of the frame
SMALLEST_BESIDE = 0.08  # of the largest leaf


@dataclass(frozen=True)
class Leaf:
    """Where one leaf lies."""

    mask: np.ndarray  # (height, width) uint8, 0 or 1: the whole photo, reduced
    outline: np.ndarray  # (points, 2): x, y as fractions of the photo
    area: int  # in the mask's pixels
    likeness: tuple[bool, bool]  # whether it has a leaf's colour, and whether a leaf's shape


def find_leaves(image: Image.Image) -> list[Leaf]:
    """The leaves of an RGB photo that are not small beside the largest."""
    return main_leaves(candidates(image))


def main_leaves(found: list[Leaf]) -> list[Leaf]:
    return [leaf for leaf in found if leaf.area >= SMALLEST_BESIDE * found[0].area]


def candidates(image: Image.Image) -> list[Leaf]:
    """The leaves of an RGB photo, largest first; none when nothing separates cleanly."""
    scale = min(1, WORKING_SIDE / max(image.size))
    width, height = (round(side * scale) for side in image.size)
    if min(width, height) < 16:
        return []
    small = image.resize((width, height), Image.Resampling.BOX, reducing_gap=1)
    pixels = np.asarray(small, np.float32)
    found = [*_search(pixels, np.ones((height, width), np.uint8))]
    found.sort(key=lambda leaf: (leaf.likeness, leaf.area), reverse=True)
    # A silhouette or a cut strip of blade is a leaf only when nothing else is more like one.
    return [leaf for leaf in found if leaf.likeness == found[0].likeness]


def _search(pixels: np.ndarray, field: np.ndarray, nested: bool = False) -> Iterator[Leaf]:
    """What may be leaves inside `field`, a mask whose rim shows the surface that they lie on."""
    rim = field > _shrink(field, 1 + min(field.shape) // 40)
    if not rim[GRID].any() or is_green(surface := _commonest(pixels[GRID][rim[GRID]])):
        return  # a canopy, or a close-up
    offsets = _offsets(pixels, surface, field, rim)
    contrast = _length(offsets) * field
    edges = cv2.morphologyEx(contrast, cv2.MORPH_GRADIENT, np.ones((5, 5)))

    for blot in _parts(contrast > FAINTEST):
        for part in _parts(_without_shadow(blot, offsets, contrast)):
            contour, *holes = cv2.findContours(part, cv2.RETR_TREE, cv2.CHAIN_APPROX_NONE)[0]
            # A pale vein can match the surface, and is thinner than a true hole.
            cv2.fillPoly(part, [hole for hole in holes if _is_thin(hole)], (1,))
            outline = (contour[:, 0] + 0.5) / part.shape[::-1]
            colour, area = np.array(cv2.mean(pixels, part)[:3]), cv2.countNonZero(part)
            straight = is_straight_sided(contour)
            if _is_surround(part, outline) or (straight and not is_green(colour)):
                if not nested and area > 0.15 * part.size:  # perhaps paper on a table
                    paper = cv2.fillPoly(np.zeros_like(part), [contour], (1,))
                    yield from _search(pixels, _shrink(paper, 3), nested=True)
                continue
            # Stains and glare are faint or fade out, where a leaf ends at an edge.
            x, y = contour[:, 0].T
            sharp = np.median(edges[y, x] / contrast[y, x]) > 0.6
            if sharp and cv2.mean(contrast, part)[0] > 1.8 * FAINTEST:
                yield Leaf(part, outline, area, (_has_pigment(colour), not straight))


def _commonest(colours: np.ndarray) -> np.ndarray:
    """The colour with the most others near it: a median may fall between paper and table."""
    few = colours[:: 1 + len(colours) // 150]
    distances = np.abs(few - few[:, None]).sum(axis=2)
    return few[np.quantile(distances, 0.4, axis=1).argmin()]


def _offsets(
    pixels: np.ndarray, surface: np.ndarray, field: np.ndarray, rim: np.ndarray
) -> np.ndarray:
    """How each pixel differs from the surface there: twice in colour, then in brightness."""
    # In logarithms, shade moves a colour along one line, which becomes the third axis.
    shade = surface / (surface + 1.5 * BLACK) + 0.01
    across = np.linalg.svd(shade[None]).Vh[1:]
    axes = np.vstack([across, SHADE * shade / np.linalg.norm(shade)])
    tones = cv2.transform(cv2.log(cv2.GaussianBlur(pixels, (3, 3), 0.6) + BLACK), axes)

    inside = field[GRID] > 0
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in inside.shape), indexing="ij")
    terms = np.dstack([np.ones_like(x), x, y, x * x, x * y, y * y])
    samples, places, bare = tones[GRID][inside], terms[inside], rim[GRID][inside]
    sizes = np.linalg.norm(samples - axes @ np.log(surface + BLACK), axis=1)
    bare = bare & (sizes <= max(2 * np.quantile(sizes[bare], 0.4), FAINTEST))
    # Spread inwards from the rim, fitting a quadratic to whatever has looked like surface so far.
    for _ in range(4):
        known = places[bare]
        fit = np.linalg.solve(
            known.T @ known + np.diag([0, 1, 1, 1, 1, 1]), known.T @ samples[bare]
        )
        offsets = samples - places @ fit
        texture = offsets[bare].T @ offsets[bare] / bare.sum()
        discount = np.linalg.inv(np.linalg.cholesky(np.eye(3) + texture * (3 / FAINTEST) ** 2))
        bare = np.linalg.norm(offsets @ discount.T, axis=1) < FAINTEST
    expected = cv2.resize((terms @ fit).astype("f4"), field.shape[::-1])
    return cv2.transform(tones - expected, discount)


def _parts(mask: np.ndarray) -> Iterator[np.ndarray]:
    """Each connected part of a boolean mask that is more than a speck."""
    box = _box(mask.view(np.uint8))
    if not mask[box].size:
        return
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask[box].view(np.uint8))
    for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > SMALLEST * mask.size) + 1:
        part = np.zeros(mask.shape, np.uint8)
        part[box] = labels == int(label)
        yield part


def _without_shadow(blot: np.ndarray, offsets: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """Trim a blot to what is more like its own core than like the surface in another light."""
    box = _box(blot)
    inside, strength = blot[box] > 0, contrast[box]
    first, second, light = cv2.split(offsets[box])
    tint = cv2.magnitude(first, second)
    core = np.flatnonzero(inside & (strength >= np.quantile(strength[inside][::9], 0.9) / 2))[::9]
    typical = np.array([np.median(axis.flat[core]) for axis in (first, second, light)])

    unlike = cv2.magnitude(first - typical[0], second - typical[1])
    unlike += np.maximum(0, abs(typical[2]) / 2 - abs(light))
    shadow = (abs(light) < DEEPEST) & (tint < CLEAR) & (2 * tint + 0.02 < unlike)
    kept = np.zeros(blot.shape, bool)
    kept[box] = inside & ~shadow & (strength > min(np.linalg.norm(typical) / 2, CLEAR))
    return kept


def _box(mask: np.ndarray) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(mask)
    return slice(top, top + height), slice(left, left + width)


def _length(vectors: np.ndarray) -> np.ndarray:
    return cv2.sqrt(cv2.transform(vectors * vectors, np.ones((1, 3))))


def _shrink(mask: np.ndarray, by: int) -> np.ndarray:
    return cv2.erode(mask, np.ones((2 * by + 1,) * 2), borderValue=(0,))


def _is_thin(contour: np.ndarray) -> bool:
    return cv2.contourArea(contour) < 1.5 * len(contour)


def _is_surround(part: np.ndarray, outline: np.ndarray) -> bool:
    """Whether this belongs to what the frame cuts off: much of it is cut, or it is only a line."""
    cut = (abs(outline - 0.5) > 0.5 - 1 / np.array(part.shape[::-1])).any(axis=1)
    return bool(cut.mean() > 0.3 or (cut.any() and not _shrink(part, len(part) // 40).any()))


def is_straight_sided(contour: np.ndarray) -> bool:
    """Whether this is shaped like a ruler, a tag or paper, perhaps aslant or cut by the frame."""
    hull = cv2.convexHull(contour)
    area, hull_area = cv2.contourArea(contour), cv2.contourArea(hull)
    short, long = sorted(cv2.minAreaRect(hull)[1])
    if long > 5 * short:  # a ruler's marks make its edge ragged
        return hull_area > 0.92 * short * long
    corners = cv2.approxPolyDP(hull, 0.01 * long, True)
    return area > 0.92 * short * long or (area > 0.97 * hull_area and len(corners) <= 6)


def is_green(colour: np.ndarray) -> bool:
    """A leaf's green, as opposed to the bluer one of tape and cutting mats."""
    red, green, blue = colour
    return bool(green > 1.05 * red and green > 1.3 * blue + 5 and blue < 1.15 * red + 5)


def _has_pigment(colour: np.ndarray) -> bool:
    """Green, yellow, brown or red, as opposed to blue, white, grey or black."""
    red, green, blue = colour
    return bool(max(red, green) > 1.15 * blue + 5)
