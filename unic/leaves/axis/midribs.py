"""A leaf's midrib: along the curve of a long blade, and in the best direction through any other."""

from dataclasses import dataclass

import cv2
import numpy as np

from unic.leaves.axis import curves
from unic.leaves.axis.curves import Curve
from unic.leaves.axis.directions import Signs, signs_of
from unic.leaves.axis.stalks import Stalk, broad_part, depth, stalk_of
from unic.leaves.polygons import contour_of, filled, margin_of

LONG, STRAP = 1.9, 7  # A blade's length in widths, from which it is long, and from which it winds.
# A half moon or a boomerang has its midrib across it. It is more bowed than a long blade of the
# same proportions: here are lengths in widths, and the most bow in lengths.
MOST_BOW = (LONG, 3, STRAP), (0.03, 0.1, 0.4)
MIRRORED = 0.88  # The overlap, at least, of such a shape's two ends.
BOOMERANG = 0.2  # A bow, in lengths, at which its ends need not be alike.
MOST_PLACES = 2000  # of a blade's pixels, that a curve is fitted to


@dataclass(frozen=True)
class Midrib:
    """All in the pixels of the leaf's mask."""

    curve: Curve  # towards the tip
    along: tuple[float, float]  # The blade's extent, in the curve's coordinates.
    across: tuple[float, float]
    base: float  # how far along the curve. Lobes may reach further back.
    tip: float

    @property
    def ends(self) -> np.ndarray:
        """(2, 2): x and y of the base, and of the tip."""
        return self.curve.at(np.array([self.base, self.tip]))[0]


def midrib_of(photo: np.ndarray, mask: np.ndarray) -> Midrib:
    """`mask` is uint8, 0 or 1, and the RGB `photo` shows the same at any size."""
    broad = broad_part(mask)
    stalk = stalk_of(mask, broad)
    signs = signs_of(photo, mask, broad, stalk)
    curve = long_axis(broad)
    if curve is None:
        return _through(Curve.straight(signs.centre, signs.best()), mask, broad)
    if _lies_crosswise(curve, broad, stalk, signs):
        return _through(Curve.straight(signs.centre, signs.best(across=curve.angle)), mask, broad)
    if signs.merit(curve.angle + np.pi) > signs.merit(curve.angle):
        curve = curve.reversed()
    # Much of a fine point is as thin as a stalk, so only a true one is left out.
    if stalk and _share_along(curve, stalk.joint) < 0.5:
        mask = mask - stalk.mask
    along, _ = curve.coordinates(margin_of(mask))
    _, across = curve.coordinates(margin_of(broad))
    return Midrib(curve, _extent(along), _extent(across), *_extent(along))


def long_axis(broad: np.ndarray) -> Curve | None:
    """The curve along the middle of a blade that is long and has no lobes."""
    margin = contour_of(broad)
    solid = filled(margin, broad.shape)
    places = cv2.findNonZero(solid).reshape(-1, 2)
    width = 2 * depth(solid)
    if len(places) < max(0.5 * LONG * width**2, 20):  # the area of a diamond
        return None
    places = places[:: 1 + len(places) // MOST_PLACES].astype(float)
    if len(margin) / 2 > STRAP * width:
        curve = curves.through(places, degree=5, rounds=5)
    else:
        curve = curves.through(places, degree=2, rounds=1)
    _, across = curve.coordinates(margin[:, 0])
    has_lobes = np.ptp(across) > 1.35 * width + 2
    return None if has_lobes or curve.length < LONG * width else curve


def _lies_crosswise(curve: Curve, broad: np.ndarray, stalk: Stalk | None, signs: Signs) -> bool:
    """Whether a blade is broad, where it seemed long."""
    slenderness = curve.length / (2 * depth(filled(contour_of(broad), broad.shape)))
    across = curve.angle + np.pi / 2
    # A bowed leaf is far commoner than a half moon, so where veins can show, they must say so.
    if slenderness > STRAP or signs.veins_favour(across) is False:
        return False
    mirrored = signs.symmetry(across) > MIRRORED
    if stalk and stalk.certainty > 0.5:
        return mirrored and 0.4 < _share_along(curve, stalk.joint) < 0.6
    bent = curve.bow / (curve.length * np.interp(slenderness, *MOST_BOW))
    return bool(bent > 1 and (mirrored or curve.bow > BOOMERANG * curve.length))


def _through(line: Curve, mask: np.ndarray, broad: np.ndarray) -> Midrib:
    """The midrib on a straight `line` that starts at the blade's centre."""
    along, across = line.coordinates(margin_of(broad))
    behind = along < 0 if along.min() < 0 else along == along.min()
    on_line = behind & (abs(across) <= abs(across[behind]).min() + 1)
    base = float(along[on_line].max())  # the floor of a sinus

    pointed, aside = line.coordinates(margin_of(mask))
    near_line = abs(aside) <= abs(aside).min() + 0.05 * np.ptp(along) + 1
    tip = max(float(pointed[near_line].max()) + 0.5, base + 1)
    first, last = _extent(along)
    return Midrib(line, (first, max(last, tip)), _extent(across), base, tip)


def _share_along(curve: Curve, place: np.ndarray) -> float:
    along, _ = curve.coordinates(place[None])
    return float(along[0]) / curve.length


def _extent(centres: np.ndarray) -> tuple[float, float]:
    return float(centres.min()) - 0.5, float(centres.max()) + 0.5
