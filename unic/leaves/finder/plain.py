"""The quick path: the plain-surface finder, less coins, with compound leaves as their leaflets."""

from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from unic.leaves.colours import hues_of, tones_of
from unic.leaves.finder.shapes import blades, is_round, on_frame, solidity
from unic.leaves.finder.surface import Leaf, candidates, is_green, main_leaves
from unic.leaves.polygons import contour_of, reduced

SOLID = 0.6  # of its convex hull. A bit of stalk or a tendril fills less.
UNLIKE = 0.35  # between the tints of a leaf and of a crumb beside it


class Surface:
    """What stands out from the surface in an RGB photo, which is searched once."""

    def __init__(self, image: Image.Image) -> None:
        self._pixels, self._found = reduced(image), candidates(image)

    @cached_property
    def leaves(self) -> list[Leaf]:
        """Largest first, and none that is small beside the largest."""
        leaves = [one for one in main_leaves(self._found) if not is_coin(one.mask, self._pixels)]
        leaflets = [leaflet for leaf in leaves for leaflet in _leaflets(leaf)]
        return sorted(leaflets, key=lambda leaf: leaf.area, reverse=True)

    def small_leaves(self) -> list[Leaf]:
        """The others. At their size litter is common, so they must be plainly leaves."""
        return list(filter(self._is_leaf, self._found[len(main_leaves(self._found)) :]))

    def _is_leaf(self, small: Leaf) -> bool:
        contour = contour_of(small.mask)
        if on_frame(contour, small.mask.shape).any() or is_coin(small.mask, self._pixels):
            return False
        own, largest = (self._colour(leaf) for leaf in (small, self._found[0]))
        hues = hues_of(own)
        has_pigment, _ = small.likeness
        alike = np.linalg.norm((tones_of(own) - tones_of(largest))[..., :2]) < UNLIKE
        coloured = hues.green.any() or hues.vivid.any() or alike
        # A silhouette has no colour to tell it from a shred, a letter or a blot.
        return bool(has_pigment and coloured and solidity(contour) > SOLID)

    def _colour(self, leaf: Leaf) -> np.ndarray:
        """Its mean, as an image of one pixel."""
        return np.array([[cv2.mean(self._pixels, leaf.mask)[:3]]], np.uint8)


def plain_leaves(image: Image.Image) -> list[Leaf]:
    return Surface(image).leaves


def is_coin(mask: np.ndarray, pixels: np.ndarray) -> bool:
    """Round, and neither green nor a silhouette's black: some leaves are round too."""
    if not is_round(contour_of(mask)):
        return False
    colour = np.array(cv2.mean(pixels, mask)[:3])
    return not is_green(colour) and colour.max() > 50


def _leaflets(leaf: Leaf) -> list[Leaf]:
    """Leaflets are what the segmenter finds on the plant. A silhouette stays as it was drawn."""
    has_pigment, _ = leaf.likeness
    if not has_pigment or len(masks := blades(leaf.mask)) < 2:
        return [leaf]
    outlines = [(contour_of(mask)[:, 0] + 0.5) / mask.shape[::-1] for mask in masks]
    return [
        Leaf(mask, outline, cv2.countNonZero(mask), leaf.likeness)
        for mask, outline in zip(masks, outlines, strict=True)
    ]
