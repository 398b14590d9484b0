import math

import cv2
import numpy as np
import pytest
from PIL import Image

from unic.errors import UnicError
from unic.leaves import printout
from unic.leaves.cutouts import cut_out
from unic.leaves.finder.search import anywhere
from unic.leaves.measures import measure
from unic.leaves.scales import Scale

GREEN = (50, 110, 40)


def measured(path):
    cutouts = cut_out(
        path, 224, lambda image: anywhere(image, lambda: None), by_midribs=True, flatten=True
    )
    return cutouts, measure(cutouts.pixels[0], cutouts.boxes[0])


@pytest.mark.parametrize("angle", [0, 35])
def test_an_ellipse_is_measured_in_the_photos_pixels(tmp_path, angle):
    pixels = np.full((1200, 1600, 3), 245, np.uint8)
    cv2.ellipse(pixels, (800, 600), (400, 200), angle, 0, 360, GREEN, -1)
    Image.fromarray(pixels).save(path := tmp_path / "leaf.png")
    _, leaf = measured(path)
    expected = 800, 400, math.pi * 400 * 200
    assert (leaf.length, leaf.width, leaf.area) == pytest.approx(expected, rel=0.02)


def test_our_sheet_gives_the_true_size_from_a_slant(tmp_path):
    pixels = np.array(printout.page(127).convert("RGB"))  # 50 pixels a centimetre
    cv2.ellipse(pixels, (525, 740), (150, 300), 0, 0, 360, GREEN, -1)
    height, width = pixels.shape[:2]
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    seen = np.float32([[190, 120], [930, 90], [1080, 1350], [40, 1400]])
    slant = cv2.getPerspectiveTransform(corners, seen)
    pixels = cv2.warpPerspective(pixels, slant, (1120, 1480), borderValue=(250, 250, 250))
    Image.fromarray((pixels * (0.95, 0.9, 0.8)).astype(np.uint8)).save(path := tmp_path / "a.png")
    cutouts, leaf = measured(path)
    assert (cutouts.on_marker_page, len(cutouts.pixels)) == (True, 1)
    assert (leaf.length, leaf.area) == pytest.approx((12, math.pi * 6 * 3), rel=0.02)
    ends = cv2.perspectiveTransform(np.float32([[[525, 440], [525, 1040]]]), slant)[0] / (
        1120,
        1480,
    )
    found = sorted([cutouts.ends[0].base, cutouts.ends[0].tip], key=lambda end: end[1])
    assert np.array(found) == pytest.approx(ends, abs=0.01)


@pytest.mark.parametrize("text", ["254dpi", " 254 DPI", "100 px/cm", "10,0 px/mm", 100])
def test_a_scale_is_read_as_people_write_it(text):
    assert Scale.parse(text).per_centimetre == pytest.approx(100)


@pytest.mark.parametrize("text", ["300", "1,200 dpi", "0 dpi", "large", math.nan])
def test_a_scale_that_could_mean_several_things_or_nothing_is_refused(text):
    with pytest.raises(UnicError, match="scale"):
        Scale.parse(text)


@pytest.mark.parametrize(("dpi", "scale"), [(254, 100), (72, None)])
def test_only_a_scanners_dpi_is_taken_from_a_file(tmp_path, dpi, scale):
    Image.new("RGB", (64, 64)).save(path := tmp_path / "scan.jpg", dpi=(dpi, dpi))
    assert (Scale.parse("file").of(path), Scale.parse(None).of(path)) == (scale, None)
