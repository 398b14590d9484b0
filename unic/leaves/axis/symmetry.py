"""The axis of preprocessing 1 and 2, which goes by symmetry alone. Their models depend on it."""

import math

import cv2
import numpy as np


def axis_of(blade: np.ndarray) -> np.ndarray:
    """The unit vector along the blade's axis of symmetry, towards the end that tapers."""
    moments = cv2.moments(blade)
    centre = (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"])
    reach = max(cv2.boundingRect(blade)[2:])
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    rings = cv2.warpPolar(blade.astype("f4"), (96, 360), centre, reach, flags)
    overlap = mirrored_overlap(rings)
    angles = np.radians(np.arange(360) / 2)
    spread = moment_along(moments, 2, angles)
    # An oval is as symmetric across as along, so length breaks the tie.
    best = np.argmax(overlap / overlap.max() + 0.1 * spread / max(spread.max(), 1))
    sign = 1 if moment_along(moments, 3, angles)[best] > 0 else -1
    return sign * np.array([np.cos(angles)[best], np.sin(angles)[best]])


def mirrored_overlap(rings: np.ndarray) -> np.ndarray:
    """A shape's overlap with its mirror image about half of each angle of (angles, radii)."""
    # Each ring is convolved with itself. Not by a matrix product, after which BLAS's threads would
    # spin on the cores that the model needs.
    return np.fft.irfft((np.fft.rfft(rings, axis=0) ** 2 * np.arange(rings.shape[1])).sum(axis=1))


def moment_along(moments: dict[str, float], order: int, angles: np.ndarray) -> np.ndarray:
    """A shape's central moment in each direction, from OpenCV's `moments`."""
    x, y = np.cos(angles), np.sin(angles)
    terms = [
        math.comb(order, k) * moments[f"mu{order - k}{k}"] * x ** (order - k) * y**k
        for k in range(order + 1)
    ]
    return np.sum(terms, axis=0)
