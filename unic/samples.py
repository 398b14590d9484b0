"""Generated leaves, for the app's sample collection and for the tests.

A leaf is drawn around the point where its stalk ends. That plane is the complex one, with the tip
of the blade at 1, so that turning and scaling are one multiplication.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

GROUND = (247, 247, 243)
SHADOW = (212, 214, 204)
YOUNG_GREEN = (112, 164, 62)
OLD_GREEN = (44, 104, 52)
VEIN_GREEN = (196, 218, 140)


@dataclass(frozen=True)
class _Form:
    """What a cultivar's leaves have in common."""

    lobes: int  # on each side of the middle one
    spread: float  # radians from one lobe to the next
    breadth: float  # of a lobe, in radians
    teeth: int  # on each side of the leaf
    bite: float  # the depth of a tooth, in blade lengths
    bluntness: float  # of a tooth, from a saw's (0) to a scallop (1)
    veins: int  # pairs along the midrib


_FIRST_FORMS = (
    _Form(lobes=2, spread=0.92, breadth=0.80, teeth=28, bite=0.038, bluntness=0.2, veins=5),
    _Form(lobes=0, spread=0.00, breadth=0.85, teeth=24, bite=0.020, bluntness=0.0, veins=9),
    _Form(lobes=1, spread=1.00, breadth=0.52, teeth=10, bite=0.000, bluntness=0.0, veins=6),
    _Form(lobes=0, spread=0.00, breadth=0.68, teeth=6, bite=0.100, bluntness=1.0, veins=6),
    _Form(lobes=3, spread=0.70, breadth=0.40, teeth=64, bite=0.005, bluntness=0.0, veins=5),
    _Form(lobes=0, spread=0.00, breadth=1.70, teeth=15, bite=0.022, bluntness=1.0, veins=4),
)


def cultivar_name(cultivar: int) -> str:
    """Lettered like a spreadsheet's columns: Generated A to Generated Z, then Generated AA."""
    rest, letter = divmod(cultivar, 26)
    return (cultivar_name(rest - 1) if rest else "Generated ") + chr(ord("A") + letter)


def draw_leaf(cultivar: int, stage: int = 0, leaf: int = 0, size: int = 320) -> Image.Image:
    """One leaf on a pale ground. Later stages are darker, broader and more deeply toothed."""
    form = _form(cultivar)
    rng = np.random.default_rng([cultivar, stage, leaf])
    age = stage / (stage + 2)

    rank = np.arange(-form.lobes, form.lobes + 1)
    ribs = np.exp(1j * rank * form.spread * rng.normal(1, 0.025, rank.size))
    ribs *= np.exp(-0.13 * (rank * form.spread) ** 2) * rng.normal(1, 0.025, rank.size)
    breadth = form.breadth * (0.92 + 0.25 * age) * rng.normal(1, 0.03)
    outline = _toothed(_margin(ribs, breadth), form, growth=0.9 + 0.5 * age, rng=rng)
    stalk = np.linspace(0.02, -rng.uniform(0.25, 0.35) - 0.1 * form.lobes, 12)
    stalk = stalk + 1j * rng.normal(0, 0.25) * stalk**2

    bend, turn = rng.normal(0, 0.06), np.exp(1j * (rng.normal(0, 0.12) - np.pi / 2))
    whole = np.concatenate([outline, stalk]) * turn
    span = complex(np.ptp(whole.real), np.ptp(whole.imag))
    centre = complex(whole.real.min(), whole.imag.min()) + span / 2
    canvas = 2 * size  # Pillow draws without antialiasing, so draw large and reduce
    zoom = canvas * rng.uniform(0.80, 0.88) / max(span.real, span.imag)

    def pixels(points: np.ndarray) -> list[float]:
        bent = points + 1j * bend * points.real**2
        return ((bent * turn - centre) * zoom + canvas * (0.5 + 0.5j)).view(float).tolist()

    blade, veins = Image.new("L", (canvas, canvas)), Image.new("L", (canvas, canvas))
    ImageDraw.Draw(blade).polygon(pixels(outline), fill=255)
    pen = ImageDraw.Draw(veins)
    for points, weight in sorted(_veins(ribs, breadth, form, rng), key=lambda vein: vein[1]):
        pen.line(pixels(points), int(60 + 170 * weight), max(1, round(weight * canvas / 130)))
    for layer, level in ((blade, 255), (veins, 170)):
        ImageDraw.Draw(layer).line(pixels(stalk), level, max(1, canvas // 85))
    return _paint(blade.reduce(2), veins.reduce(2), age, rng)


def write_leaves(
    folder: Path, cultivars: Iterable[int], leaves: Iterable[int], stage: int = 0, size: int = 320
) -> list[Path]:
    """Write these leaves of each cultivar as `<folder>/<cultivar name>/s<stage>-<leaf>.jpg`."""
    paths = []
    for cultivar, leaf in product(cultivars, leaves):
        path = folder / cultivar_name(cultivar) / f"s{stage}-{leaf}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        draw_leaf(cultivar, stage, leaf, size).save(path, quality=92)
        paths.append(path)
    return paths


def _form(cultivar: int) -> _Form:
    if cultivar < len(_FIRST_FORMS):
        return _FIRST_FORMS[cultivar]
    rng = np.random.default_rng(cultivar)
    lobes = int(rng.integers(4))
    spread = rng.uniform(0.8, 1.15) * 0.8 ** (lobes - 1)
    teeth = int(rng.integers(7, 28) * (1 + lobes / 2))
    return _Form(
        lobes=lobes,
        spread=spread,
        breadth=spread * rng.uniform(0.55, 0.95) if lobes else rng.uniform(0.35, 1.5),
        teeth=teeth,
        bite=rng.uniform(0.1, 0.8) / teeth,
        bluntness=rng.uniform(),
        veins=int(rng.integers(4, 10)),
    )


def _reach(angles: np.ndarray, ribs: np.ndarray, breadth: float) -> np.ndarray:
    """How far the blade extends in each direction: a smooth maximum over its lobes."""
    off = np.abs(angles[..., None] - np.angle(ribs))  # (..., lobes)
    lobes = np.abs(ribs) * (0.88 * np.exp(-((off / breadth) ** 1.5)) + 0.12 * np.exp(-9 * off))
    sinus = np.tanh(3 * (np.pi - np.abs(angles))) ** 0.6  # the notch that the stalk enters by
    return np.linalg.norm(lobes, 8, axis=-1) * sinus


def _margin(ribs: np.ndarray, breadth: float) -> np.ndarray:
    angles = np.linspace(-np.pi, np.pi, 900)
    return _reach(angles, ribs, breadth) * np.exp(1j * angles)


def _toothed(
    margin: np.ndarray, form: _Form, growth: float, rng: np.random.Generator
) -> np.ndarray:
    """Cut teeth into a margin, evenly along its length and leaning towards the tip."""
    arc = np.cumsum(np.abs(np.diff(margin, prepend=0)))
    along = np.linspace(-1, 1, 1200)  # base, tip, base
    margin = np.interp(along, 2 * arc / arc[-1] - 1, margin)
    tooth = (np.abs(along) * form.teeth + 0.2 * np.sin(9 * along + rng.uniform(0, 7))) % 1
    saw = np.interp(tooth, [0, 0.3, 1], [0, 1, 0])
    height = (1 - form.bluntness) * saw + form.bluntness * np.sin(np.pi * tooth) ** 0.8
    heading = np.gradient(margin)
    for _ in range(3):  # a heading that jumps at a lobe's tip would tie the teeth there in knots
        heading = np.convolve(heading, np.ones(25), "same")
    outward = -1j * heading / np.abs(heading)
    depth = form.bite * growth * np.tanh(4 * np.abs(margin)) * np.tanh(12 * np.abs(along))
    return margin + outward * depth * (height - 0.5)


def _veins(
    ribs: np.ndarray, breadth: float, form: _Form, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, float]]:
    """Each vein's points, and its weight from 0 to 1."""
    run = np.linspace(0, 1, 28)
    for rib in ribs:
        for start in np.arange(4) / 4:
            yield rib * np.array([start, start + 0.25]), (1 - 0.8 * start) * abs(rib)
        starts = (np.arange(form.veins) + rng.uniform(0, 0.3, (2, form.veins))) / form.veins
        fans = 0.75 + 0.45 * breadth * (1 - starts) ** 3  # (sides, pairs): lower veins open wider
        turns = np.array([-1, 1])[:, None, None] * (fans[..., None] + 0.15 - 0.4 * run)
        branches = rib * (0.9 * starts[..., None] + 0.7 * run * np.exp(1j * turns))
        angles = np.angle(branches)
        inside = np.abs(branches) <= 0.96 * _reach(angles, ribs, breadth)
        inside &= ribs[np.abs(angles[..., None] - np.angle(ribs)).argmin(-1)] == rib
        lengths = inside.cumprod(-1).sum(-1)
        for branch, length in zip(branches.reshape(-1, run.size), lengths.flat, strict=True):
            if length > 1:
                yield branch[:length], 0.4
            if length > 4:  # the finest veins, as one stroke that goes out and back along each
                forks = branch[2 : length - 1 : 2]
                twigs = np.diff(branch)[2 : length - 1 : 2] * 2.5
                twigs *= np.exp(0.9j * (-1) ** np.arange(forks.size))
                yield np.stack([forks, forks + twigs, forks], 1).ravel(), 0.1


def _paint(
    blade: Image.Image, veins: Image.Image, age: float, rng: np.random.Generator
) -> Image.Image:
    """Colour the two masks in, as if lit from the upper left."""

    def noise(cells: int) -> np.ndarray:
        coarse = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
        return np.asarray(coarse.resize(blade.size, Image.Resampling.BICUBIC))

    step = max(1, blade.width // 100)
    soft = blade.filter(ImageFilter.BoxBlur(2 * step))
    relief = np.asarray(veins.filter(ImageFilter.BoxBlur(step)), np.float32) / 255
    light = 0.8 + 0.2 * np.asarray(soft, np.float32) / 255 + 0.06 * noise(4) + 0.015 * noise(100)
    light += 0.5 * (relief - np.roll(relief, (-step, -step), (0, 1)))
    green = (1 - age) * np.array(YOUNG_GREEN) + age * np.array(OLD_GREEN) + rng.normal(0, 4, 3)
    bands = [Image.fromarray(light * np.float32(level)).convert("L") for level in green]
    surface = Image.merge("RGB", bands)
    surface.paste(VEIN_GREEN, mask=veins)

    photo = Image.new("RGB", blade.size, GROUND)
    photo.paste(SHADOW, (step, step), soft)
    photo.paste(surface, mask=blade)
    return photo
