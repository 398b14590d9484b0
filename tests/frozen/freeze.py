"""Freezes the present formats: `python -m tests.frozen.freeze`.

Run it for a release that brings a new format. The files of earlier formats stay as they are.
"""

import tempfile
from pathlib import Path

from app.home import Home
from app.workflows import backup, curate, identify, share, trash
from storage.database import REVISION
from storage.schema import Cultivar
from tests.app.station import A, B, Station
from unic.checkpoint import FORMAT
from unic.samples import write_leaves

HERE = Path(__file__).parent
SETTINGS = {"backbone": str(HERE.parent / "tiny-vit"), "image_size": 32, "quality": "plain"}
METHODS = {
    "instant": {},
    "unic": {"epochs": 2, "prompts": 2},
    "facet": {"epochs": 2, "contexts": 2, "width": 4, "rank": 2},
}


def freeze(folder):
    first, second, home = folder / "2025", folder / "2026", Home(folder / "home")
    write_leaves(first / "train", range(3), range(8), size=64)
    write_leaves(first / "test", range(3), [20], size=64)
    write_leaves(second, range(3), range(2), stage=1, size=64)
    for method, values in METHODS.items():
        station = Station(home, SETTINGS, name=method)
        station.teach(first, method, values, stage="V3")
        station.teach(second, stage="R1")
        curate.rename(*station.at, Cultivar, A, "中黄13")
    station = Station(home, SETTINGS, name="instant")
    packing = share.Packing(thumbnails=True, backbone=True)
    if not (file := HERE / f"bundle-{FORMAT}.zip").exists():
        share.export(*station.at, file, packing)
    identify.identify(*station.at, [("leaf.jpg", first / "test" / B / "s0-20.jpg")], keep=True)
    trash.remove_photos(*station.at, [station.photos(B)[0].id])
    if not (file := HERE / f"home-{int(REVISION)}.zip").exists():
        backup.backup(home, file)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        freeze(Path(temporary))
