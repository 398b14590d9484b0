"""What a colour says about a thing. Pixels are (height, width, 3) uint8 RGB."""

from dataclasses import dataclass

import cv2
import numpy as np

BLACK = 24  # added to levels before their logarithm, because the lowest are mostly noise


@dataclass(frozen=True)
class Hues:
    """Boolean maps of the families that a photo's colours fall in. Skin and soil are in none."""

    green: np.ndarray
    vivid: np.ndarray  # a red, yellow or purple that leaves have, and skin or soil seldom
    grey: np.ndarray  # black, white, cream and the blue of a waxy leaf too


def hues_of(pixels: np.ndarray) -> Hues:
    hue, saturation, value = cv2.split(cv2.cvtColor(pixels.astype("f4"), cv2.COLOR_RGB2HSV))
    coloured = (saturation > 0.08) & (saturation * value > 7)
    green = coloured & (hue >= 58) & (hue < 185)
    yellow, purple = (hue >= 48) & (hue < 58), (hue > 285) & (hue < 345)
    red = (hue < 48) | (hue >= 345)  # as skin and soil are, but paler
    vivid = coloured & (((yellow | purple) & (saturation > 0.3)) | (red & (saturation > 0.7)))
    pale = (yellow | ((hue >= 185) & (hue < 250))) & (saturation <= 0.3)
    return Hues(green, vivid, ~coloured | pale)


def tones_of(pixels: np.ndarray) -> np.ndarray:
    """Redness and blueness beside green, which shade leaves alone, and then brightness."""
    axes = np.array([[1, -1, 0], [0, -1, 1], [1 / 3, 1 / 3, 1 / 3]])
    return cv2.transform(cv2.log(pixels.astype("f4") + BLACK), axes)


def share(where: np.ndarray, mask: np.ndarray) -> float:
    """How much of a mask a map covers."""
    return float(np.count_nonzero(np.logical_and(where, mask)) / (np.count_nonzero(mask) or 1))
