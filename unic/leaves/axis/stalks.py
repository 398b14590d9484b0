"""Telling a leaf's blade from its stalk. Masks are uint8, 0 or 1."""

from dataclasses import dataclass

import cv2
import numpy as np

from unic.leaves.mattes import disc

THIN = 0.1  # A stalk's half-width is under this share of the blade's.
STUB, LONG = 1.2, 2.8  # Lengths in stalk widths: no sign of a stalk, and a sure one.
PARALLEL = 0.7  # A stalk's outer half is at least this wide beside its inner half.
NARROWEST = 2  # pixels. Any point has parallel sides where it is one pixel wide.


@dataclass(frozen=True)
class Stalk:
    mask: np.ndarray
    joint: np.ndarray  # x, y where it meets the blade
    certainty: float  # from 0 to 1


def depth(mask: np.ndarray) -> float:
    """The radius of the largest disc that fits."""
    return float(cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3).max())


def opened(mask: np.ndarray) -> np.ndarray:
    """The mask without whatever is as thin as a stalk."""
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(int(THIN * depth(mask))))


def broad_part(mask: np.ndarray) -> np.ndarray:
    """The blade, less the points of its teeth and tip. A stalk's swollen foot is no part of it."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(broad := opened(mask))
    if count <= 2:
        return broad
    areas = stats[1:, cv2.CC_STAT_AREA]
    return np.isin(labels, 1 + np.flatnonzero(areas > 0.03 * areas.max())).view(np.uint8)


def stalk_of(mask: np.ndarray, broad: np.ndarray) -> Stalk | None:
    """The longest thin part with parallel sides. Teeth and a drawn-out tip taper instead."""
    distances = cv2.distanceTransform(1 - broad, cv2.DIST_L2, 3) * mask
    thin = (distances > 1.5).view(np.uint8)
    if not thin.any():
        return None
    _, labels = cv2.connectedComponents(thin)
    part = (labels == labels.flat[distances.argmax()]).view(np.uint8)
    places = cv2.findNonZero(part).reshape(-1, 2)
    gaps = distances[places[:, 1], places[:, 0]]
    joint = places[gaps < gaps.min() + 1].mean(axis=0)

    along = np.linalg.norm(places - joint, axis=1)
    length = float(along.max()) + 1
    width = len(places) / length
    outer = np.count_nonzero(along > length / 2 - 0.5)
    inner = len(places) - outer
    if width < NARROWEST or length < max(STUB * width, 5) or outer < PARALLEL * inner:
        return None
    # A shred of a torn margin is long and thin too, but does not stick out.
    free = min(length, 1.5 * float(np.ptp(gaps)) + 1)
    return Stalk(part, joint, float(np.clip((free / width - STUB) / (LONG - STUB), 0, 1)))
