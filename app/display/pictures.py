"""Photos as small JPEGs, for pages, reports and bundles."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import ImageDraw

from unic.errors import UnreadableImage
from unic.leaves.decoder import decode, jpeg
from unic.outlines import Polygon

SIDE = 240


def picture(path: Path, side: int = SIDE, outlines: Sequence[Polygon] = ()) -> bytes | None:
    """The photo as a JPEG, with its leaves outlined. None if it cannot be read."""
    try:
        image = decode(path, cover=side * 3 // 4)
    except UnreadableImage:
        return None
    image.thumbnail((side, side))
    pen = ImageDraw.Draw(image)
    for outline in outlines:
        points = (np.vstack([outline, outline[:1]]) * image.size).ravel().tolist()
        pen.line(points, fill="white", width=side // 200 + 3)
        pen.line(points, fill="#d6249f", width=side // 200 + 1)
    return jpeg(image)
