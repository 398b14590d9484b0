"""What lies around the leaves: a plain surface, or soil, foliage and clutter."""

from dataclasses import dataclass

import cv2
import numpy as np

from unic.leaves.colours import hues_of, share, tones_of
from unic.leaves.mattes import disc
from unic.leaves.polygons import resized

SIDE = 112  # the longer side at which a surface is judged


@dataclass(frozen=True)
class Surface:
    """Measures of what the leaves leave uncovered."""

    grain: float  # the typical roughness in every direction, which wood's stripes do not have
    clutter: float  # the share that differs from the commonest colour, thin lines apart
    green: float  # the share that is green

    @property
    def is_smooth(self) -> bool:
        return self.grain < 0.012

    @property
    def is_even(self) -> bool:
        return self.clutter < 0.25

    @property
    def is_plain(self) -> bool:
        return self.is_smooth and self.is_even

    @property
    def is_mat(self) -> bool:
        """Green, and more even than foliage is."""
        return self.green > 0.8 and self.clutter < 0.15


def surface_of(pixels: np.ndarray, masks: list[np.ndarray], reach: int | None = None) -> Surface:
    """The surface in a photo that is reduced to `SIDE`. The masks may be of any size.

    With a `reach` in pixels, only what lies that near the leaves counts.
    """
    covered = np.zeros(pixels.shape[:2], np.uint8)
    for mask in masks:
        covered |= resized(mask, covered.shape)
    bare = cv2.dilate(covered, disc(3)) == 0
    if reach:
        bare &= cv2.dilate(covered, disc(reach)) > 0
    if not bare.any():
        return Surface(grain=0, clutter=0, green=0)

    brightness = np.ascontiguousarray(tones_of(pixels)[..., 2])
    roughness = np.sqrt(cv2.cornerMinEigenVal(brightness, 3).clip(0))
    unlined = cv2.medianBlur(pixels, 5)
    tones = tones_of(unlined)[bare]
    offsets = (tones - np.median(tones, axis=0)) * (1, 1, 0.3)
    return Surface(
        grain=float(np.median(roughness[bare])),
        clutter=float(np.mean(np.linalg.norm(offsets, axis=1) > 0.12)),
        green=share(hues_of(unlined).green, bare),
    )
