"""A grass's leaf is a few pixels wide where it is searched for, and loses its points there."""

import cv2
import numpy as np

from unic.leaves.axis.midribs import long_axis
from unic.leaves.axis.stalks import depth
from unic.leaves.mattes import disc
from unic.leaves.polygons import contour_of

WIDEST = 40  # pixels of the mask, on average. A wider blade loses little of its points.
SLENDER = 5  # its length in widths, at least
FINEST = 4  # times the mask's resolution
REACH = 0.08  # of its length: how far a point may go on
LEAFY = 0.35  # the share of a pixel that the leaf must cover
MOST_CHANGE = 0.4  # of its area. Any more, and colour does not tell it from what lies around.


def is_strap(mask: np.ndarray) -> bool:
    """Whether this is one long and narrow blade, however it is bowed."""
    half_margin = len(contour_of(mask)) / 2
    if cv2.countNonZero(mask) > half_margin**2 / SLENDER:  # Most leaves end here, and quickly.
        return False
    curve = long_axis(mask)
    return curve is not None and curve.length > SLENDER * 2 * depth(mask)


def redrawn(photo: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The mask of a strap-shaped leaf, drawn again from the larger `photo`. Any other, as it is."""
    length = len(contour_of(mask)) / 2
    is_narrow = cv2.countNonZero(mask) < WIDEST * length
    if len(photo) < 1.5 * len(mask) or not (is_narrow and is_strap(mask)):
        return mask

    zoom = min(FINEST, len(photo) / len(mask))
    size = round(mask.shape[1] * zoom), round(mask.shape[0] * zoom)
    colour = cv2.resize(photo, size, interpolation=cv2.INTER_AREA)
    distances = cv2.resize(cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3), size)
    rough = cv2.resize(mask.astype("f4"), size) > 0.5
    core = cv2.erode(rough.view(np.uint8), disc(round(zoom))) > 0
    around = (distances > 2) & (distances < 5)
    if not (core.any() and around.any()):
        return mask

    leaf, surface = np.median(colour[core], axis=0), np.median(colour[around], axis=0)
    near, gap = distances < REACH * length, leaf - surface
    covered = core.copy()
    covered[near] |= (colour[near] - surface) @ gap > LEAFY * gap @ gap
    _, labels = cv2.connectedComponents(covered.view(np.uint8))
    fine = np.isin(labels, np.unique(labels[core]))
    changed = np.count_nonzero(fine != rough) / np.count_nonzero(rough)
    return fine.view(np.uint8) if changed < MOST_CHANGE else mask
