import csv

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unic.leaves.axis.midribs import midrib_of
from unic.leaves.cutouts import searched
from unic.leaves.finder.plain import plain_leaves

SIDE = 320
ALONG = np.linspace(0, 1, 120)  # from the base to the tip
OVAL = np.sin(np.pi * ALONG).clip(0) ** 0.6
OVATE = np.sin(np.pi * ALONG**0.65).clip(0)


def blade(half_widths, length=200, bow=0):
    """With the base at the origin and the tip to the right."""
    x, y = length * ALONG, bow * np.sin(np.pi * ALONG)
    return np.vstack([np.c_[x, y - half_widths], np.c_[x, y + half_widths][::-1]])


def found(outline, degrees, stalk=None, veins=(), colour=(50, 110, 40)):
    """The midrib of a drawing that is turned, and its base and tip as they were drawn."""
    turn = cv2.getRotationMatrix2D((0, 0), -degrees, 1)[:, :2]
    centre = (outline.min(axis=0) + outline.max(axis=0)) / 2

    def placed(points):
        return [((np.array(points) - centre) @ turn.T + SIDE / 2).round().astype(np.int32)]

    mask = cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), placed(outline), 1)
    if stalk:
        cv2.polylines(mask, placed(stalk), False, 1, 3)
    photo = np.where(mask[..., None], colour, 245).astype(np.uint8)
    for vein in veins:
        cv2.polylines(photo, placed(vein), False, (90, 150, 70), 1, cv2.LINE_AA)
    midrib = midrib_of(photo, mask)
    return midrib, (midrib.ends - SIDE / 2) @ turn + centre


@pytest.mark.parametrize("degrees", [0, 70, 200])
@pytest.mark.parametrize("half_width", [30, 70])
def test_the_end_that_tapers_is_the_tip(degrees, half_width):
    _, ends = found(blade(half_width * OVATE), degrees)
    assert ends == pytest.approx(np.array([[0, 0], [200, 0]]), abs=7)


@pytest.mark.parametrize("degrees", [10, 250])
@pytest.mark.parametrize("half_width", [40, 70])
def test_a_blade_that_tapers_to_its_stalk_has_its_base_there(degrees, half_width):
    _, ends = found(blade(half_width * OVATE[::-1]), degrees, stalk=[(5, 0), (-35, 3)])
    assert ends == pytest.approx(np.array([[0, 0], [200, 0]]), abs=12)


@pytest.mark.parametrize("degrees", [30, 210])
def test_only_the_veins_tell_an_ovals_ends_apart(degrees):
    veins = [[(0, 0), (200, 0)]]
    veins += [[(x, 0), (x + 35, side)] for x in range(20, 150, 25) for side in (-35, 35)]
    _, ends = found(blade(60 * OVAL), degrees, veins=veins)
    assert ends == pytest.approx(np.array([[0, 0], [200, 0]]), abs=7)


@pytest.mark.parametrize("degrees", [0, 130])
def test_a_round_leafs_base_is_the_floor_of_its_sinus(degrees):
    angles = np.linspace(-2.9, 2.9, 200)
    radii = 95 + 30 * np.cos(angles)
    outline = np.vstack([np.c_[radii * np.cos(angles), radii * np.sin(angles)], [(-20, 0)]])
    _, ends = found(outline, degrees)
    assert ends == pytest.approx(np.array([[-20, 0], [125, 0]]), abs=12)


FAN = [[(100, 62), (x, 0)] for x in range(20, 200, 20)]


@pytest.mark.parametrize(
    ("drawn", "length"), [({"veins": FAN}, 80), ({"colour": (0, 0, 0)}, 80), ({}, 208)]
)
def test_a_half_moon_is_broad_if_its_veins_say_so_or_cannot_be_seen(drawn, length):
    midrib, _ = found(blade(40 * OVAL, bow=25), 20, **drawn)
    assert np.ptp(midrib.along) == pytest.approx(length, abs=8)


def test_a_grass_is_followed_round_a_third_of_a_circle():
    angles, half_widths = 2.1 * ALONG, 5 * OVAL
    rays = np.c_[np.cos(angles), np.sin(angles)]
    outer, inner = (rays * (130 + side * half_widths)[:, None] for side in (1, -1))
    midrib, _ = found(np.vstack([outer, inner[::-1]]), 40)
    assert midrib.tip - midrib.base == pytest.approx(130 * 2.1, rel=0.02)
    assert np.ptp(midrib.across) < 14


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 29)), min_size=3, max_size=7))
def test_any_outline_that_a_user_can_give_has_a_midrib(corners):
    mask = cv2.fillPoly(np.zeros((30, 40), np.uint8), [np.array(corners, np.int32)], 1)
    midrib = midrib_of(np.zeros((60, 80, 3), np.uint8), mask)
    assert np.isfinite(midrib.ends).all()
    assert min(np.ptp(midrib.along), np.ptp(midrib.across), midrib.tip - midrib.base) > 0


def test_real_leaves_are_laid_along_the_midribs_that_their_authors_traced(real_leaves):
    folder = real_leaves / "winegrapes"
    errors = []
    for row in list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))[::3]:
        photo = searched(folder / row["file"])
        angle = midrib_of(np.asarray(photo), plain_leaves(photo)[0].mask).curve.angle
        errors.append((np.degrees(angle) - float(row["midrib"]) + 180) % 360 - 180)
    assert np.mean(np.abs(errors) < 20) >= 0.92
