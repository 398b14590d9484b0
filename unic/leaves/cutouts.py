"""Cut the leaves out of a photo, each aligned and filling a square."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from unic.answers import Problem
from unic.leaves import straps
from unic.leaves.axis.midribs import Midrib, midrib_of
from unic.leaves.decoder import decode, longer_side
from unic.leaves.finder.search import Found
from unic.leaves.frames import MARGIN, Frame, MidribFrame, SymmetryFrame
from unic.leaves.markers import MarkerPage, mapped
from unic.leaves.mattes import matte
from unic.leaves.polygons import DECIMALS, WORKING_SIDE, margin_of, mask_of, working_shape
from unic.leaves.problems import problems
from unic.outlines import Ends, Outlines, Polygon

SEARCH_COVER = WORKING_SIDE * 3 // 4  # the shorter side of a 4:3 photo that is searched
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
    ends: Sequence[Ends] = ()  # of leaves that were laid by their midribs
    problems: Sequence[Problem] = ()
    larger: np.ndarray = field(default_factory=lambda: np.empty(0))  # to crop from in training


@dataclass(frozen=True)
class _Leaf:
    image: Image.Image
    box: Box
    ends: Ends | None = None


def searched(path: Path) -> Image.Image:
    return decode(path, cover=SEARCH_COVER)


def cut_out(
    path: Path,
    size: int,
    find: Find | None,
    *,
    by_midribs: bool = False,
    flatten: bool = False,
    larger: bool = False,
    examine: bool = False,
) -> Cutouts:
    """Cut out each leaf, or take the whole photo without `find` or when it finds none.

    Leaves are laid `by_midribs`, or by their symmetry as the first two preprocessings lay them.
    With `flatten`, leaves on our marker page are shown from above, in white light.
    """
    found = find(photo := searched(path)) if find else Found(Outlines(), [])
    page = MarkerPage.find(photo) if flatten and found.masks else None
    cut = _cut_by_midribs if by_midribs else _cut_by_symmetry
    leaves = list(cut(path, photo, found.masks, size, page)) if found.masks else []
    images = [leaf.image for leaf in leaves] or [decode(path, cover=size)]

    def squares(side: int) -> np.ndarray:
        resized = (image.resize((side, side), Image.Resampling.BICUBIC) for image in images)
        return np.stack([np.asarray(image.convert("RGBA")) for image in resized])

    poor = problems(photo, found.outlines, size, longer_side(path)) if find and examine else ()
    cutouts = Cutouts(
        squares(size),
        found.outlines,
        boxes=[leaf.box for leaf in leaves],
        on_marker_page=bool(page),
        ends=[leaf.ends for leaf in leaves if leaf.ends],
        problems=poor,
    )
    return replace(cutouts, larger=squares(round(size * OVERSIZE))) if larger else cutouts


def _cut_by_symmetry(
    path: Path, photo: Image.Image, masks: list[np.ndarray], size: int, page: MarkerPage | None
) -> Iterator[_Leaf]:
    frames = list(map(SymmetryFrame.of, masks))
    narrowest = min(frame.sides.min() for frame in frames)
    source = _detailed(path, photo, cover=math.ceil(size * min(masks[0].shape) / narrowest))
    for mask, frame in zip(masks, frames, strict=True):
        pixels, per_unit = source, max(mask.shape) / longer_side(path)
        if page:
            pixels, mask, per_unit, _ = page.flattened(source, mask)
            frame = SymmetryFrame.of(mask)
        width, height = frame.sides / per_unit
        yield _Leaf(_cut(pixels, mask, frame), (float(width), float(height)))


def _cut_by_midribs(
    path: Path, photo: Image.Image, masks: list[np.ndarray], size: int, page: MarkerPage | None
) -> Iterator[_Leaf]:
    breadths = [MARGIN * (min(cv2.minAreaRect(margin_of(mask))[1]) + 1) for mask in masks]
    covers = [math.ceil(size * min(masks[0].shape) / breadth) for breadth in breadths]
    finest = _detailed(path, photo, max(covers))
    for found, cover in zip(masks, covers, strict=True):
        pixels = _thinned(finest, max(cover, min(photo.size)))
        mask = straps.redrawn(pixels, found)
        per_unit, to_photo = max(mask.shape) / longer_side(path), np.eye(3)
        if page:
            pixels, mask, per_unit, to_photo = page.flattened(pixels, mask)
        frame = MidribFrame(midrib_of(pixels, mask))
        width, height = frame.sides / per_unit
        ends = _ends(frame.midrib, mask, to_photo)
        yield _Leaf(_cut(pixels, mask, frame), (float(width), float(height)), ends)


def ends_in(photo: Image.Image, outline: Polygon) -> Ends:
    """Of the leaf within an outline."""
    mask = mask_of(outline, working_shape(photo))
    return _ends(midrib_of(np.asarray(photo), mask), mask, to_photo=np.eye(3))


def _ends(midrib: Midrib, mask: np.ndarray, to_photo: np.ndarray) -> Ends:
    ends = mapped((midrib.ends + 0.5) / mask.shape[::-1], to_photo)
    base, tip = ends.clip(0, 1).round(DECIMALS).tolist()
    return Ends(base, tip)


def _detailed(path: Path, photo: Image.Image, cover: int) -> np.ndarray:
    """`photo` is the reduced one that was searched. It is read again if that lacks detail."""
    return np.asarray(photo if cover <= min(photo.size) else decode(path, cover=cover))


def _thinned(photo: np.ndarray, cover: int) -> np.ndarray:
    """Without the detail that only a smaller leaf beside this one needs."""
    factor = min(photo.shape[:2]) // cover
    return np.asarray(Image.fromarray(photo).reduce(factor)) if factor > 1 else photo


def _cut(photo: np.ndarray, mask: np.ndarray, frame: Frame) -> Image.Image:
    """The frame's contents in RGBA, turned at the photo's scale to avoid aliasing."""
    zoom = np.divide(photo.shape[1::-1], mask.shape[::-1])
    width, height = np.ceil(frame.sides * zoom[0]).astype(int).tolist()
    size = width, height
    colour = frame.read(photo, zoom, size, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    rough = frame.read(mask.astype("f4"), np.ones(2), size, cv2.INTER_LINEAR, cv2.BORDER_CONSTANT)
    leaf = matte(colour.astype("f4"), rough, band=round(1.5 * zoom[0]))
    return Image.fromarray(_expose(leaf))


def _expose(leaf: np.ndarray) -> np.ndarray:
    """Even out brightness, which a camera sets by the surface. The leaf's hue is kept."""
    level = np.mean(cv2.mean(leaf, leaf[..., 3] // 128)[:3])
    gain = EXPOSURE / max(float(level), EXPOSURE / 4)  # a silhouette stays black
    return cv2.multiply(leaf, np.array([gain, gain, gain, 1]))
