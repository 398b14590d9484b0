"""Redraw the edge of a rough mask at full resolution, leaving none of the surface in the leaf."""

import cv2
import numpy as np

DOUBT = 20**2  # the squared distance below which two colours cannot be told apart


def matte(colour: np.ndarray, rough: np.ndarray, band: int) -> np.ndarray:
    """The leaf as uint8 RGBA. Its true edge is within `band` pixels of the `rough` mask's."""
    inside, reach = cv2.erode(rough, disc(band)), cv2.dilate(rough, disc((band + 1) // 2))
    leaf = nearby(colour, inside + 0.01 * rough, 2 * band)
    surface = nearby(colour, 1 - reach + 0.01 * (1 - rough), 2 * band)
    # Each edge pixel is a blend of the two. Where they are alike, the rough mask decides.
    gap, total = leaf - surface, np.ones((1, 3))
    share = cv2.transform((colour - surface) * gap, total) + DOUBT * rough
    share /= cv2.transform(gap * gap, total) + DOUBT
    alpha = np.clip(2 * share - 0.5, inside, reach)
    # How noisy and how sharp an edge is depends on the surface, so every edge is made alike.
    alpha = np.clip(2 * cv2.GaussianBlur(alpha, (0, 0), 0.6 * band) - 0.5, 0, 1)
    pure = _without_bleed(cv2.blendLinear(colour, leaf, inside, 1 - inside), rough, 2 * band)
    return cv2.convertScaleAbs(cv2.merge([pure, 255 * alpha]))


def disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def _without_bleed(colour: np.ndarray, mask: np.ndarray, depth: int) -> np.ndarray:
    """Give the margin the hue from further in: JPEG smears hue further than it does brightness."""
    deep = cv2.erode(mask, disc(depth))
    core = nearby(colour, deep + 0.001 * mask, 2 * depth)
    own, cores = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) + 1 for image in (colour, core))
    return cv2.blendLinear(colour, core * (own / cores)[..., None], deep, 1 - deep)


def nearby(colour: np.ndarray, weights: np.ndarray, radius: int) -> np.ndarray:
    """The weighted mean colour around each pixel."""
    weights, window = weights + 1e-5, (2 * radius + 1,) * 2
    totals = cv2.blur(colour * cv2.merge([weights] * 3), window)
    return totals / cv2.merge([cv2.blur(weights, window)] * 3)
