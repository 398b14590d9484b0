import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from unic.errors import UnicError
from unic.leaves import printout
from unic.leaves.markers import MARKER_IDS, MarkerPage, mapped


def millimetres_across(image):
    """What the page makes of the image's whole width."""
    left, right = mapped(np.array([[0, 0.5], [1, 0.5]]), MarkerPage.find(image).to_paper)
    return np.linalg.norm(right - left)


def test_every_length_of_the_line_is_read_back_from_three_markers():
    for line in MARKER_IDS:
        image = printout.page(72, "Letter", line).convert("RGB")
        image.paste("green", (0, 0, 200, 200))
        assert millimetres_across(image) == pytest.approx(215.9 * line / 100, rel=0.002), line


@pytest.mark.parametrize(
    ("line", "ids"),
    [(100, [40, 41, 42, 43]), (85, [50, 51, 52, 53]), (110, [246, 247, 248, 249])],
)
def test_a_page_that_is_in_use_is_still_read(line, ids):
    """The first is the released page, whose markers came from the smaller dictionary."""
    family = cv2.aruco.DICT_4X4_50 if line == 100 else cv2.aruco.DICT_4X4_250
    pixels = np.full((297 * 4, 210 * 4), 255, np.uint8)
    for id, (x, y) in zip(ids, [(12, 21), (174, 21), (174, 252), (12, 252)], strict=True):
        marker = cv2.aruco.generateImageMarker(cv2.aruco.getPredefinedDictionary(family), id, 96)
        pixels[4 * y : 4 * y + 96, 4 * x : 4 * x + 96] = marker
    image = Image.fromarray(pixels).convert("RGB")
    assert millimetres_across(image) == pytest.approx(2.1 * line, rel=0.002)


@pytest.mark.parametrize("paper", printout.PAPERS)
def test_all_ink_is_clear_of_a_printers_margins(paper):
    image = printout.page(127, paper)  # 5 dots a millimetre
    left, top, right, bottom = ImageOps.invert(image).getbbox()
    assert min(left, top, image.width - right, image.height - bottom) >= 5 * 11


@pytest.mark.parametrize("text", ["94", " 94 MM", "9,4 cm", "3.7in", "94.1"])
def test_a_length_is_read_as_people_write_it(text):
    assert printout.measured_line(text) == 94


@pytest.mark.parametrize("text", ["9.4", "71", "141 mm", "0", "-94", "nan", "", "9" * 400])
def test_an_absurd_length_is_refused(text):
    with pytest.raises(UnicError, match=r"no length|should measure 85 to 110 mm"):
        printout.measured_line(text)
