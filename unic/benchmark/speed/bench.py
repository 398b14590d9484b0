"""What every row is given, what it gives back, and how it is timed."""

import math
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageChops
from timm import create_model

from unic.backbone.devices import choose
from unic.benchmark import methods
from unic.samples import cultivar_name, draw_leaf
from unic.task import Photo

DRAWN_SIDE = 548  # 0.3 megapixels
SMALLEST = {"image_size": 32}  # Its features are as many as at any size, and far quicker.


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    unit: str
    detail: str = ""
    least: float = -math.inf
    most: float = math.inf

    @property
    def missed(self) -> bool:
        return not self.least <= self.value <= self.most

    def cells(self) -> list[str]:
        if math.isnan(self.value):
            return [self.work, "not measured", "–", "–", self.detail]
        bounds = {"≥": self.least, "≤": self.most}
        target = [f"{sign} {b:g} {self.unit}" for sign, b in bounds.items() if math.isfinite(b)]
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        met = "no" if self.missed else "yes" if target else "–"
        cells = self.work, f"{value} {self.unit}", ", ".join(target) or "–", met, self.detail
        return [cell.strip() for cell in cells]


@dataclass(frozen=True)
class Bench:
    folder: Path  # For scratch files.
    scale: float = 1
    settings: Mapping[str, Any] = field(default_factory=dict)
    real_photos: Path | None = None
    real_leaves: Path | None = None  # A labelled data set.

    def count(self, full: int, least: int = 1) -> int:
        return max(least, round(full * self.scale))

    def learner(self, name: str, **recipe: Any) -> Any:
        """One of the benchmark's methods, with those of the settings that it has."""
        method = methods.METHODS[name]
        cls = methods.learner_of(method)
        offered = {**recipe, **method.settings, **self.settings}
        return cls.create(**{k: v for k, v in offered.items() if hasattr(cls.Settings, k)})

    def photos(self, name: str, count: int, each: int = 10, megapixels: float = 0.3) -> list[Photo]:
        """Generated leaves, `each` to a cultivar, as `<folder>/<name>/<cultivar>/<photo>`."""
        side = round(1000 * megapixels**0.5)
        # Without a sensor's noise, a JPEG is a tenth of a camera's size and far quicker to decode.
        noise = Image.fromarray(
            np.random.default_rng(0).integers(12, size=(side, side), dtype="u1")
        )
        noise, photos = noise.convert("RGB"), []
        for number in range(count):
            cultivar = cultivar_name(number // each)
            path = self.folder / name / cultivar / f"{number}.jpg"
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                leaf = draw_leaf(number // each, 0, number, min(side, DRAWN_SIDE))
                leaf = leaf.resize(noise.size, Image.Resampling.BILINEAR)
                ImageChops.subtract(leaf, noise).save(path, quality=92)
            photos.append(Photo(path, cultivar))
        return photos


Row = Callable[[Bench], Iterable[Figure]]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interleaved(works: Iterable[Callable[[], object]], rounds: int) -> list[float]:
    """The median seconds of each, taking turns so that a busy moment hits them all alike."""
    works = list(works)
    _warm_up, *times = ([seconds(work) for work in works] for _ in range(1 + rounds))
    return [median(column) for column in zip(*times, strict=True)]


def bare_pass(rounds: int) -> float:
    """The seconds of timm's own fp32 pass through dinov2-small, for each of four images."""
    vit = create_model("vit_small_patch14_dinov2", img_size=224).eval().to(device := choose())
    images = torch.rand(4, 3, 224, 224, device=device)
    return interleaved([torch.no_grad()(lambda: vit(images).cpu())], rounds)[0] / 4


def unseen(photo: Path) -> tuple[str, bytes]:
    """A new name, and the photo with that after its end, so that no cache knows it."""
    name = f"{uuid.uuid4()}.jpg"
    return name, photo.read_bytes() + name.encode()
