"""A leaf as a person would lay it beside another: tip up, in its true shape, and evenly lit."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from app.display.pictures import picture
from app.display.side_by_side import size_comment
from unic.errors import UnreadableImage
from unic.leaves.axis.midribs import midrib_of
from unic.leaves.decoder import decode, longer_side
from unic.leaves.frames import SymmetryFrame
from unic.leaves.markers import MarkerPage
from unic.leaves.mattes import matte
from unic.leaves.polygons import margin_of, mask_of, working_shape
from unic.outlines import Polygon

SIDE = 720  # The longer one. It shows the finer veins.
LEVEL = 100  # The mean, out of 255, that every leaf is brought to.
ROOM = 3  # around the leaf, in the mask's pixels


def portraits(
    path: Path, outlines: Sequence[Polygon], scale: float | None, most: int = 1, side: int = SIDE
) -> list[bytes]:
    """JPEGs of the `most` largest leaves, in their order. With no outline, of the whole photo.

    `scale` is in the file's pixels a centimetre. The marker page gives one too.
    """
    if not outlines:
        return [*filter(None, [picture(path, side)])]
    by_area = sorted(outlines, key=lambda one: -cv2.contourArea(np.array(one, "f4")))
    chosen = [one for one in outlines if one in by_area[:most]]
    shortest = min(np.ptp(one, axis=0).max() for one in chosen)  # as a share of the photo
    try:
        image = decode(path, cover=math.ceil(0.75 * side / shortest))
        file_side = longer_side(path)
    except UnreadableImage:
        return []
    page, made = MarkerPage.find(image), []
    for outline in chosen:
        pixels, mask = np.asarray(image), mask_of(outline, working_shape(image))
        per_centimetre = scale and scale * max(mask.shape) / file_side  # of the mask's pixels
        if page:
            pixels, mask, per_centimetre, _ = page.flattened(pixels, mask)
        frame = _upright_box(pixels, mask)
        centimetres = frame.sides.max() / per_centimetre if per_centimetre else None
        leaf = _on_white(_cut(pixels, mask, frame, side))
        leaf.save(stream := io.BytesIO(), "JPEG", quality=80, comment=size_comment(centimetres))
        made.append(stream.getvalue())
    return made


def _upright_box(photo: np.ndarray, mask: np.ndarray) -> SymmetryFrame:
    """Around the whole leaf. Unlike a model's cut-out, it keeps the stalk and any bow."""
    base, tip = midrib_of(photo, mask).ends
    angle = math.atan2(*(tip - base)[::-1])
    x, y = math.cos(angle), math.sin(angle)
    axes = np.array([[-y, -x], [x, -y]])  # columns: rightwards and downwards
    turned = (margin_of(mask) + 0.5) @ axes
    low, high = turned.min(axis=0) - ROOM, turned.max(axis=0) + ROOM
    return SymmetryFrame(axes @ np.column_stack([np.diag(high - low), low]))


def _cut(photo: np.ndarray, mask: np.ndarray, frame: SymmetryFrame, side: int) -> np.ndarray:
    """In RGBA, with no more pixels than the photo has of it."""
    zoom = min(side / frame.sides.max(), len(photo) / len(mask))
    reduced_size = round(zoom * mask.shape[1]), round(zoom * mask.shape[0])
    reduced = cv2.resize(photo, reduced_size, interpolation=cv2.INTER_AREA)
    width, height = np.ceil(frame.sides * zoom).astype(int).tolist()
    zooms, size = np.divide(reduced_size, mask.shape[::-1]), (width, height)
    colour = frame.read(reduced, zooms, size, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    rough = frame.read(mask.astype("f4"), np.ones(2), size, cv2.INTER_LINEAR, cv2.BORDER_CONSTANT)
    return matte(colour.astype("f4"), rough, band=max(1, round(1.5 * zoom)))


def _on_white(leaf: np.ndarray) -> Image.Image:
    level = float(np.mean(cv2.mean(leaf, leaf[..., 3] // 128)[:3]))
    gain = LEVEL / max(level, LEVEL / 4)  # A silhouette stays black.
    lit = Image.fromarray(cv2.multiply(leaf, np.array([gain, gain, gain, 1])))
    return Image.composite(lit.convert("RGB"), Image.new("RGB", lit.size, "white"), lit)
