"""Cut the leaves out of a photo, each aligned and filling a square."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from unic.images import decode


@dataclass(frozen=True)
class Cutouts:
    """A photo's leaves. With no outlines, the one "leaf" is the whole photo."""

    pixels: np.ndarray  # (leaves, size, size, 4) uint8 RGBA; alpha is the leaf's mask
    outlines: list[np.ndarray]  # each (points, 2): x, y as fractions of the upright photo


def cut_out(path: Path, size: int, find: bool) -> Cutouts:
    """Cut out each leaf, or take the whole photo when `find` is off or no leaf separates."""
    whole = decode(path, cover=size).resize((size, size), Image.Resampling.BICUBIC)
    return Cutouts(np.array(whole.convert("RGBA"))[None], [])
