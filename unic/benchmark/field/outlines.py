"""How often the finder outlines a leaf rightly, and how often it needs the segmenter."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from unic.benchmark.field.scenes import SCENES, Scene
from unic.encoder.outliner import Outliner
from unic.files.photos import find_photos
from unic.leaves.cutouts import searched
from unic.leaves.decoder import decode
from unic.leaves.polygons import mask_of
from unic.outlines import Polygon
from unic.task import Photo

SCENES_EACH = 10
Counts = Iterator[tuple[str, list[bool]]]


def staged(outliner: Outliner, photos: Sequence[Photo], folder: Path) -> Counts:
    for seed, (name, stage) in enumerate(SCENES.items()):
        rng, right = np.random.default_rng([2, seed]), []
        for _ in range(SCENES_EACH):
            scene = stage([decode(photos[i].path) for i in rng.choice(len(photos), 2)], rng)
            scene.photo.save(path := folder / "scene.jpg", quality=92)
            right.append(_is_right(outliner, path, scene))
        yield name, right


def against_references(outliner: Outliner, folder: Path) -> Counts:
    """`outlines.json` has each photo's leaf. Without it, names start with the leaves' count."""
    if not (file := folder / "outlines.json").exists():
        counts = {
            path: len(outliner.outlines(Photo(path)).polygons) for path in find_photos(folder)
        }
        right = [path.name.startswith(str(count)) for path, count in counts.items()]
        yield f"{folder.name}, counted rightly", right
        return
    right = []
    for name, polygon in json.loads(file.read_bytes()).items():
        image = searched(folder / name)
        right.append(_is_right(outliner, folder / name, Scene(image, _masks([polygon], image))))
    yield folder.name, right


def _is_right(outliner: Outliner, path: Path, scene: Scene) -> bool:
    return scene.is_outlined_by(_masks(outliner.outlines(Photo(path)).polygons, scene.photo))


def _masks(polygons: Sequence[Polygon], image: Image.Image) -> list[np.ndarray]:
    return [mask_of(polygon, image.size[::-1]) > 0 for polygon in polygons]
