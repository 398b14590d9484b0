"""Photos as small JPEGs, for pages, reports and bundles."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from unic.errors import UnreadableImage
from unic.leaves.decoder import decode, jpeg
from unic.outlines import Ends, Polygon

SIDE = 240
VEINED_SIDE = 448  # A photo's longer side, at which its veins can be seen.
INK, HALO = "#d6249f", "white"


def picture(
    path: Path, side: int = SIDE, outlines: Sequence[Polygon] = (), ends: Sequence[Ends] = ()
) -> bytes | None:
    """The photo as a JPEG. None if it cannot be read.

    Each outline gets a ring at its base and a dot at its tip, which are found unless given.
    """
    try:
        image = decode(path, cover=max(side, VEINED_SIDE if outlines else 0) * 3 // 4)
    except UnreadableImage:
        return None
    if outlines and not ends:
        from unic.leaves.cutouts import ends_in  # OpenCV is slow to import.

        ends = [ends_in(image, outline) for outline in outlines]
    image.thumbnail((side, side))
    _draw(image, outlines, ends, width=side // 200 + 1)
    return jpeg(image)


def _draw(
    image: Image.Image, outlines: Sequence[Polygon], ends: Sequence[Ends], width: int
) -> None:
    pen = ImageDraw.Draw(image)
    for outline, own in zip(outlines, ends, strict=True):
        points = (np.vstack([outline, outline[:1]]) * image.size).ravel().tolist()
        pen.line(points, fill=HALO, width=width + 2)
        pen.line(points, fill=INK, width=width)
        base, tip = (np.multiply(end, image.size).tolist() for end in (own.base, own.tip))
        pen.circle(base, 2 * width + 1, fill=HALO, outline=INK, width=width)
        pen.circle(tip, 2 * width + 1, fill=INK, outline=HALO)
