"""Simulated clutter around a leaf, made from photos of one leaf on white, with the true masks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from unic.benchmark.field.alterations import BICUBIC, as_image, lift

SIZE = WIDTH, HEIGHT = 800, 600
RIGHT = 0.85  # the intersection over union of a right outline
PAPER = (236, 234, 228)
BRASSES = [(181, 150, 66), (196, 168, 92), (160, 125, 55), (176, 160, 70)]
MATS = [(30, 110, 80), (40, 120, 60), (24, 84, 64), (62, 130, 72), (50, 100, 55)]
SKINS = [(236, 188, 165), (224, 172, 130), (198, 134, 96), (141, 85, 56), (96, 60, 42)]


@dataclass(frozen=True)
class Scene:
    photo: Image.Image
    masks: list[np.ndarray]  # each (height, width) bool: what shows of one leaf

    def is_outlined_by(self, masks: Sequence[np.ndarray]) -> bool:
        """Whether every leaf, and nothing else, has a right outline."""
        return len(masks) == len(self.masks) and all(
            max(overlap(truth, mask) for mask in masks) >= RIGHT for truth in self.masks
        )


Staging = Callable[[Sequence[Image.Image], np.random.Generator], Scene]  # from two photos


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.logical_and(one, other).sum() / np.logical_or(one, other).sum())


def without_a_leaf(rng: np.random.Generator) -> Image.Image:
    """A mottled ground, or paper, with a few things of any colour on it."""
    mottle = rng.normal(0, rng.choice([2, 25]), (*[int(rng.integers(8, 200))] * 2, 1))
    colour = PAPER if rng.random() < 0.5 else rng.uniform(40, 200, 3)
    ground = Image.fromarray((mottle + colour).clip(0, 255).astype(np.uint8)).resize(SIZE)
    pen = ImageDraw.Draw(ground)
    for _ in range(rng.integers(0, 4)):
        circle = (*rng.uniform(200, 450, 2), rng.uniform(60, 180))
        pen.regular_polygon(circle, int(rng.integers(3, 12)), fill=_ink(rng.uniform(20, 200, 3)))
    return ground


def _coin(photos: Sequence[Image.Image], rng: np.random.Generator) -> Scene:
    coin, radius = _layer(), rng.uniform(50, 80)
    centre, brass = (690, rng.uniform(120, 480)), rng.choice(BRASSES)
    pen = ImageDraw.Draw(coin)
    for reach, light in [(1, 0.8), (0.94, 1.15), (0.86, 1)]:
        pen.circle(centre, reach * radius, _ink(brass * light))
    pen.text(centre, "50", _ink(brass * 0.7), anchor="mm", font_size=radius)
    return _shoot(_surface(PAPER), [_leaf(photos[0], rng, x=330)], [coin], rng)


def _mat(photos: Sequence[Image.Image], rng: np.random.Generator) -> Scene:
    mat = _surface(rng.choice(MATS))
    _rule(mat, step=int(rng.integers(24, 44)), colour=(190, 215, 170))
    return _shoot(mat, [_leaf(photos[0], rng, x=rng.uniform(320, 480))], [], rng)


def _finger(photos: Sequence[Image.Image], rng: np.random.Generator) -> Scene:
    leaf = _leaf(photos[0], rng, x=WIDTH / 2)
    base, outward = _stalk_end(_shown(leaf))
    skin, radius = rng.choice(SKINS), rng.uniform(34, 50)
    tip = base - 0.3 * radius * outward
    finger = _layer()
    pen = ImageDraw.Draw(finger)
    for reach in np.linspace(1, 0.1, 12):  # lighter along its ridge
        ink = _ink(skin * (1.05 - 0.3 * reach**3))
        pen.line([*tip, *(tip + WIDTH * outward)], ink, round(2 * reach * radius))
        pen.circle(tuple(tip), reach * radius, ink)
    pen.circle(tuple(tip), 0.6 * radius, _ink(0.6 * skin + (95, 75, 75)))  # the nail
    return _shoot(_surface(PAPER), [leaf], [finger], rng)


def _pair(photos: Sequence[Image.Image], rng: np.random.Generator) -> Scene:
    """Slide one leaf over another until it hides 4 to 10% of it."""
    under, over = _leaf(photos[0], rng, 210, length=350), _leaf(photos[1], rng, 620, length=350)
    hidden = rng.uniform(0.04, 0.1) * _shown(under).sum()
    for _ in range(WIDTH // 8):
        if (_shown(under) & _shown(over)).sum() >= hidden:
            break
        under, over = ImageChops.offset(under, 2, 0), ImageChops.offset(over, -2, 0)
    return _shoot(_surface(PAPER), [under, over], [], rng)


def _card(photos: Sequence[Image.Image], rng: np.random.Generator) -> Scene:
    card, top = _layer(), rng.uniform(40, 290)
    pen = ImageDraw.Draw(card)
    pen.rectangle((600, top, 782, top + 270), (25, 25, 25))
    for row, column in np.ndindex(6, 4):
        x, y = 606 + 44 * column, top + 6 + 44 * row
        pen.rectangle((x, y, x + 37, y + 37), _ink(rng.uniform(30, 235, 3)))
    return _shoot(_surface(PAPER), [_leaf(photos[0], rng, x=310)], [card], rng)


def _tag(photos: Sequence[Image.Image], rng: np.random.Generator) -> Scene:
    tag, y = _layer(), rng.uniform(120, 480)
    pen = ImageDraw.Draw(tag)
    pen.rectangle((610, y - 45, 770, y + 45), (235, 205, 50))
    pen.text((690, y), "Plot 17", (30, 30, 60), anchor="mm", font_size=32)
    tag = tag.rotate(rng.uniform(-30, 30), BICUBIC, center=(690, y))
    return _shoot(_surface(PAPER), [_leaf(photos[0], rng, x=310)], [tag], rng)


def _graph_paper(photos: Sequence[Image.Image], rng: np.random.Generator) -> Scene:
    paper = _surface(PAPER)
    _rule(paper, step=int(rng.integers(10, 20)), colour=(130, 175, 205))
    return _shoot(paper, [_leaf(photos[0], rng, x=rng.uniform(320, 480))], [], rng)


def _black_edge(photos: Sequence[Image.Image], rng: np.random.Generator) -> Scene:
    scan = Image.new("RGB", SIZE, (12, 12, 14))
    scan.paste(_surface(PAPER), tuple(rng.integers(12, 45, 2) * rng.choice([-1, 1], 2)))
    return _shoot(scan, [_leaf(photos[0], rng, x=WIDTH / 2)], [], rng)


def _leaf(photo: Image.Image, rng: np.random.Generator, x: float, length: int = 440) -> Image.Image:
    """A layer with the leaf turned by any angle, halfway up the frame."""
    leaf = photo.copy()
    leaf.putalpha(lift(photo))
    leaf = leaf.rotate(rng.uniform(0, 360), BICUBIC, expand=True)
    leaf = leaf.crop(leaf.getbbox())
    width, height = (round(side * length / max(leaf.size)) for side in leaf.size)
    layer = _layer()
    layer.paste(leaf.resize((width, height)), (round(x - width / 2), (HEIGHT - height) // 2))
    return layer


def _stalk_end(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the stalk meets the blade, and the way out from there. The stalk sticks out most."""
    closed = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5)))
    blade = cv2.morphologyEx(closed, cv2.MORPH_OPEN, np.ones((21, 21)))
    end = cv2.minMaxLoc(cv2.distanceTransform(1 - blade, cv2.DIST_L2, 3) * closed)[3]
    points = np.argwhere(blade)[:, ::-1]
    base = points[np.linalg.norm(points - end, axis=1).argmin()]
    outward = end - points.mean(axis=0)
    return base, outward / np.linalg.norm(outward)


def _shoot(
    surface: Image.Image,
    leaves: list[Image.Image],
    things: list[Image.Image],
    rng: np.random.Generator,
) -> Scene:
    """Pile up the layers, each with its shadow, under uneven light and a camera's noise."""
    layers, fall = leaves + things, tuple(rng.uniform(2, 5, 2) * rng.choice([-1, 1], 2))
    for layer in layers:
        shadow = layer.getchannel("A").rotate(0, translate=fall).filter(ImageFilter.BoxBlur(4))
        surface.paste("black", mask=shadow.point(lambda level: round(0.3 * level)))
        surface.paste(layer, mask=layer)
    corners = Image.fromarray(rng.uniform(0.88, 1.04, (2, 2)).astype("f4"))
    light = np.asarray(corners.resize(SIZE, BICUBIC))[..., None]
    lens = np.asarray(surface.filter(ImageFilter.GaussianBlur(0.6)))
    photo = as_image(lens * light + rng.normal(0, 3, lens.shape))

    masks = [_shown(leaf) for leaf in leaves]
    for place, mask in enumerate(masks):
        for above in layers[place + 1 :]:
            mask &= ~_shown(above)
    return Scene(photo, masks)


def _rule(surface: Image.Image, step: int, colour: tuple[int, int, int]) -> None:
    pen = ImageDraw.Draw(surface)
    for count, place in enumerate(range(step // 2, WIDTH, step)):
        width = 1 if count % 5 else 2
        pen.line((place, 0, place, HEIGHT), colour, width)
        pen.line((0, place, WIDTH, place), colour, width)


def _surface(colour: Sequence[int]) -> Image.Image:
    return Image.new("RGB", SIZE, _ink(np.array(colour)))


def _layer() -> Image.Image:
    return Image.new("RGBA", SIZE)


def _shown(layer: Image.Image) -> np.ndarray:
    return np.asarray(layer.getchannel("A")) > 127


def _ink(colour: np.ndarray) -> tuple[int, ...]:
    return tuple(colour.clip(0, 255).astype(int).tolist())


SCENES: dict[str, Staging] = {
    "Beside a brass coin": _coin,
    "On a green cutting mat with a grid": _mat,
    "With a finger over its stalk end": _finger,
    "Two leaves that overlap a little": _pair,
    "With a colour card": _card,
    "With a yellow tag": _tag,
    "On graph paper": _graph_paper,
    "With a scanner's black edge": _black_edge,
}
