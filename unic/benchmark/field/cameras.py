"""Simulated cameras, applied to a whole photo. They share no code with the teaching views."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from unic.benchmark.field.alterations import Alteration, as_image

SIDE = 512  # the photo's longer side at which the radii below are pixels


def _softer(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    photo = photo.filter(ImageFilter.GaussianBlur(1.5 * max(photo.size) / SIDE))
    photo = ImageEnhance.Contrast(photo).enhance(0.8)
    photo = ImageEnhance.Color(photo).enhance(1.3)
    return _compressed(photo, quality=55)


def _over_sharpened(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    sharpened = photo.filter(ImageFilter.UnsharpMask(2 * max(photo.size) / SIDE, 170, 0))
    grain = rng.normal(0, 6, (photo.height, photo.width, 1))
    speckle = rng.normal(0, 4, (photo.height, photo.width, 3))
    return _compressed(as_image(np.asarray(sharpened) + grain + speckle), quality=85)


def _hard_light(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    """A lamp to one side, the bluish edge of a shadow across the frame, and a steep tone curve."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in photo.size[::-1]), indexing="ij")
    lamp, edge = rng.uniform(0, 2 * np.pi, 2)
    falloff = 1 + 0.3 * (x * np.cos(lamp) + y * np.sin(lamp))
    beyond = x * np.cos(edge) + y * np.sin(edge) - rng.uniform(0, 0.3)
    shade = 1 / (1 + np.exp(-beyond / 0.04))
    light = falloff[..., None] * (1 - shade[..., None] * (0.38, 0.35, 0.28))
    return as_image(255 * (np.asarray(photo) / 255 * light) ** 1.2)


def _compressed(photo: Image.Image, quality: int) -> Image.Image:
    stream = io.BytesIO()
    photo.save(stream, "JPEG", quality=quality)
    return Image.open(stream).convert("RGB")


CAMERAS: dict[str, Alteration] = {
    "softer": _softer,
    "over-sharpened and noisy": _over_sharpened,
    "hard uneven light": _hard_light,
}
