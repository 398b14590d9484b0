"""Generated photos on which the finder needs help."""

import numpy as np
import zxingcpp
from PIL import Image

from unic.benchmark.field.cameras import CAMERAS
from unic.benchmark.field.scenes import SCENES
from unic.samples import GROUND, draw_leaf

LEFT, RIGHT = (0.25, 0.5), (0.75, 0.5)


def two_leaves(path, left=0, right=1, leaf=20):
    """A sheet with a leaf of each cultivar, at `LEFT` and `RIGHT`."""
    sheet = Image.new("RGB", (280, 140), GROUND)
    for place, cultivar in enumerate((left, right)):
        sheet.paste(draw_leaf(cultivar, leaf=leaf, size=128), (6 + 140 * place, 6))
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path, quality=92)
    return path


def on_a_mat(path, cultivar=5):
    """Only the segmenter finds this leaf."""
    scene = SCENES["On a green cutting mat with a grid"](
        [draw_leaf(cultivar)], np.random.default_rng(0)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    scene.photo.save(path, quality=92)
    return path


def side_of(polygons):
    return [LEFT if np.mean(polygon, axis=0)[0] < 0.5 else RIGHT for polygon in polygons]


def through_a_camera(path):
    """Grainy, and in a lamp's yellow light."""
    image = CAMERAS["over-sharpened and noisy"](Image.open(path), np.random.default_rng(0))
    return Image.fromarray((np.asarray(image) * (0.95, 0.8, 0.6)).astype(np.uint8))


def with_label(path, text, kind="QRCode"):
    """A generated leaf, with a printed label beside it."""
    code = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, kind))
    photo = Image.new("RGB", (1200, 900), "white")
    photo.paste(Image.open(two_leaves(path, leaf=len(path.name))), (0, 300))
    photo.paste(Image.fromarray(np.array(code.to_image(scale=4))), (40, 20))
    photo.save(path)
    return path
