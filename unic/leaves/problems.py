"""Why a photo cannot give a good answer."""

import cv2
import numpy as np
from PIL import Image

from unic.answers import Problem
from unic.leaves.colours import share
from unic.leaves.focus import Focus
from unic.leaves.polygons import contour_of, mask_of, reduced
from unic.outlines import Outlines

SIDE = 224  # the longer side at which a photo is judged
MOST_CUT = 0.5  # of the leaf's breadth along the edge that cuts it
MOST_ENLARGED = 4  # times, from the leaf's length in the file to the model's input
MOST_BLUR = 1.6  # pixels at `SIDE`
MOST_BURNT = 0.35  # of the leaf


def problems(image: Image.Image, outlines: Outlines, size: int, full_side: int) -> list[Problem]:
    """What is wrong with an RGB photo, judged by its largest leaf.

    `size` is the side of the model's input. `full_side` is the longer side of the photo in its
    file, which `image` may have been reduced from.
    """
    pixels = reduced(image, SIDE)
    focus = Focus(pixels)
    if not outlines.polygons:
        found: dict[Problem, bool] = {
            "no_leaf": outlines.source != "whole",
            "too_small": full_side * MOST_ENLARGED < size,
            "blurred": focus.blur() > MOST_BLUR,
            "overexposed": _is_washed_out(pixels),
        }
    else:
        masks = [mask_of(polygon, pixels.shape[:2]) for polygon in outlines.polygons]
        mask = max(masks, key=np.count_nonzero)
        contour = contour_of(mask)
        length = 2 * cv2.minEnclosingCircle(contour)[1] * full_side / max(mask.shape)
        found = {
            "cut_off": is_cut_off(mask),
            "too_small": length * MOST_ENLARGED < size,
            "blurred": focus.blur_along(contour) > MOST_BLUR,
            "overexposed": _is_burnt(pixels, mask),
        }
    return [problem for problem, present in found.items() if present]


def is_cut_off(mask: np.ndarray) -> bool:
    """A stalk, or a margin that a tight crop touches, meets the frame only briefly."""
    sides = [np.rot90(mask, turns) for turns in range(4)]
    return any(side[:2].any(axis=0).sum() > MOST_CUT * side.any(axis=0).sum() for side in sides)


def _is_washed_out(pixels: np.ndarray) -> bool:
    """Nearly all burnt, yet not blank: a leaf's blue is the last of it to go."""
    return bool((pixels[..., 1] > 245).mean() > 0.9 and (pixels[..., 2] < 235).mean() > 0.01)


def _is_burnt(pixels: np.ndarray, mask: np.ndarray) -> bool:
    red, green, blue = cv2.split(pixels)
    brightest = np.maximum(np.maximum(red, green), blue)
    is_white_silhouette = share(blue > 245, mask) > 0.8 and share(brightest < 10, 1 - mask) > 0.8
    return share(green > 245, mask) > MOST_BURNT and not is_white_silhouette
