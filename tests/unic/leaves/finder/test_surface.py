import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from unic.benchmark.field.alterations import ALTERATIONS, BACKGROUNDS
from unic.leaves.decoder import decode
from unic.leaves.finder.surface import find_leaves

GREEN, RED, YELLOW = (70, 110, 45), (130, 35, 40), (205, 185, 60)
WHITE, BLACK, BROWN, BLUE = (245, 245, 240), (15, 15, 15), (115, 80, 50), (45, 85, 165)


def photo(surface=WHITE, leaves=((320, 240, 150),), colour=GREEN):
    """Five-lobed leaves, each given as x, y and radius."""
    image = Image.new("RGB", (640, 480), surface)
    add_leaves(image, leaves, colour)
    return image


def add_leaves(image, leaves, colour=GREEN):
    angles = np.linspace(0, 2 * np.pi, 200)
    margin = (0.8 + 0.2 * np.cos(5 * angles)) * np.exp(1j * angles)
    for x, y, radius in leaves:
        ImageDraw.Draw(image).polygon(
            (complex(x, y) + radius * margin).view(float).tolist(), colour
        )


def overlap(leaf, on_white):
    """Intersection over union with the leaf that a photo on white shows."""
    truth = np.asarray(on_white.resize(leaf.mask.shape[::-1]))[..., 2] < 145
    return (truth & leaf.mask).sum() / (truth | leaf.mask).sum()


@pytest.mark.parametrize("colour", [GREEN, RED, YELLOW])
@pytest.mark.parametrize("surface", [WHITE, BLACK, BROWN, BLUE])
def test_a_leaf_of_any_colour_is_found_under_uneven_light(surface, colour):
    light = np.linspace(0.6, 1, 640)[:, None] * np.linspace(1, 0.8, 480)[:, None, None]
    lit = np.asarray(photo(surface, colour=colour)) * light
    (leaf,) = find_leaves(Image.fromarray(lit.astype(np.uint8)))
    assert overlap(leaf, photo()) > 0.95


@pytest.mark.parametrize("name", BACKGROUNDS)
def test_shadow_and_grain_are_not_part_of_the_leaf(name):
    (leaf,) = find_leaves(BACKGROUNDS[name](photo(), np.random.default_rng(0)))
    assert overlap(leaf, photo()) > 0.95


@pytest.mark.parametrize("row", ALTERATIONS)
def test_every_alteration_changes_the_photo_and_keeps_its_leaf(row):
    altered = ALTERATIONS[row](photo(), np.random.default_rng(0))
    assert altered != photo()
    assert len(find_leaves(altered)) == 1


@pytest.mark.parametrize(("surface", "colour"), [("white", "black"), ("black", "white")])
def test_a_silhouette_is_a_leaf(surface, colour):
    (leaf,) = find_leaves(photo(surface, colour=colour))
    assert overlap(leaf, photo()) > 0.95


def test_pale_variegation_stays_in_the_leaf():
    image = photo(BLACK)
    add_leaves(image, [(320, 240, 110)], (230, 230, 200))
    (leaf,) = find_leaves(image)
    assert overlap(leaf, photo()) > 0.95


def test_a_compound_leaf_is_one_leaf():
    image = photo(leaves=[(x, y, 50) for x in (200, 320, 440) for y in (170, 310)])
    for line in [(100, 240, 440, 240), *((x, 170, x, 310) for x in (200, 320, 440))]:
        ImageDraw.Draw(image).line(line, GREEN, 3)
    assert len(find_leaves(image)) == 1


def test_a_leaf_may_touch_every_edge():
    tight = photo().crop((205, 105, 460, 375))
    (leaf,) = find_leaves(tight)
    assert overlap(leaf, tight) > 0.95


@pytest.mark.parametrize("surface", [WHITE, BLACK, BROWN])
def test_leaves_come_largest_first_without_the_clutter(surface):
    image = photo(surface, [(130, 200, 70), (370, 220, 120)])
    pen = ImageDraw.Draw(image)
    pen.rectangle((40, 420, 600, 455), (225, 190, 90))  # a ruler
    pen.polygon([(500, 30), (620, 50), (610, 110), (490, 90)], "orange")  # a tag
    pen.rectangle((0, 0, 70, 50), (20, 90, 80))  # tape
    pen.ellipse((530, 280, 600, 350), (150, 150, 155))  # a coin
    pen.ellipse((100, 350, 110, 358), GREEN)  # a speck
    centres = [leaf.outline.mean(axis=0) * image.size for leaf in find_leaves(image)]
    np.testing.assert_allclose(centres, [(370, 220), (130, 200)], atol=4)


@pytest.mark.parametrize("paper", [(60, 50, 580, 430), (60, 0, 580, 480), (0, 0, 640, 400)])
def test_leaves_are_found_on_paper_on_a_table(paper):
    image = photo(BROWN, [])
    ImageDraw.Draw(image).rectangle(paper, WHITE)
    add_leaves(image, [(190, 220, 90), (430, 240, 100)])
    assert [leaf.area < 0.1 * leaf.mask.size for leaf in find_leaves(image)] == [True, True]


@pytest.mark.parametrize(
    "image",
    [
        pytest.param(photo(leaves=[]), id="blank"),
        pytest.param(photo(GREEN, colour=BROWN), id="close-up of a lesion"),
        pytest.param(photo(colour="grey").filter(ImageFilter.GaussianBlur(30)), id="shadow"),
        pytest.param(Image.new("RGB", (1, 1)), id="one pixel"),
        pytest.param(Image.new("RGB", (3000, 2)), id="sliver"),
    ],
)
def test_nothing_is_found_where_nothing_separates(image):
    assert find_leaves(image) == []


@pytest.mark.skipif("UNIC_TEST_LEAVES" not in os.environ, reason="needs real leaves")
def test_real_sheets_have_the_number_of_leaves_in_their_name():
    sheets = sorted(Path(os.environ["UNIC_TEST_LEAVES"], "sheets").glob("*.jpg"))
    assert len(sheets) == 12
    assert [len(find_leaves(decode(path))) for path in sheets] == [int(p.name[0]) for p in sheets]
