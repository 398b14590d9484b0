"""Whether the plain-surface finder can be believed. Only when it cannot is the segmenter used."""

from typing import Literal

import cv2
import numpy as np
from PIL import Image

from unic.leaves.colours import Hues, hues_of, share, tones_of
from unic.leaves.finder.background import SIDE, surface_of
from unic.leaves.finder.shapes import looks_double, on_frame, pieces
from unic.leaves.finder.surface import Leaf
from unic.leaves.mattes import disc
from unic.leaves.polygons import contour_of, reduced, resized

Doubt = Literal["nothing", "surface", "frame", "colour", "attached", "touching"]


def doubt(image: Image.Image, leaves: list[Leaf]) -> Doubt | None:
    """Why these may not be the leaves of this RGB photo, or None when they surely are."""
    if not leaves:
        return "nothing"
    pixels = reduced(image, SIDE)
    masks = [resized(leaf.mask, pixels.shape[:2]) for leaf in leaves]
    if not _is_plain(pixels, masks):
        return "surface"
    hues = hues_of(pixels)
    coloured = [
        (leaf, mask)
        for leaf, mask in zip(leaves, masks, strict=True)
        if mask.any() and not _is_silhouette(pixels, mask)
    ]
    if any(on_frame(contour_of(leaf.mask), leaf.mask.shape).mean() > 0.1 for leaf, _ in coloured):
        return "frame"
    if any(share(hues.green | hues.vivid, mask) < 0.3 for _, mask in coloured):
        return "colour"
    if any(_has_attachment(pixels, mask, hues) for _, mask in coloured):
        return "attached"
    return "touching" if any(looks_double(leaf.mask) for leaf, _ in coloured) else None


def is_tight_scan(image: Image.Image) -> bool:
    """Whether a leaf fills the frame but for a scanner's blank corners, and is best used whole."""
    pixels = reduced(image, SIDE)
    blank = pixels.min(axis=2) > 235
    corners = blank[[0, 0, -1, -1], [0, -1, 0, -1]]
    if corners.sum() < 3 or blank.mean() > 0.5:
        return False
    hues = hues_of(pixels)
    return share(hues.green | hues.vivid | (pixels.max(axis=2) < 50), ~blank) > 0.8


def lie_plainly(image: Image.Image, masks: list[np.ndarray]) -> bool:
    """Whether nothing but these leaves lies on a plain surface."""
    pixels = reduced(image, SIDE)
    return _is_plain(pixels, [resized(mask, pixels.shape[:2]) for mask in masks])


def _is_plain(pixels: np.ndarray, masks: list[np.ndarray]) -> bool:
    """Or lie on paper: the table around it may be anything."""
    if surface_of(pixels, masks).is_plain:
        return True
    near = surface_of(pixels, masks, reach=8)
    return near.is_smooth and near.clutter < 0.05 and near.green < 0.05


def _is_silhouette(pixels: np.ndarray, mask: np.ndarray) -> bool:
    """Black and white, in which the segmenter would see no more than the finder."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    black, white = grey < 30, grey > 225
    return bool((black | white).mean() > 0.85) and max(share(black, mask), share(white, mask)) > 0.5


def _has_attachment(pixels: np.ndarray, mask: np.ndarray, hues: Hues) -> bool:
    """Whether something broad and of another colour sticks out of it, as a finger or coin does."""
    tints = tones_of(pixels)[..., :2]
    blade = mask & hues.green if share(hues.green, mask) > 0.3 else mask
    unlike = np.linalg.norm(tints - np.median(tints[blade > 0], axis=0), axis=2) > 0.22
    autumnal = hues.vivid & (pixels[..., 0] < 180)  # a tag is brighter
    foreign = mask & unlike & ~hues.green & ~autumnal
    patches = cv2.morphologyEx(foreign, cv2.MORPH_OPEN, disc(2))
    outside = cv2.dilate(1 - mask, disc(2))
    for patch in pieces(patches, smallest=0.02 * np.count_nonzero(mask)):
        contour = contour_of(patch)
        x, y = contour[:, 0].T
        if on_frame(contour, mask.shape).any() or outside[y, x].mean() > 0.55:
            return True
    return False
