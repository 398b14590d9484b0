"""The choice among candidates, with a segmenter that knows exactly what was drawn."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from unic.leaves.finder.choice import choose, choose_at
from unic.leaves.finder.segmenter import Candidate

GREEN, SKIN, STONE, MAT = (80, 130, 50), (220, 170, 135), (150, 150, 150), (30, 110, 80)
SIZE = (448, 336)


def foliage():
    cells = np.random.default_rng(0).uniform((10, 40, 5), (130, 170, 70), (9, 12, 3))
    return Image.fromarray(cells.astype(np.uint8)).resize(SIZE, Image.Resampling.BICUBIC)


def scene(image, *things):
    """Draw ovals, each as x, y, half its length and a colour. Returns the photo and a prompt."""
    shapes = []
    for x, y, reach, colour in things:
        shape = Image.new("L", SIZE)
        ImageDraw.Draw(shape).ellipse((x - reach, y - 0.6 * reach, x + reach, y + 0.6 * reach), 255)
        image.paste(colour, mask=shape)
        shapes.append(np.asarray(shape.resize((128, 128)), np.float32) / 10 - 12.75)

    def prompt(points):
        spots = [(min(int(128 * y), 127), min(int(128 * x), 127)) for x, y in points]
        return [Candidate(one, 0.95, 0.95) for spot in spots for one in shapes if one[spot] > 0]

    return image, prompt


def centres(choice):
    return [np.argwhere(mask).mean(axis=0)[::-1].round(-1).tolist() for mask in choice.masks]


def test_among_foliage_the_whole_central_leaf_is_taken():
    choice = choose(*scene(foliage(), (220, 170, 70, GREEN), (60, 60, 130, GREEN)))
    assert centres(choice) == [[220, 170]]
    assert not choice.doubtful


def test_a_small_leaf_off_the_centre_wins_over_a_hand_on_it():
    choice = choose(*scene(foliage(), (220, 190, 100, SKIN), (340, 80, 45, GREEN)))
    assert centres(choice) == [[340, 80]]


def test_two_equal_leaves_on_a_plant_make_the_choice_doubtful():
    choice = choose(*scene(foliage(), (140, 170, 70, GREEN), (308, 170, 70, GREEN)))
    assert (len(choice.masks), choice.doubtful) == (1, True)


def test_every_leaf_on_a_mat_is_taken_largest_first():
    things = [(70, 50, 40, GREEN), (340, 260, 80, GREEN), (100, 270, 60, GREEN)]
    choice = choose(*scene(Image.new("RGB", SIZE, MAT), *things, (330, 70, 60, STONE)))
    assert centres(choice) == [[340, 260], [100, 270], [70, 50]]


@pytest.mark.parametrize("colour", [SKIN, STONE])
def test_a_face_or_a_stone_is_no_leaf_unless_it_is_tapped(colour):
    image, prompt = scene(Image.new("RGB", SIZE, (110, 80, 55)), (220, 170, 100, colour))
    assert choose(image, prompt).masks == []
    assert centres(choose_at(image, prompt, (0.5, 0.5))) == [[220, 170]]


@pytest.mark.parametrize("point", [(0, 0), (1, 1)])
def test_a_tap_on_nothing_gives_nothing(point):
    assert choose_at(*scene(foliage(), (220, 170, 70, GREEN)), point).masks == []
