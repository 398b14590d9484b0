"""The part of a photo that a leaf's cut-out shows, tip up, and how it is read from the photo."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from unic.leaves.axis.midribs import Midrib
from unic.leaves.axis.stalks import opened
from unic.leaves.axis.symmetry import axis_of
from unic.leaves.polygons import margin_of

MARGIN = 1.06  # leaves room for the teeth, which are trimmed from the blade with the stalk
LEAST_ROOM = 6  # pixels of the mask, without which the surface could not be told from a narrow leaf


@dataclass(frozen=True)
class SymmetryFrame:
    """The upright box around a blade, as preprocessing 1 and 2 have it."""

    affine: np.ndarray  # (2, 3): from the unit square to the mask

    @classmethod
    def of(cls, mask: np.ndarray) -> Self:
        blade = opened(mask)
        x, y = axis_of(blade)
        axes = np.array([[-y, -x], [x, -y]])  # columns: rightwards and downwards, with the tip up
        turned = (margin_of(blade) + 0.5) @ axes
        low, high = turned.min(axis=0) - 0.5, turned.max(axis=0) + 0.5
        sides = MARGIN * (high - low)
        return cls(axes @ np.column_stack([np.diag(sides), (low + high - sides) / 2]))

    @property
    def sides(self) -> np.ndarray:
        """Its width and height, in the mask's pixels."""
        return np.linalg.norm(self.affine[:, :2], axis=0)

    def read(
        self, image: np.ndarray, zoom: np.ndarray, size: tuple[int, int], flags: int, border: int
    ) -> np.ndarray:
        """Its contents at `size`, of an image with `zoom` times the mask's width and height."""
        affine = self.affine * zoom[:, None] / (*size, 1)
        affine[:, 2] += affine[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixels' centres
        flags |= cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, affine, size, flags=flags, borderMode=border)


@dataclass(frozen=True)
class MidribFrame:
    """A box that follows the midrib, so that a bowed blade comes out straight."""

    midrib: Midrib

    @property
    def sides(self) -> np.ndarray:
        blade = np.ptp([self.midrib.across, self.midrib.along], axis=1)
        return np.maximum(MARGIN * blade, blade + LEAST_ROOM)

    def read(
        self, image: np.ndarray, zoom: np.ndarray, size: tuple[int, int], flags: int, border: int
    ) -> np.ndarray:
        (width, height), (columns, rows) = self.sides, size
        across = np.mean(self.midrib.across) + width * _centres(columns)
        along = np.mean(self.midrib.along) - height * _centres(rows)
        points, rightwards = self.midrib.curve.at(along)
        points, rightwards = (points + 0.5) * zoom - 0.5, rightwards * zoom
        x, y = (
            points[:, axis, None].astype("f4") + np.outer(rightwards[:, axis], across).astype("f4")
            for axis in (0, 1)
        )
        return cv2.remap(image, x, y, flags, borderMode=border)


Frame = SymmetryFrame | MidribFrame


def _centres(pixels: int) -> np.ndarray:
    """From -0.5 to 0.5."""
    return (np.arange(pixels) + 0.5) / pixels - 0.5
