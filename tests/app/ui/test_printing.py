from contextlib import closing

import numpy as np
import pypdfium2
import pytest

from unic.leaves.markers import MarkerPage, mapped


def read_width(pdf):
    """The paper's width in millimetres, as its markers tell it."""
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        page = MarkerPage.find(document[0].render(scale=2).to_pil().convert("RGB"))
    return np.ptp(mapped(np.array([[0, 0], [1, 0]]), page.to_paper)[:, 0])


def test_the_marker_page_is_printed_and_its_line_confirmed(visitor, tmp_path):
    visitor.open("teach")
    visitor.unfold("Print the marker page")
    visitor.panel.get_by_label("Paper").first.select_option("Letter")
    first = visitor.download("Get the marker page to print", tmp_path)
    assert read_width(first) == pytest.approx(215.9, abs=0.5)

    visitor.fill("The printed line", "9.4")
    visitor.press("Confirm the length")
    visitor.is_told("should measure 85 to 110 mm")
    visitor.fill("The printed line", "100")
    visitor.press("Confirm the length")
    visitor.sees("Your printer is true")

    visitor.fill("The printed line", "94")
    second = visitor.download("Confirm the length", tmp_path)
    visitor.sees("Print it in just the same way")
    assert read_width(second) == pytest.approx(0.94 * 215.9, abs=0.5)
