"""Cut the leaves out of a photo, each aligned and filling a square."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from unic.finder import WORKING_SIDE, find_leaves
from unic.images import decode

MARGIN = 1.06  # leaves room for the teeth, which are trimmed from the blade with the stalk
STRETCH = 0.6


@dataclass(frozen=True)
class Cutouts:
    """A photo's leaves. With no outlines, the one "leaf" is the whole photo."""

    pixels: np.ndarray  # (leaves, size, size, 4) uint8 RGBA; alpha is the leaf's mask
    outlines: list[np.ndarray]  # each (points, 2): x, y as fractions of the upright photo


def cut_out(path: Path, size: int, find: bool) -> Cutouts:
    """Cut out each leaf, or take the whole photo when `find` is off or no leaf separates."""
    leaves = find_leaves(photo := decode(path, cover=WORKING_SIDE * 3 // 4)) if find else []
    if not leaves:
        whole = decode(path, cover=size).resize((size, size), Image.Resampling.BICUBIC)
        return Cutouts(np.array(whole.convert("RGBA"))[None], [])

    frames = [_frame(leaf.mask) for leaf in leaves]
    narrowest = min(np.linalg.norm(frame[:, :2], axis=0).min() for frame in frames)
    cover = math.ceil(size * min(leaves[0].mask.shape) / narrowest)
    source = np.asarray(photo if cover <= min(photo.size) else decode(path, cover=cover))
    squares = [_cut(source, leaf.mask, f, size) for leaf, f in zip(leaves, frames, strict=True)]
    return Cutouts(np.stack(squares), [leaf.outline for leaf in leaves])


def _frame(mask: np.ndarray) -> np.ndarray:
    """The (2, 3) affine map from the unit square to the upright box around the leaf's blade."""
    radius = int(0.1 * cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3).max())
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    blade = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc)
    points = np.argwhere(blade)[:, ::-1] + 0.5
    x, y = _midrib(blade, points)
    axes = np.array([[-y, -x], [x, -y]])  # columns: rightwards and downwards, with the tip up
    turned = points @ axes
    low, high = turned.min(axis=0) - 0.5, turned.max(axis=0) + 0.5
    sides = MARGIN * (high - low) ** STRETCH * max(high - low) ** (1 - STRETCH)
    return axes @ np.column_stack([np.diag(sides), (low + high - sides) / 2])


def _midrib(blade: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The unit vector along the blade's axis of symmetry, towards the end that tapers."""
    centre = points.mean(axis=0)
    offsets = points - centre
    reach = np.linalg.norm(offsets, axis=1).max() + 1
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    rings = cv2.warpPolar(blade.astype("f4"), (48, 360), tuple(centre - 0.5), reach, flags)
    # Convolving each ring with itself gives its overlap with its mirror image, for every axis.
    overlap = np.fft.irfft(np.fft.rfft(rings, axis=0) ** 2 @ np.arange(48))
    angle = np.radians(overlap.argmax() / 2)
    axis = np.array([np.cos(angle), np.sin(angle)])
    return axis if np.mean((offsets @ axis) ** 3) > 0 else -axis


def _cut(photo: np.ndarray, mask: np.ndarray, frame: np.ndarray, size: int) -> np.ndarray:
    """The frame's contents as an RGBA square, turned at the photo's scale to avoid aliasing."""
    zoom = np.divide(photo.shape[1::-1], mask.shape[::-1])
    width, height = np.ceil(np.linalg.norm(frame[:, :2], axis=0) * zoom[0]).astype(int)

    def warp(image: np.ndarray, to_image: np.ndarray, flags: int, border: int) -> np.ndarray:
        affine = to_image / (width, height, 1)
        affine[:, 2] += affine[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixels' centres
        flags |= cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, affine, (width, height), flags=flags, borderMode=border)

    colour = warp(photo, frame * zoom[:, None], cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    rough = warp(mask.astype("f4"), frame, cv2.INTER_LINEAR, cv2.BORDER_CONSTANT)
    leaf = _matte(colour.astype("f4"), rough, band=round(1.5 * zoom[0]))
    return np.asarray(Image.fromarray(leaf).resize((size, size), Image.Resampling.BICUBIC))


def _matte(colour: np.ndarray, rough: np.ndarray, band: int) -> np.ndarray:
    """Redraw a rough mask's edge at full resolution, leaving none of the surface's colour in it."""

    def nearby(sure: np.ndarray, likely: np.ndarray) -> np.ndarray:
        weights = np.dstack([sure + 0.01 * likely + 1e-4] * 3)
        window = (4 * band + 1,) * 2
        return cv2.blur(colour * weights, window) / cv2.blur(weights, window)

    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * band + 1,) * 2)
    inside, outside = cv2.erode(rough, disc), cv2.erode(1 - rough, disc)
    leaf, surface = nearby(inside, rough), nearby(outside, 1 - rough)
    # Each edge pixel is a blend of the two. Where they are alike, the rough mask decides.
    gap = leaf - surface
    share = (np.vecdot(colour - surface, gap) + 100 * rough) / (np.vecdot(gap, gap) + 100)
    alpha = np.clip(2 * share - 0.5, inside, 1 - outside)
    pure = leaf + inside[..., None] * (colour - leaf)
    return np.dstack([pure, 255 * alpha]).round().clip(0, 255).astype(np.uint8)
