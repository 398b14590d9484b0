"""Cut the leaves out of a photo, each aligned and filling a square."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from unic.answers import Problem
from unic.leaves.decoder import decode, jpeg, longer_side
from unic.leaves.finder.search import Found
from unic.leaves.markers import MarkerPage
from unic.leaves.mattes import disc, matte
from unic.leaves.polygons import WORKING_SIDE
from unic.leaves.problems import problems
from unic.outlines import Outlines

SEARCH_COVER = WORKING_SIDE * 3 // 4  # the shorter side of a 4:3 photo that is searched
MARGIN = 1.06  # leaves room for the teeth, which are trimmed from the blade with the stalk
OVERSIZE = 440 / 384  # the Unic paper's training crops 384 pixels at random from 440
EXPOSURE = 90  # the mean level, out of 255, that every leaf is brought to


Box = tuple[float, float]  # width, height
Find = Callable[[Image.Image], Found]  # on the photo as `searched` gives it


@dataclass(frozen=True)
class Cutouts:
    """A photo's leaves. With no outlines, the one "leaf" is the whole photo."""

    pixels: np.ndarray  # (leaves, size, size, 4) uint8 RGBA; alpha is the leaf's mask
    outlines: Outlines
    boxes: Sequence[Box] = ()  # what each square was stretched from, in the file's pixels
    on_marker_page: bool = False  # If so, the boxes are in centimetres.
    problems: Sequence[Problem] = ()
    larger: np.ndarray = field(default_factory=lambda: np.empty(0))  # to crop from in training

    def jpegs(self) -> list[bytes]:
        """Each leaf on white, as a model sees it."""
        leaves = (Image.fromarray(leaf) for leaf in self.pixels)
        white = Image.new("RGB", self.pixels.shape[1:3], "white")
        return [jpeg(Image.composite(leaf.convert("RGB"), white, leaf)) for leaf in leaves]


def searched(path: Path) -> Image.Image:
    return decode(path, cover=SEARCH_COVER)


def cut_out(
    path: Path,
    size: int,
    find: Find | None,
    *,
    flatten: bool = False,
    larger: bool = False,
    examine: bool = False,
) -> Cutouts:
    """Cut out each leaf, or take the whole photo without `find` or when it finds none.

    With `flatten`, leaves on our marker page are shown from above, in white light.
    """
    found = find(photo := searched(path)) if find else Found(Outlines(), [])
    page = MarkerPage.find(photo) if flatten and found.masks else None
    leaves = _cut_all(path, photo, found.masks, size, page) if found.masks else []
    images = [image for image, _ in leaves] or [decode(path, cover=size)]

    def squares(side: int) -> np.ndarray:
        resized = (image.resize((side, side), Image.Resampling.BICUBIC) for image in images)
        return np.stack([np.asarray(image.convert("RGBA")) for image in resized])

    poor = problems(photo, found.outlines, size, longer_side(path)) if find and examine else ()
    cutouts = Cutouts(squares(size), found.outlines, [box for _, box in leaves], bool(page), poor)
    return replace(cutouts, larger=squares(round(size * OVERSIZE))) if larger else cutouts


def _cut_all(
    path: Path, photo: Image.Image, masks: list[np.ndarray], size: int, page: MarkerPage | None
) -> list[tuple[Image.Image, Box]]:
    """`photo` is the reduced one that was searched. It is read again if that lacks detail."""
    frames = list(map(_frame, masks))
    narrowest = min(np.linalg.norm(frame[:, :2], axis=0).min() for frame in frames)
    cover = math.ceil(size * min(masks[0].shape) / narrowest)
    source = np.asarray(photo if cover <= min(photo.size) else decode(path, cover=cover))
    leaves = []
    for mask, frame in zip(masks, frames, strict=True):
        pixels, per_unit = source, max(mask.shape) / longer_side(path)
        if page:
            pixels, mask, per_unit = page.flattened(source, mask)
            frame = _frame(mask)
        width, height = np.linalg.norm(frame[:, :2], axis=0) / per_unit
        leaves.append((_cut(pixels, mask, frame), (float(width), float(height))))
    return leaves


def _frame(mask: np.ndarray) -> np.ndarray:
    """The (2, 3) affine map from the unit square to the upright box around the leaf's blade."""
    radius = int(0.1 * cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3).max())
    blade = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(radius))
    contours, _ = cv2.findContours(blade, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    x, y = _midrib(blade)
    axes = np.array([[-y, -x], [x, -y]])  # columns: rightwards and downwards, with the tip up
    turned = (np.vstack(contours)[:, 0] + 0.5) @ axes
    low, high = turned.min(axis=0) - 0.5, turned.max(axis=0) + 0.5
    sides = MARGIN * (high - low)
    return axes @ np.column_stack([np.diag(sides), (low + high - sides) / 2])


def _midrib(blade: np.ndarray) -> np.ndarray:
    """The unit vector along the blade's axis of symmetry, towards the end that tapers."""
    moments = cv2.moments(blade)
    centre = (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"])
    reach = max(cv2.boundingRect(blade)[2:])
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    rings = cv2.warpPolar(blade.astype("f4"), (96, 360), centre, reach, flags)  # (angles, radii)
    # Convolving each ring with itself gives its overlap with its mirror image, for every axis.
    # Not a matrix product, after which BLAS's threads would spin on the cores that the model needs.
    overlap = np.fft.irfft((np.fft.rfft(rings, axis=0) ** 2 * np.arange(96)).sum(axis=1))
    x, y = np.cos(angles := np.radians(np.arange(360) / 2)), np.sin(angles)

    def moment(order: int) -> np.ndarray:
        """The blade's central moment along every axis."""
        terms = [
            math.comb(order, k) * moments[f"mu{order - k}{k}"] * x ** (order - k) * y**k
            for k in range(order + 1)
        ]
        return np.sum(terms, axis=0)

    # An oval is as symmetric across as along, so length breaks the tie.
    best = np.argmax(overlap / overlap.max() + 0.1 * moment(2) / max(moment(2).max(), 1))
    return np.array([x[best], y[best]]) * (1 if moment(3)[best] > 0 else -1)


def _cut(photo: np.ndarray, mask: np.ndarray, frame: np.ndarray) -> Image.Image:
    """The frame's contents in RGBA, turned at the photo's scale to avoid aliasing."""
    zoom = np.divide(photo.shape[1::-1], mask.shape[::-1])
    width, height = np.ceil(np.linalg.norm(frame[:, :2], axis=0) * zoom[0]).astype(int)

    def warp(image: np.ndarray, to_image: np.ndarray, flags: int, border: int) -> np.ndarray:
        affine = to_image / (width, height, 1)
        affine[:, 2] += affine[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixels' centres
        flags |= cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, affine, (width, height), flags=flags, borderMode=border)

    colour = warp(photo, frame * zoom[:, None], cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    rough = warp(mask.astype("f4"), frame, cv2.INTER_LINEAR, cv2.BORDER_CONSTANT)
    leaf = matte(colour.astype("f4"), rough, band=round(1.5 * zoom[0]))
    return Image.fromarray(_expose(leaf))


def _expose(leaf: np.ndarray) -> np.ndarray:
    """Even out brightness, which a camera sets by the surface. The leaf's hue is kept."""
    level = np.mean(cv2.mean(leaf, leaf[..., 3] // 128)[:3])
    gain = EXPOSURE / max(float(level), EXPOSURE / 4)  # a silhouette stays black
    return cv2.multiply(leaf, np.array([gain, gain, gain, 1]))
