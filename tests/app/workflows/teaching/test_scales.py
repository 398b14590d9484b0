import shutil

import pytest

from app.workflows.keeping import photo_export
from app.workflows.teaching import preview
from tests.app.station import A, B, Station
from tests.scenery import through_a_camera
from unic.samples import draw_leaf
from unic.scoring.novelty import ADVICE


def test_a_scale_is_kept_with_the_photo_beside_those_without_one(station, other, leaves, tmp_path):
    station.add(leaves([0], range(2)), scale="254 dpi")
    station.teach(leaves([1], range(2)))
    photo_export.export(*station.at, tmp_path / "out")
    other.add(tmp_path / "out")
    for one in (station, other):
        assert [[photo.scale for photo in one.photos(name)] for name in (A, B)] == [
            [100, 100],
            [None, None],
        ]


def test_size_alone_tells_two_cultivars_apart_where_the_scale_is_known(home, leaves):
    station = Station(home, {})  # The real networks: a random one's noise can outvote the size.
    station.add(leaves([0], range(0, 8)) / A, cultivar="Small", scale="20 px/cm")
    station.teach(leaves([0], range(8, 16)) / A, cultivar="Large", scale="5 px/cm")
    for name, scale in (("Small", "20 px/cm"), ("Large", "5 px/cm")):
        found = station.identify(leaves([0], range(16, 22)), scale=scale)
        assert {one.answer.cultivar for one in found.each} == {name}


def test_a_scanners_dpi_counts_only_once_it_is_confirmed(station, tmp_path):
    draw_leaf(0).save(tmp_path / "scan.jpg", dpi=(254, 254))
    asked, confirmed = (station.read(tmp_path, scale=scale) for scale in (None, "file"))
    assert (asked.entries[0].scale, confirmed.entries[0].scale) == (None, 100)
    assert "254 dpi" in asked.notes[-1]


@pytest.mark.parametrize("unlike", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_preview_says_when_new_cultivars_come_with_a_new_camera(
    station, leaves, tmp_path, unlike
):
    station.teach(leaves(range(2), range(6)))
    folder = shutil.copytree(leaves([2, 3], range(6)), tmp_path / "Next")
    for path in folder.glob("*/*") if unlike else ():
        through_a_camera(path).save(path, quality=95)
    assert (ADVICE in preview.with_conditions(*station.at, station.read(folder)).notes) == unlike
