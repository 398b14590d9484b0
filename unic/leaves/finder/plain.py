"""The quick path: the plain-surface finder, less coins, with compound leaves as their leaflets."""

import cv2
import numpy as np
from PIL import Image

from unic.leaves.finder.shapes import blades, is_round
from unic.leaves.finder.surface import Leaf, find_leaves, is_green
from unic.leaves.polygons import contour_of, reduced


def plain_leaves(image: Image.Image) -> list[Leaf]:
    """The leaves of an RGB photo that stand out from a plain surface, largest first."""
    pixels = reduced(image)
    leaves = [leaf for leaf in find_leaves(image) if not is_coin(leaf.mask, pixels)]
    leaflets = [leaflet for leaf in leaves for leaflet in _leaflets(leaf)]
    return sorted(leaflets, key=lambda leaf: leaf.area, reverse=True)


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
