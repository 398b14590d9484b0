"""How well each direction suits a leaf as the one from its base to its tip."""

from dataclasses import dataclass

import cv2
import numpy as np

from unic.leaves.axis import veins
from unic.leaves.axis.stalks import Stalk
from unic.leaves.axis.symmetry import mirrored_overlap, moment_along
from unic.leaves.polygons import margin_of, resized

ANGLES = np.radians(np.arange(360))  # clockwise from the right, since y runs down
RINGS = 96
WEIGHTS = {
    "symmetry": 5,
    "lopsided": 60,
    "tip": 20,
    "sinus": 8,
    "taper": 8,
    "veins": 14,
    "stalk": 10.5,
}
LOPSIDED = 0.1  # How much less symmetric than about its best line a leaf may be about its midrib.
SHORTEST = 0.75  # Of the longest reach. Shorter ones count alike: some leaves are wider than long.
CLEAR_VEINS = 0.03  # between two directions' agreements
COLOURLESS = 4  # levels between the mean red, green and blue of a silhouette
STALK_SPREAD = np.radians(35)  # A stalk may lie across a lobe, and so leave the blade aslant.


@dataclass(frozen=True)
class Signs:
    """Of lines through the blade's centre, at each of the `ANGLES`."""

    centre: np.ndarray  # x, y
    merits: np.ndarray
    overlaps: np.ndarray  # the share of the blade that its mirror image covers
    veins: np.ndarray | None  # how well they agree. A silhouette could show none.

    def best(self, across: float | None = None) -> float:
        """The best angle, or the best of those that lie nearly `across` another."""
        allowed = True if across is None else abs(np.cos(ANGLES - across)) < 0.35
        return float(ANGLES[np.where(allowed, self.merits, -np.inf).argmax()])

    def merit(self, angle: float) -> float:
        return float(self.merits[_index(angle)])

    def veins_favour(self, angle: float) -> bool | None:
        """Whether they run along this line, either way, more than along the one across it."""
        if self.veins is None:
            return None
        turns = _index(angle) + np.array([[0, 180], [90, 270]])
        along, across = self.veins.take(turns, mode="wrap").max(axis=1)
        return bool(along > across + CLEAR_VEINS)

    def symmetry(self, angle: float) -> float:
        """The best overlap about a line near this angle."""
        return float(self.overlaps.take(_index(angle) + np.arange(-10, 11), mode="wrap").max())


def signs_of(photo: np.ndarray, mask: np.ndarray, broad: np.ndarray, stalk: Stalk | None) -> Signs:
    """The RGB `photo` shows what the masks do, at any size."""
    moments = cv2.moments(broad)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    radius = 1.05 * np.linalg.norm(margin_of(broad) - centre, axis=1).max() + 1
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    rings = cv2.warpPolar(broad.astype("f4"), (RINGS, len(ANGLES)), tuple(centre), radius, flags)

    reach = RINGS - (rings[:, ::-1] > 0.5).argmax(axis=1)
    reach = np.where((rings > 0.5).any(axis=1), reach, 0)
    reach = (reach / max(reach.max(), 1)).clip(min=SHORTEST)
    peaks = np.max([np.roll(reach, turn) for turn in range(-4, 5)], axis=0)
    whole = max((rings**2 * np.arange(RINGS)).sum(), 1)
    overlaps = np.tile(mirrored_overlap(rings)[::2], 2) / whole
    signs = {
        "symmetry": -np.log(1.03 - overlaps),
        "lopsided": (overlaps - overlaps.max() + LOPSIDED).clip(max=0),
        "tip": _smoothed(peaks, 4),
        "sinus": -np.roll(_smoothed(reach, 10), len(ANGLES) // 2),
        "taper": _skewness(moments),
        "veins": _veins(photo, mask, centre, radius),
        "stalk": _away_from(stalk, centre),
    }
    merits = np.sum([weight * signs[name] for name, weight in WEIGHTS.items()], axis=0)
    shown = cv2.mean(photo, resized(broad, photo.shape[:2]))[:3]
    return Signs(centre, merits, overlaps, signs["veins"] if np.ptp(shown) > COLOURLESS else None)


def _index(angle: float) -> int:
    return round(np.degrees(angle)) % len(ANGLES)


def _skewness(moments: dict[str, float]) -> np.ndarray:
    """Positive towards the end that tapers."""
    variance, third = (moment_along(moments, order, ANGLES) / moments["m00"] for order in (2, 3))
    return third / (variance + 0.1) ** 1.5


def _veins(photo: np.ndarray, mask: np.ndarray, centre: np.ndarray, radius: float) -> np.ndarray:
    def square(image: np.ndarray) -> np.ndarray:
        """What lies within `radius` of the centre."""
        zoom = len(image) / len(mask)
        side = max(1, round(2 * radius * zoom))
        x, y = (centre + 0.5) * zoom - 0.5
        patch = cv2.getRectSubPix(image, (side, side), (x, y))
        method = cv2.INTER_AREA if side > 1.5 * veins.SIDE else cv2.INTER_LINEAR
        return cv2.resize(patch, (veins.SIDE,) * 2, interpolation=method).astype("f4")

    tones = cv2.log(cv2.transform(square(photo), np.full((1, 3), 1 / 3)) + 20)
    unframed = np.pad(mask[1:-1, 1:-1], 1)  # or its edge would be repeated beyond the frame
    coarse = ANGLES[::10]
    agreement = veins.agreement(tones, square(255 * unframed) / 255, coarse)
    return np.interp(ANGLES, coarse, agreement, period=2 * np.pi)


def _away_from(stalk: Stalk | None, centre: np.ndarray) -> np.ndarray:
    if stalk is None:
        return np.zeros(len(ANGLES))
    x, y = centre - stalk.joint
    return stalk.certainty * np.exp((np.cos(ANGLES - np.arctan2(y, x)) - 1) / STALK_SPREAD**2)


def _smoothed(values: np.ndarray, degrees: float) -> np.ndarray:
    orders = np.arange(len(values) // 2 + 1)
    return np.fft.irfft(np.fft.rfft(values) * np.exp(-0.5 * (orders * np.radians(degrees)) ** 2))
