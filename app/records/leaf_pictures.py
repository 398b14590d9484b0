"""The large pictures of a photo's leaves, by the outlines that a model would give it."""

from typing import TYPE_CHECKING

from app.home import Home
from unic.errors import UnreadableImage
from unic.task import Photo

if TYPE_CHECKING:
    from unic.encoder.outliner import Outliner

SMALL_SIDE = 320  # For a saved result, where nothing is in doubt.


def of_photo(outliner: "Outliner", photo: Photo, most: int = 1, small: bool = False) -> list[bytes]:
    from app.display.portraits import SIDE, portraits  # OpenCV is slow to import.

    try:
        outlines = outliner.outlines(photo).polygons
    except UnreadableImage:
        return []
    return portraits(photo.path, outlines, photo.scale, most, SMALL_SIDE if small else SIDE)


def of_stored(home: Home, outliner: "Outliner", photo: Photo) -> bytes | None:
    """Its largest leaf. It is kept beside the thumbnail, until the outlines or the scale change."""
    variant = f"leaf-{outliner.variant(photo)}-{photo.scale or 0:g}"
    file = home.thumbnails.path(photo.path.name, variant)
    return home.thumbnails.kept(file, lambda: next(iter(of_photo(outliner, photo)), None))
