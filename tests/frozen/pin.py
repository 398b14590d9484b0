"""Pins a release's scores: `python tests/frozen/pin.py FORMAT`, with that release on PYTHONPATH.

It writes `answers-FORMAT.zip`, with models and photos, and `scores-FORMAT.json`, with what the ones
make of the others. A file that is there is never made again.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import unic
from unic.backbone import weights
from unic.samples import draw_leaf, write_leaves

TINY = {"backbone": str(Path(__file__).parents[1] / "tiny-vit"), "image_size": 32}
MODELS = {
    "instant": ("instant", {"quality": "quick"}),
    "instant-thorough": ("instant", {"quality": "thorough"}),
    "unic": ("unic", {"quality": "quick", "epochs": 3, "prompts": 2, "holdout": 0.5}),
    "unic-paper": ("unic", {"quality": "quick", "epochs": 3, "routing": "keys", "head": "linear"}),
    "facet": ("facet", {"quality": "quick", "epochs": 3, "contexts": 2, "width": 4, "rank": 2}),
    "facet-paper": (
        "facet",
        {"quality": "quick", "epochs": 3, "contexts": 2, "width": 4, "rank": 2}
        | {"routing": "entropy", "head": "linear", "alignment_epochs": 2},
    ),
}


def write_queries(folder):
    """Generated leaves: known and not, turned, two on a sheet, and one that cannot be found."""
    write_leaves(folder, range(5), [20], size=128)
    turned = draw_leaf(1, 0, 21, 160).rotate(130, expand=True, fillcolor=(247, 247, 243))
    turned.save(folder / "turned.jpg")
    sheet = Image.new("RGB", (300, 160), (247, 247, 243))
    for place in range(2):
        sheet.paste(draw_leaf(2, 0, 22 + place, 140), (5 + 150 * place, 10))
    sheet.save(folder / "sheet.jpg")
    draw_leaf(0, 0, 24, 400).crop((170, 130, 230, 190)).save(folder / "close-up.jpg")


def scores(learner, folder):
    """By photo, each leaf's score for each cultivar."""
    photos = [unic.Photo(path) for path in sorted(folder.rglob("*.jpg"))]
    return {
        one.photo.path.relative_to(folder).as_posix(): one.scores.astype(float).round(5).tolist()
        for one in learner.score(photos)
    }


def pin_scores(folder):
    """Gradient steps depend on the processor, so only sums are pinned after a later task."""
    pinned = {}
    for name in MODELS:
        learner = unic.load(folder / name)
        pinned[name] = {"now": scores(learner, folder / "queries")}
        if learner.traits.only_sums:
            learner.learn(unic.Task.from_folder(folder / "later"))
            pinned[name]["later"] = scores(learner, folder / "queries")
    return pinned


def pin_models(folder, scratch):
    write_queries(queries := folder / "queries")
    write_leaves(scratch / "first", range(3), range(16), size=128)
    write_leaves(scratch / "second", range(2), range(3), stage=1, size=128)
    write_leaves(folder / "later", [3], range(4), size=128)
    for name, (method, settings) in MODELS.items():
        learner = unic.create(method, **TINY, **settings)
        learner.learn(unic.Task.from_folder(scratch / "first", "V3"))
        learner.learn(unic.Task.from_folder(scratch / "second", "R1"))
        learner.save(folder / name)

    learner = unic.create("instant", backbone="dinov2-small", quality="quick")
    np.save(folder / "networks.npy", learner.embed([queries / "turned.jpg", queries / "sheet.jpg"]))


if __name__ == "__main__":
    archive = Path(__file__).with_name(f"answers-{sys.argv[1]}.zip")
    listing = archive.with_name(f"scores-{sys.argv[1]}.json")
    weights.install(Path(TINY["backbone"]))
    with tempfile.TemporaryDirectory() as kept, tempfile.TemporaryDirectory() as scratch:
        if not archive.exists():
            pin_models(Path(kept), Path(scratch))
            shutil.make_archive(str(archive.with_suffix("")), "zip", kept)
        if not listing.exists():
            shutil.unpack_archive(archive, kept)
            listing.write_text(json.dumps(pin_scores(Path(kept))))
