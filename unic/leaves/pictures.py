"""Images and arrays in place of paths. Each becomes a file, and so takes a photo's one way."""

import hashlib
import io
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from unic.errors import UnicError
from unic.files.staging import lasting_scratch, staged

Picture = str | PathLike[str] | Image.Image | np.ndarray


def as_paths(pictures: Picture | Iterable[Picture]) -> list[Path]:
    """Of several pictures or one. An array of four dimensions is several."""
    is_one = isinstance(pictures, str | PathLike | Image.Image)
    if is_one or (isinstance(pictures, np.ndarray) and pictures.ndim in (2, 3)):
        return [as_path(pictures)]  # type: ignore[arg-type]
    return list(map(as_path, pictures))  # type: ignore[arg-type]


def as_path(picture: Picture) -> Path:
    if isinstance(picture, str | PathLike):
        return Path(picture)
    image = picture if isinstance(picture, Image.Image) else _as_image(np.asarray(picture))
    kind = "TIFF" if image.mode in ("CMYK", "I", "F", "LAB", "YCbCr") else "PNG"
    ImageOps.exif_transpose(image).save(stream := io.BytesIO(), kind, compress_level=1)
    path = lasting_scratch() / f"{hashlib.sha256(stream.getvalue()).hexdigest()[:20]}.{kind}"
    with staged(path, durable=False) as draft:
        draft.write_bytes(stream.getvalue())
    return path


def _as_image(array: np.ndarray) -> Image.Image:
    shaped = array.size and (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4)))
    if shaped and array.dtype.kind in "fb" and array.min() >= 0 and array.max() <= 1:
        array = (array * 255.0).round().astype(np.uint8)
    if not shaped or array.dtype != np.uint8:
        raise UnicError(
            "An array must be height × width, with any RGB or RGBA channels last, and hold uint8 "
            f"or fractions from 0 to 1. This one is {array.dtype}, of shape {array.shape}."
        )
    return Image.fromarray(array)
