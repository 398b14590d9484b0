"""How much each of the segmenter's candidates looks like one whole leaf."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image

from unic.leaves.colours import hues_of, share
from unic.leaves.finder.plain import is_coin
from unic.leaves.finder.shapes import looks_double, on_frame, solidity
from unic.leaves.finder.surface import SMALLEST, is_straight_sided
from unic.leaves.focus import Focus
from unic.leaves.polygons import WORKING_SIDE, contour_of, filled, reduced

if TYPE_CHECKING:
    from unic.leaves.finder.segmenter import Candidate

SIDE = WORKING_SIDE // 2  # still finer than the segmenter's masks


@dataclass(frozen=True)
class Region:
    """A rated candidate. Each rating is from 0 to 1."""

    logits: np.ndarray  # the candidate's
    mask: np.ndarray  # (height, width) uint8: its largest piece, at `SIDE`
    form: float  # that it is one clear-cut thing
    double: bool  # whether it is shaped like leaves that touch
    whole: float  # that the frame does not cut it
    leafy: float  # that it is a leaf, and no stone, hand or label
    focus: float

    @property
    def area(self) -> float:
        return cv2.countNonZero(self.mask) / self.mask.size

    @property
    def quality(self) -> float:
        return self.form * self.whole * self.leafy * (0.7 if self.double else 1)

    @cached_property
    def prominence(self) -> float:
        """How likely it is that the photographer meant this one."""
        moments = cv2.moments(self.mask)
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        away = float(np.linalg.norm(centre / self.mask.shape[::-1] - 0.5))
        return self.quality * self.focus * self.area**0.25 / (1 + (away / 0.35) ** 2)


class Rater:
    """Rates candidates on one photo."""

    def __init__(self, image: Image.Image) -> None:
        self.pixels = reduced(image, SIDE)
        self.hues = hues_of(cv2.medianBlur(self.pixels, 3))
        self._focus = Focus(self.pixels)

    def rate(self, candidates: "list[Candidate]") -> list[Region]:
        """A region for each candidate that is more than a speck."""
        regions = (self._region(candidate) for candidate in candidates)
        return [region for region in regions if region]

    def _region(self, candidate: "Candidate") -> Region | None:
        shape = self.pixels.shape[:2]
        raw = (cv2.resize(candidate.logits, shape[::-1]) > 0).view(np.uint8)
        if not raw.any() or cv2.contourArea(contour := contour_of(raw)) < SMALLEST * raw.size:
            return None
        mask = filled(contour, shape)
        one_piece = share(raw & mask, raw | mask)
        form = candidate.overlap * candidate.stability * one_piece * solidity(contour) ** 0.5
        return Region(
            candidate.logits,
            mask,
            form=form,
            double=looks_double(mask),
            whole=max(0, 1 - float(on_frame(contour, shape).mean()) / 0.55) ** 1.5,
            leafy=self._leafiness(mask, contour),
            focus=1 / (1 + (self._focus.blur_along(contour) / 4) ** 2),
        )

    def _leafiness(self, mask: np.ndarray, contour: np.ndarray) -> float:
        hues = self.hues
        green = share(hues.green, mask)
        straight = is_straight_sided(contour)
        if is_coin(mask, self.pixels) or (straight and green < 0.5):
            return 0
        # Wax, hairs and glare make a leaf grey, but away from foliage a grey thing is a stone.
        among_foliage = min(1, float(hues.green.mean()) / 0.15)
        # A small red or yellow thing is more often a flower, a fruit or a label.
        large = min(1, float(mask.mean()) / 0.04)
        colour = green + 0.7 * large * share(hues.vivid, mask)
        colour += 0.6 * among_foliage * share(hues.grey, mask)
        return min(1, colour / 0.9) * (0.5 if straight else 1)
