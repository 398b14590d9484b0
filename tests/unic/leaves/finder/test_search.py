import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

from unic.benchmark.field.scenes import RIGHT, SCENES, overlap
from unic.leaves.decoder import decode
from unic.leaves.finder.doubt import doubt
from unic.leaves.finder.plain import plain_leaves
from unic.leaves.finder.search import anywhere, tapped
from unic.leaves.polygons import mask_of
from unic.samples import GROUND, draw_leaf

GREEN = (70, 110, 45)
DOUBTS = {
    "Beside a brass coin": {None},
    "On a green cutting mat with a grid": {"nothing", "surface"},
    "With a finger over its stalk end": {"attached"},
    "Two leaves that overlap a little": {"touching"},
    "With a colour card": {None},
    "With a yellow tag": {None},
    "On graph paper": {None, "surface"},
    "With a scanner's black edge": {None},
}


def outline(image, segmenting):
    return anywhere(image, segmenting).outlines


def unneeded():
    pytest.fail("the segmenter was asked for")


def staged(name, photos=None):
    return SCENES[name](
        photos or [draw_leaf(5, 2), draw_leaf(5, 2, leaf=1)], np.random.default_rng(0)
    )


def is_right(outlines, scene):
    return scene.is_outlined_by([mask_of(one, scene.masks[0].shape) for one in outlines.polygons])


@pytest.mark.parametrize("size", [64, 320])
@pytest.mark.parametrize("cultivar", range(6))
def test_one_leaf_on_a_plain_surface_takes_the_quick_path(cultivar, size):
    outlines = outline(draw_leaf(cultivar, size=size), unneeded)
    assert (len(outlines.polygons), outlines.source, outlines.doubtful) == (1, "plain", False)


@pytest.mark.parametrize("name", SCENES)
def test_the_quick_path_is_right_or_knows_that_it_may_not_be(name):
    scene = staged(name)
    reason = doubt(scene.photo, plain_leaves(scene.photo))
    assert reason in DOUBTS[name]
    assert reason or is_right(outline(scene.photo, unneeded), scene)


def test_leaves_on_paper_on_a_table_take_the_quick_path():
    table = Image.new("RGB", (900, 700), (120, 84, 54))
    table.paste(GROUND, (110, 130, 790, 570))
    for place in range(2):
        table.paste(draw_leaf(5, leaf=place, size=260), (170 + 300 * place, 220))
    assert len(outline(table, unneeded).polygons) == 2


def test_a_round_green_leaf_is_no_coin():
    image = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(image).circle((200, 150), 90, GREEN)
    assert len(outline(image, unneeded).polygons) == 1


@pytest.mark.parametrize(("colour", "count"), [(GREEN, 3), ("black", 1)])
def test_a_compound_leaf_is_its_leaflets_unless_it_is_a_silhouette(colour, count):
    image = Image.new("RGB", (640, 480), "white")
    pen = ImageDraw.Draw(image)
    for x, y in [(160, 300), (320, 110), (480, 300)]:
        pen.ellipse((x - 95, y - 60, x + 95, y + 60), colour)
        pen.line((x, y, 320, 300), colour, 5)
    assert len(outline(image, unneeded).polygons) == count


def test_a_scan_that_the_leaf_fills_is_used_whole():
    image = Image.new("RGB", (400, 200), "white")
    ImageDraw.Draw(image).ellipse((-40, -30, 440, 230), GREEN)
    outlines = outline(image, unneeded)
    assert (outlines.polygons, outlines.source) == ([], "whole")


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (3000, 20), (16, 16)])
def test_a_sliver_has_no_leaf(size):
    assert outline(Image.new("RGB", size, "grey"), lambda: None).polygons == []


def test_without_weights_the_quick_result_is_kept_and_flagged():
    outlines = outline(staged("With a finger over its stalk end").photo, lambda: None)
    assert (len(outlines.polygons), outlines.source) == (1, "plain")
    assert outlines.doubtful and outlines.lacked_segmenter


def test_the_quick_path_imports_no_network():
    check = f"import sys, {anywhere.__module__}; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("name", ["grapevine", "passiflora", "soybean", "coca"])
def test_scans_seldom_need_the_segmenter(real_leaves, name):
    paths = sorted(p for p in (real_leaves / name).rglob("*") if p.suffix in (".jpg", ".png"))
    some = paths[:: len(paths) // 20]
    assert sum(outline(decode(path), lambda: None).lacked_segmenter for path in some) <= 1


def test_sheets_are_counted_without_the_segmenter(real_leaves):
    for path in (real_leaves / "sheets").glob("*.jpg"):
        assert len(outline(decode(path), unneeded).polygons) == int(path.name[0])


@pytest.mark.parametrize("name", list(SCENES)[2:4])
def test_the_segmenter_settles_a_doubt(real_leaves, segmenter, name):
    paths = sorted((real_leaves / "grapevine" / "train").rglob("*.jpg"))
    scene = staged(name, [decode(paths[20]), decode(paths[100])])
    outlines = outline(scene.photo, lambda: segmenter)
    assert outlines.source == "segmenter"
    assert is_right(outlines, scene)


def test_a_leaf_among_foliage_is_found_and_a_tap_moves_to_another(real_leaves, segmenter):
    image = decode(real_leaves / "canopy" / "207.jpg")
    shape = image.height, image.width
    truth = json.loads((real_leaves / "canopy" / "outlines.json").read_text())["207.jpg"]
    meant = mask_of(np.array(truth), shape)
    outlines = outline(image, lambda: segmenter)
    (found,) = outlines.polygons
    assert overlap(mask_of(found, shape), meant) > RIGHT
    assert outlines.doubtful is False

    moved = tapped(image, outlines, (0.13, 0.42), lambda: segmenter)
    (other,) = moved.polygons
    assert moved.source == "user"
    assert mask_of(other, (100, 100))[42, 13]
    assert overlap(mask_of(other, shape), meant) < 0.05


def test_taps_drop_and_add_the_leaves_of_a_sheet():
    sheet = Image.new("RGB", (660, 340), GROUND)
    for place in range(2):
        sheet.paste(draw_leaf(5, leaf=place), (10 + 320 * place, 10))
    both = outline(sheet, unneeded)
    one = tapped(sheet, both, (0.25, 0.45), unneeded)
    assert [min(x for x, _ in polygon) > 0.5 for polygon in one.polygons] == [True]
    assert sorted(tapped(sheet, one, (0.25, 0.45), unneeded).polygons) == sorted(both.polygons)
    assert tapped(sheet, one, (0.02, 0.02), lambda: None) is None


def test_bare_soil_has_no_leaf(real_leaves, segmenter):
    soil = decode(real_leaves / "canopy" / "124.jpg").crop((650, 0, 980, 550))
    assert outline(soil, lambda: segmenter).polygons == []
