"""A leaf's plain measurements, as a breeder would take them with a ruler and a protractor."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from unic.leaves.axis.stalks import opened

SIDE = 320  # the longer side at which a blade is measured
NARROWEST = 64  # or more, for the shorter side to have this
STATIONS = (0.05, 0.15, 0.25, 0.375, 0.5, 0.625, 0.75, 0.85, 0.95)  # from the tip to the base
ANGLE_DEPTH = 0.1  # an end's angle is taken to the margins this share of the length from it
BLOCKS = {"form": len(STATIONS) + 7, "proportion": 1, "size": 1}  # and their widths


@dataclass(frozen=True)
class Measures:
    """Of the blade without its stalk. Lengths are in the unit of the box that was given."""

    length: float
    width: float
    area: float
    perimeter: float
    widths: tuple[float, ...]  # from margin to margin, at each of the `STATIONS`
    tip_angle: float  # degrees
    base_angle: float
    lobing: float  # the share of the blade's convex hull that it leaves empty
    colour: tuple[float, float, float]  # mean red, green and blue, at the cut-out's exposure
    outline: np.ndarray = field(compare=False, repr=False)  # (points, 2): length 1, the tip at y 0

    def blocks(self) -> dict[str, list[float]]:
        """The `BLOCKS`, in forms that vary about as much in one cultivar as in another."""
        red, green, blue = (math.log(level + 10) for level in self.colour)
        return {
            "form": [
                math.log(self.area / (self.width * self.length)),
                math.log(self.perimeter / math.sqrt(self.area)),
                *(width / self.width for width in self.widths),
                math.radians(self.tip_angle),
                math.radians(self.base_angle),
                math.sqrt(self.lobing),
                red - green,
                blue - green,
            ],
            "proportion": [math.log(self.width / self.length)],
            "size": [math.log(self.area)],
        }


def measure(cutout: np.ndarray, box: tuple[float, float], *, to_points: bool = True) -> Measures:
    """Measure an upright RGBA cut-out, whose square was stretched from `box`: width, height.

    Preprocessing 2 does not measure `to_points`, and so takes a pointed base for a stalk.
    """
    unit = max(box) / SIDE
    if to_points:
        unit = float(np.clip(min(box) / NARROWEST, unit / 5, unit))
    columns, rows = (max(1, round(side / unit)) for side in box)
    blade = _blade(cv2.resize(cutout[..., 3], (columns, rows)) >= 128, to_points)
    left, top, width, length = cv2.boundingRect(blade)
    blade = blade[top : top + length, left : left + width]

    spans = width - blade.argmax(axis=1) - blade[:, ::-1].argmax(axis=1)
    spans *= blade.any(axis=1)
    heights = (np.arange(length) + 0.5) / length

    def angle(height: float) -> float:
        half_width = np.interp(height, heights, spans) / 2
        return 2 * math.degrees(math.atan2(half_width, ANGLE_DEPTH * length))

    contours, _ = cv2.findContours(blade, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    margin = max(contours, key=len)
    # A staircase of pixels is longer than the line that it stands for.
    corners = cv2.approxPolyDP(margin, 1, closed=True)
    perimeter = cv2.arcLength(corners, closed=True)
    hull = cv2.contourArea(cv2.convexHull(margin))
    red, green, blue, _ = cv2.mean(cutout, cutout[..., 3] // 128)
    return Measures(
        length=length * unit,
        width=width * unit,
        area=cv2.countNonZero(blade) * unit**2,
        perimeter=max(perimeter, 1) * unit,
        widths=tuple((np.interp(STATIONS, heights, spans) * unit).tolist()),
        tip_angle=angle(ANGLE_DEPTH),
        base_angle=angle(1 - ANGLE_DEPTH),
        lobing=1 - cv2.contourArea(margin) / max(hull, 1),
        colour=(red, green, blue),
        outline=(corners[:, 0] + 0.5 - (width / 2, 0)) / length,
    )


def _blade(leaf: np.ndarray, to_points: bool) -> np.ndarray:
    """The mask without the stalk: whatever is thin and lies below the lowest broad part."""
    mask = np.pad(leaf.astype(np.uint8), 1)
    broad = opened(mask)
    if not broad.any():
        return np.ones_like(mask)
    _, top, _, height = cv2.boundingRect(broad)
    end = top + height
    mask[end + (_point_length(mask[top:end]) if to_points else 0) :] = 0
    return mask


def _point_length(broad: np.ndarray) -> int:
    """How many rows further down a blade's margins would meet, if they went on as they end."""
    widths = np.count_nonzero(broad, axis=1)
    rows = max(1, len(widths) // 12)
    narrowing = (widths[-min(rows + 1, len(widths))] - widths[-1]) / rows
    return min(round(widths[-1] / max(narrowing, 1e-3)), 2 * rows)
