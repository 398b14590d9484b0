"""Masks to polygons and back."""

import cv2
import numpy as np
from PIL import Image

from unic.outlines import Polygon

WORKING_SIDE = 448  # the longer side at which a photo is searched
MOST_POINTS = 400
DECIMALS = 4


def working_shape(image: Image.Image, side: int = WORKING_SIDE) -> tuple[int, int]:
    """The height and width of a photo's masks."""
    scale = min(1, side / max(image.size))
    return max(1, round(image.height * scale)), max(1, round(image.width * scale))


def reduced(image: Image.Image, side: int = WORKING_SIDE) -> np.ndarray:
    """The photo's uint8 pixels, with at most `side` of them on the longer side."""
    height, width = working_shape(image, side)
    return np.asarray(image.resize((width, height), Image.Resampling.BOX, reducing_gap=1))


def resized(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.resize(mask, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def contour_of(mask: np.ndarray) -> np.ndarray:
    """The (points, 1, 2) pixels around the largest piece of a mask that is not empty."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea)


def margin_of(mask: np.ndarray) -> np.ndarray:
    """The (points, 2) pixels around all the pieces of a mask that is not empty."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return np.vstack(contours)[:, 0]


def filled(contour: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.fillPoly(np.zeros(shape, np.uint8), [contour], (1,))


def polygon_of(mask: np.ndarray) -> Polygon:
    """The outline of a mask's largest piece, simplified no more than it must be."""
    contour, tolerance = contour_of(mask), 0.5
    while len(corners := cv2.approxPolyDP(contour, tolerance, True)) > MOST_POINTS:
        tolerance *= 1.2
    return ((corners[:, 0] + 0.5) / mask.shape[::-1]).round(DECIMALS).tolist()


def mask_of(polygon: Polygon, shape: tuple[int, int]) -> np.ndarray:
    """The (height, width) uint8 mask, 0 or 1, of what a polygon encloses."""
    corners = np.asarray(polygon) * shape[::-1] - 0.5  # OpenCV counts from pixels' centres
    return filled(corners.round().astype(np.int32), shape)
