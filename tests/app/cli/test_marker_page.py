import math
from contextlib import closing

import cv2
import numpy as np
import pypdfium2
import pytest
from PIL import Image

PER_MM = 5


def photographed(pdf, shrunk_to):
    """A leaf of 120 by 60 mm on the page, as a printer that shrinks it gives it."""
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        printed = document[0].render(scale=PER_MM * shrunk_to * 25.4 / 72).to_pil()
    pixels = np.array(printed.convert("RGB"))
    middle = printed.width // 2, printed.height // 2
    cv2.ellipse(pixels, middle, (30 * PER_MM, 60 * PER_MM), 0, 0, 360, (50, 110, 40), -1)
    Image.fromarray(pixels).save(photo := pdf.with_suffix(".png"))
    return photo


@pytest.mark.parametrize(
    ("flags", "size"), [([], (210, 297)), (["--paper", "letter"], (215.9, 279.4))]
)
def test_the_page_has_its_papers_size(unic, tmp_path, flags, size):
    assert "--line" in unic("sheet", tmp_path / "page.pdf", *flags).out
    with closing(pypdfium2.PdfDocument(tmp_path / "page.pdf")) as document:
        assert np.array(document[0].get_size()) * 25.4 / 72 == pytest.approx(size, abs=0.1)


@pytest.mark.parametrize(
    ("flags", "shrunk_to", "too_large"),
    [
        ([], 0.94, 1.13),  # A4 fitted to Letter, and not confirmed.
        (["--line", "94mm"], 0.94, 1),
        (["--paper", "Letter"], 1, 1),
    ],
)
def test_the_measured_line_corrects_a_leafs_area(unic, tmp_path, flags, shrunk_to, too_large):
    unic("sheet", pdf := tmp_path / "page.pdf", *flags)
    [leaf] = unic("measure", photographed(pdf, shrunk_to), "--json")["leaves"]
    assert leaf["area"] == pytest.approx(too_large * math.pi * 30 * 60, rel=0.02)


@pytest.mark.parametrize("flags", [["--line", "10"], ["--paper", "A5"]])
def test_no_page_is_written_for_an_absurd_request(unic, tmp_path, flags):
    assert flags[1] in unic("sheet", tmp_path / "page.pdf", *flags, fails=True).error
    assert not (tmp_path / "page.pdf").exists()
