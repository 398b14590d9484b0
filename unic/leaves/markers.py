"""Our printed page, whose markers give a photo its scale, its perspective and its white."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import cv2
import numpy as np
from PIL import Image

# In millimetres as drawn on A4. On other paper the same layout lies in the middle.
MARKER = 24
CORNERS = (12, 21), (174, 21), (174, 252), (12, 252)  # each marker's top left one
LINE = 100  # which people measure on the printed page
MOST_ERROR = 2  # of a marker's corner, on paper that lies flat

# A printer may shrink or enlarge the page, so the markers' ids say how long it makes the line.
# A photo then holds all that its scale needs, on any computer. Pages are in use: change no id.
_OTHER_LINES = [half / 2 for half in range(2 * 85, 2 * 110 + 1) if half != 2 * LINE]
MARKER_IDS: dict[float, range] = {
    LINE: range(40, 44),
    **{line: range(50 + 4 * place, 54 + 4 * place) for place, line in enumerate(_OTHER_LINES)},
}


class Flat(NamedTuple):
    """A leaf as if seen from above in white light, at about the resolution that it had."""

    photo: np.ndarray
    mask: np.ndarray
    per_centimetre: float  # of the mask's pixels
    to_photo: np.ndarray  # (3, 3): from fractions of this to fractions of the whole photo


@dataclass(frozen=True)
class MarkerPage:
    """The page as it lies in one photo."""

    to_paper: np.ndarray  # (3, 3): from fractions of the photo to millimetres
    gains: np.ndarray  # (3,): on red, green and blue, to make its paper grey

    @classmethod
    def find(cls, image: Image.Image) -> Self | None:
        """A leaf or a hand may hide one of the four markers."""
        pixels = np.asarray(image)
        quads, ids, _ = cv2.aruco.ArucoDetector(dictionary(), _precise()).detectMarkers(pixels)
        seen = dict(zip(map(int, [] if ids is None else np.ravel(ids)), quads, strict=True))
        line = max(MARKER_IDS, key=lambda line: len(seen.keys() & MARKER_IDS[line]))
        corners = dict(zip(MARKER_IDS[line], CORNERS, strict=True))
        if len(ours := seen.keys() & corners.keys()) < 3:
            return None
        in_photo = (np.concatenate([seen[id][0] for id in ours]) + 0.5) / image.size
        on_paper = np.concatenate([_square(corners[id]) for id in ours])
        to_paper, _ = cv2.findHomography(in_photo, on_paper)
        if to_paper is None or abs(mapped(in_photo, to_paper) - on_paper).max() > MOST_ERROR:
            return None
        beside = np.concatenate([_square(corners[id], margin=4) for id in ours])
        x, y = (mapped(beside, np.linalg.inv(to_paper)).clip(0, 0.999) * image.size).astype(int).T
        white = np.median(pixels[y, x], axis=0) + 1
        as_printed = np.diag([line / LINE, line / LINE, 1])
        return cls(as_printed @ to_paper, white.mean() / white)

    def flattened(self, photo: np.ndarray, mask: np.ndarray) -> Flat:
        edge = cv2.findNonZero(mask).reshape(-1, 2)
        places = mapped((edge + 0.5) / mask.shape[::-1], self.to_paper)
        low, high = places.min(axis=0), places.max(axis=0)
        area = max(cv2.contourArea(cv2.convexHull(places.astype("f4"))), 1)
        per_mm = np.sqrt(max(cv2.contourArea(cv2.convexHull(edge)), 1) / area)
        pad = 0.15 * (high - low).max() + 2 / per_mm
        small = np.ceil((high - low + 2 * pad) * per_mm)
        window = np.array(
            [
                [per_mm, 0, -(low[0] - pad) * per_mm],
                [0, per_mm, -(low[1] - pad) * per_mm],
                [0, 0, 1],
            ]
        )
        to_fractions = np.diag([*1 / small, 1]) @ window @ self.to_paper
        flat = _warped(photo, to_fractions, np.round(small * len(photo) / len(mask)))
        flat_mask = _warped(mask.astype("f4"), to_fractions, small) > 0.5
        balanced = cv2.multiply(flat, np.array([*self.gains, 1]))
        to_photo = np.linalg.inv(to_fractions)
        return Flat(balanced, flat_mask.view(np.uint8), float(10 * per_mm), to_photo)


def _square(corner: tuple[int, int], margin: float = 0) -> np.ndarray:
    """Clockwise from the top left, as OpenCV gives a marker's corners."""
    unit = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    return corner + unit * (MARKER + 2 * margin) - margin


def mapped(points: np.ndarray, homography: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points[None].astype(float), homography)[0]


def _warped(image: np.ndarray, homography: np.ndarray, size: np.ndarray) -> np.ndarray:
    """`homography` is between fractions of the two images."""

    def to_pixels(width: float, height: float) -> np.ndarray:
        return np.array([[width, 0, -0.5], [0, height, -0.5], [0, 0, 1]])

    matrix = to_pixels(*size) @ homography @ np.linalg.inv(to_pixels(*image.shape[1::-1]))
    width, height = size.astype(int).tolist()
    return cv2.warpPerspective(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


@cache
def dictionary() -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250)


def _precise() -> cv2.aruco.DetectorParameters:
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    # One threshold in place of three, since every photo is searched.
    parameters.adaptiveThreshWinSizeMin = parameters.adaptiveThreshWinSizeMax = 23
    parameters.adaptiveThreshConstant = 25  # Print has that much contrast, and veins have not.
    return parameters
