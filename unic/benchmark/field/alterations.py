"""Simulated ways of photographing a leaf, made from a photo of one leaf on white."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image, ImageChops, ImageFilter, ImageOps

Alteration = Callable[[Image.Image, np.random.Generator], Image.Image]
Colour = tuple[float, float, float]

BICUBIC = Image.Resampling.BICUBIC


def _turn(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    return photo.rotate(rng.uniform(0, 360), BICUBIC, expand=True, fillcolor="white")


def _relight(photo: Image.Image, rng: np.random.Generator, gains: Colour) -> Image.Image:
    return as_image(np.asarray(photo) * gains)


def _move_away(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Scale the leaf until its bounding box covers a fifth of the frame, and put it in a corner."""
    leaf = photo.crop(lift(photo).getbbox())
    frame = np.array(photo.size)
    size = np.array(leaf.size) * min(
        np.sqrt(frame.prod() / 5 / np.prod(leaf.size)), *frame / leaf.size
    )
    left, top = (frame - size) * abs(rng.integers(2, size=2) - rng.uniform(0.05, 0.25, 2))
    moved = Image.new("RGB", photo.size, "white")
    moved.paste(leaf.resize((round(size[0]), round(size[1])), BICUBIC), (int(left), int(top)))
    return moved


def _lay_on(
    photo: Image.Image, rng: np.random.Generator, colour: Colour, grain: float = 0
) -> Image.Image:
    """Lay the leaf on an unevenly lit surface, where it casts a soft shadow."""

    def noise(columns: int, rows: int) -> np.ndarray:
        cells = Image.fromarray(rng.standard_normal((rows, columns), np.float32))
        return np.asarray(cells.resize(photo.size, BICUBIC))[..., None]

    mask, step = lift(photo), max(photo.size) / 60
    dx, dy = step * rng.uniform(0.5, 1.5, 2) * rng.choice([-1, 1], 2)
    shadow = mask.rotate(0, translate=(dx, dy)).filter(ImageFilter.GaussianBlur(step / 2))
    light = (1 + 0.06 * noise(2, 2)) * (1 - 0.45 * np.asarray(shadow)[..., None] / 255)
    # Wood's rings are redder as well as darker, so they do not pass for shade.
    rings = np.sin(np.linspace(0, 90, photo.height)[:, None, None] + 2 * noise(3, 8))
    surface = colour * (1 + grain * (rings + 0.6 * noise(8, 200)) * (0.8, 1.0, 1.3))
    sensor = rng.normal(0, 3, surface.shape)
    return Image.composite(photo, as_image(surface * light + sensor), mask)


def lift(photo: Image.Image) -> Image.Image:
    """The leaf's mask, by a plain threshold: the finder must not set its own examination."""
    red, green, blue = photo.split()
    darkest = ImageChops.darker(ImageChops.darker(red, green), blue)
    return darkest.point(np.interp(range(256), [110, 170], [255, 0]).astype(int).tolist())


def as_image(levels: np.ndarray) -> Image.Image:
    return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))


BACKGROUNDS: dict[str, Alteration] = {
    "brown": partial(_lay_on, colour=(120, 84, 54)),
    "black": partial(_lay_on, colour=(18, 18, 20)),
    "blue": partial(_lay_on, colour=(50, 90, 170)),
    "wood-grained": partial(_lay_on, colour=(176, 130, 84), grain=0.12),
    "grey": partial(_lay_on, colour=(150, 150, 150)),
}

ALTERATIONS: dict[str, Alteration] = {
    "Turned by any angle": _turn,
    "Mirrored": lambda photo, rng: ImageOps.mirror(photo),
    **{
        f"On a {name} background with a shadow": BACKGROUNDS[name]
        for name in ("brown", "black", "blue", "wood-grained")
    },
    "Off-centre, filling a fifth of the frame": _move_away,
    "30% darker": partial(_relight, gains=(0.7, 0.7, 0.7)),
    "30% brighter": partial(_relight, gains=(1.3, 1.3, 1.3)),
    "A warm cast": partial(_relight, gains=(1.15, 1.0, 0.8)),
    "A cool cast": partial(_relight, gains=(0.85, 1.0, 1.2)),
}
