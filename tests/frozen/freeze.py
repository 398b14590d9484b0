"""Freezes the present formats: `python -m tests.frozen.freeze`.

Run it for a release that brings a new format. The files of earlier formats stay as they are.
"""

import tempfile
from pathlib import Path

from app.home import Home
from app.workflows.answering import identify, outlines
from app.workflows.correcting import curate, passports, trash, variety_marks
from app.workflows.inspecting import duplicates, explanations, leaf_measurements, purity
from app.workflows.keeping import backup, share
from app.workflows.walking import leaves, results, sheets, shots
from storage.database import REVISION
from storage.schema import Cultivar
from tests.app.station import A, B, C, Station, write_sheet
from unic.checkpoint import FORMAT
from unic.intake import Options
from unic.outlines import Outlines
from unic.purity import Standard
from unic.samples import write_leaves

HERE = Path(__file__).parent
SETTINGS = {"backbone": str(HERE.parent / "tiny-vit"), "image_size": 32, "quality": "plain"}
METHODS = {
    "instant": {"quality": "quick"},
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
    packing = share.Packing(thumbnails=True)  # The first has the backbone. The segmenter is large.
    if not (file := HERE / f"bundle-{FORMAT}.zip").exists():
        share.export(*station.at, file, packing)
    identify.identify(*station.at, [("leaf.jpg", first / "test" / B / "s0-20.jpg")], keep=True)
    trash.remove_photos(*station.at, [station.photos(B)[0].id])
    in_the_field(Station(home, SETTINGS, name="field"), folder / "field")
    if not (file := HERE / f"home-{int(REVISION)}.zip").exists():
        backup.backup(home, file)


def in_the_field(station, folder):
    """Two walks, an unplaced shot, a saved result of each kind, an outline and a record."""
    write_leaves(taught := folder / "taught", range(3), range(8), size=128)
    write_leaves(seen := folder / "seen", range(3), range(20, 26), size=128)
    station.teach(taught, values={"quality": "quick"}, trial="2026", scale="10 px/cm")
    sheet = write_sheet(folder / "North.csv", "plot,cultivar", [(1, A), (2, B), (3, C)])
    sheets.add(*station.at, sheet.name, sheet, Options())
    [stored] = sheets.every(*station.at)
    for purpose, place, cultivar in (("collect", 2, C), ("verify", 0, A), ("verify", 1, A)):
        plot = stored.plots[place]
        claim = shots.Claim(
            walk=purpose,
            sheet=stored.uid,
            purpose=purpose,
            stage="R1",
            place=place,
            plot=plot.name,
            trial=plot.trial,
            cultivar=plot.cultivar,
        )
        shot = shots.store(*station.at, str(place), claim, seen / cultivar / f"s0-2{place}.jpg")
        leaves.look_at(station.home, shot)
    results.finish(*station.at, shot.walk_id)
    elsewhere = shots.Claim(plot="9", trial="South", tag=B)
    shots.store(*station.at, "astray", elsewhere, seen / B / "s0-25.jpg")
    lot = station.read(seen / A, cultivar=A)
    purity.judge_lots(*station.at, lot, Standard())
    duplicates.find(*station.at)
    leaf_measurements.of_source(*station.at, lot)
    explanations.explain(*station.at, station.identify(seen / B / "s0-20.jpg", keep=True).each[0])
    square = Outlines([[[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]]], "user")
    outlines.choose(*station.at, station.photos(C)[0].id, square)
    passports.edit(*station.at, A, {"Flower colour": "white"}, ["PI 1"])
    variety_marks.group(*station.at, [B, C])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        freeze(Path(temporary))
