"""From the segmenter's coarse mask to a blade with its teeth."""

import cv2
import numpy as np

from unic.leaves.finder.shapes import blades
from unic.leaves.mattes import disc, nearby
from unic.leaves.polygons import contour_of, filled

REACH = 4  # pixels: the segmenter's mask has one value for about every four
ALIKE = 55**2  # the squared distance below which colours are too close to move the edge


def traced(logits: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """The blade's mask at the size of `pixels`, from logits that are positive somewhere."""
    shape = pixels.shape[:2]
    inside = (cv2.resize(logits, shape[::-1]) > 0).view(np.uint8)
    rough = filled(contour_of(inside), shape)
    snapped = _snapped(rough, pixels.astype("f4"))
    return next(iter(blades(snapped)), rough)


def _snapped(rough: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """Give each pixel near the edge to the side whose colour it has, where the sides differ."""
    core, reach = cv2.erode(rough, disc(REACH // 2)), cv2.dilate(rough, disc(REACH))
    leaf = nearby(colour, core.astype("f4"), 2 * REACH)
    around = nearby(colour, 1 - reach.astype("f4"), 2 * REACH)
    gap = leaf - around
    leaning = ((colour - (leaf + around) / 2) * gap).sum(axis=2)
    prior = 2 * cv2.GaussianBlur(rough.astype("f4"), (0, 0), REACH / 2) - 1
    votes = cv2.GaussianBlur(leaning, (0, 0), 0.7) + ALIKE * prior
    return core | (reach & (votes > 0))
