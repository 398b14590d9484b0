"""Find the leaves in a photo: whatever stands out from the surface and looks like a leaf."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

WORKING_SIDE = 512  # the longer side at which a photo is searched
SHADE = 0.25  # what a change of brightness counts for, beside a change of colour
FAINTEST, CLEAR = 0.05, 0.14  # contrasts: never a leaf below the first, always above the second
DEEPEST = 0.45  # the contrast of the deepest shadow, with about a third of the light
BLACK = 24  # added to levels before their logarithm, because the lowest are mostly noise
GRID = np.s_[1::5, 1::5]  # enough pixels for any statistic
SMALLEST = 0.002  # of the frame
SMALLEST_BESIDE = 0.08  # of the largest leaf


@dataclass(frozen=True)
class Leaf:
    """Where one leaf lies."""

    mask: np.ndarray  # (height, width) uint8, 0 or 1: the whole photo, reduced
    outline: np.ndarray  # (points, 2): x, y as fractions of the photo


def find_leaves(image: Image.Image) -> list[Leaf]:
    """The leaves of an RGB photo, largest first; none when nothing separates cleanly."""
    scale = min(1, WORKING_SIDE / max(image.size))
    width, height = (round(side * scale) for side in image.size)
    if min(width, height) < 16:
        return []
    small = image.resize((width, height), Image.Resampling.BOX, reducing_gap=1)
    pixels = np.asarray(small, np.float32)
    return _search(pixels, np.ones((height, width), np.uint8))


def _search(pixels: np.ndarray, field: np.ndarray, nested: bool = False) -> list[Leaf]:
    """The leaves inside `field`, a mask whose rim shows the surface that they lie on."""
    rim = field > _shrink(field, 1 + min(field.shape) // 40)
    surface = np.median(pixels[rim], axis=0)
    if _is_green(surface):  # a canopy, or a close-up
        return []
    offsets = _offsets(pixels, surface, field, rim)
    contrast = _length(offsets) * field
    _, labels, stats, _ = cv2.connectedComponentsWithStats(_foreground(offsets, contrast))
    areas = stats[1:, cv2.CC_STAT_AREA]
    found = []
    for index in np.argsort(-areas, kind="stable")[: (areas > SMALLEST * field.size).sum()]:
        part = (labels == index + 1).astype(np.uint8)
        contours, _ = cv2.findContours(part, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        contour, colour = contours[0], np.array(cv2.mean(pixels, part)[:3])
        if not nested and areas[index] > 0.1 * field.size and _is_sheet(contour):
            sheet = cv2.fillConvexPoly(np.zeros_like(part), cv2.convexHull(contour), (1,))
            if leaves := _search(pixels, _shrink(sheet, 3), nested=True):
                return leaves
        if part[rim].mean() > 0.4 or _is_blurred(contour, contrast):
            continue
        if _is_rectangle(contour) and not _is_green(colour):
            continue
        rank = (not _is_rectangle(contour), _has_pigment(colour))
        found.append((rank, areas[index], Leaf(part, (contour[:, 0] + 0.5) / part.shape[::-1])))

    # A cut strip of blade or a silhouette is a leaf only when nothing else is more like one.
    best = [(area, leaf) for rank, area, leaf in found if rank == max(f[0] for f in found)]
    return [leaf for area, leaf in best if area >= SMALLEST_BESIDE * best[0][0]]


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
    offsets = samples - np.median(samples[bare], axis=0)
    sizes = np.linalg.norm(offsets, axis=1)
    bare &= sizes <= max(2 * np.median(sizes[bare]), FAINTEST)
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


def _foreground(offsets: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """The mask of what stands out from the surface, less its shadows."""
    sample = contrast[GRID]
    distinct = sample > max(FAINTEST, np.quantile(sample, 0.999) / 3)
    if not distinct.any():
        return np.zeros(contrast.shape, np.uint8)
    mask = contrast > np.clip(np.median(sample[distinct]) / 2, FAINTEST, CLEAR)
    # A shadow is darker than the surface, has its colour, and is unlike the leaves.
    first, second, light = cv2.split(offsets)
    tint = cv2.magnitude(first, second)
    unlike = _length(offsets - np.median(offsets[GRID][distinct], axis=0))
    shadow = (light < 0) & (light > -DEEPEST) & (tint < CLEAR) & (2 * tint + FAINTEST < unlike)
    return (mask & ~shadow).astype(np.uint8)


def _length(vectors: np.ndarray) -> np.ndarray:
    return cv2.sqrt(cv2.transform(vectors * vectors, np.ones((1, 3))))


def _shrink(mask: np.ndarray, by: int) -> np.ndarray:
    return cv2.erode(mask, np.ones((2 * by + 1,) * 2), borderValue=(0,))


def _is_blurred(contour: np.ndarray, contrast: np.ndarray) -> bool:
    """Shadows, stains and glare fade out, where a leaf ends at an edge."""
    x, y = contour[:, 0].T
    steps = cv2.morphologyEx(contrast, cv2.MORPH_GRADIENT, np.ones((5, 5)))
    return bool(np.median(steps[y, x] / contrast[y, x]) < 0.6)


def _is_rectangle(contour: np.ndarray) -> bool:
    _, (width, height), _ = cv2.minAreaRect(contour)
    return cv2.contourArea(contour) > 0.92 * width * height


def _is_sheet(contour: np.ndarray) -> bool:
    """Whether this has a few straight sides, like paper seen aslant or cut off by the frame."""
    hull = cv2.convexHull(contour)
    return len(cv2.approxPolyDP(hull, 0.004 * cv2.arcLength(hull, True), True)) <= 6


def _is_green(colour: np.ndarray) -> bool:
    red, green, blue = colour
    return bool(green > 1.05 * red and green > 1.3 * blue + 5)


def _has_pigment(colour: np.ndarray) -> bool:
    """Green, yellow, brown or red, as opposed to blue, white, grey or black."""
    red, green, blue = colour
    return bool(max(red, green) > 1.15 * blue + 5)
