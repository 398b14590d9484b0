"""The marker page as it is printed, and the line by which people check their printer."""

import re
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from unic.errors import UnicError
from unic.files.staging import staged
from unic.leaves.markers import CORNERS, LINE, MARKER, MARKER_IDS, dictionary

PAPERS = {"A4": (210, 297), "Letter": (215.9, 279.4)}  # in millimetres
_MILLIMETRES = {"": 1, "mm": 1, "cm": 10, "in": 25.4}
_LINE_START = 55, 272


def paper_named(name: str) -> str:
    for paper in PAPERS:
        if paper.casefold() == name.strip().casefold():
            return paper
    raise UnicError(f"There is no marker page for “{name}” paper. Choose {' or '.join(PAPERS)}.")


def measured_line(text: str) -> float:
    """The printed line's length as someone wrote it, to the nearest half millimetre."""
    found = re.fullmatch(r"(\d{1,6}(?:[.,]\d+)?)(mm|cm|in|)", "".join(text.lower().split()))
    if not found:
        raise UnicError(f"“{text}” is no length. Write it as 94 mm, 9.4 cm or 3.7 in.")
    millimetres = float(found[1].replace(",", ".")) * _MILLIMETRES[found[2]]
    if (line := round(2 * millimetres) / 2) not in MARKER_IDS:
        raise UnicError(
            f"The line should measure {min(MARKER_IDS):g} to {max(MARKER_IDS):g} mm, not "
            f"{millimetres:g} mm. Measure it again from mark to mark, or print the page at its "
            "actual size, one page to a sheet."
        )
    return line


def page(dpi: int = 300, paper: str = "A4", line: float = LINE) -> Image.Image:
    """For a printer that makes the line this long. Only the markers' patterns and words differ."""
    width, height = PAPERS[paper]
    left, top = np.subtract(PAPERS[paper], PAPERS["A4"]) / 2

    def dots(millimetres: float) -> int:
        return round(millimetres * dpi / 25.4)

    def at(x: float, y: float) -> tuple[int, int]:
        return dots(left + x), dots(top + y)

    image = Image.new("L", (dots(width), dots(height)), "white")
    for id, corner in zip(MARKER_IDS[line], CORNERS, strict=True):
        marker = cv2.aruco.generateImageMarker(dictionary(), id, dots(MARKER))
        image.paste(Image.fromarray(marker), at(*corner))

    pen, (x, y) = ImageDraw.Draw(image), _LINE_START
    pen.line([at(x, y), at(x + LINE, y)], "grey", dots(0.3))
    for end in (x, x + LINE):
        pen.line([at(end, y - 1.5), at(end, y + 1.5)], "grey", dots(0.3))
    words = [
        f"Unic, {paper}. Before you use this page, check that the line below measures {line:g} mm.",
        "If it does not, give its length in Teach, or to unic sheet --line, for a true page.",
    ]
    for above, text in zip((8, 4), words, strict=True):
        pen.text(at(x + LINE / 2, y - above), text, "grey", anchor="ms", font_size=dots(2.8))
    return image


def write_page(file: Path, paper: str = "A4", line: float = LINE, dpi: int = 300) -> None:
    with staged(file) as draft:
        page(dpi, paper, line).save(draft, "PDF", resolution=dpi, quality=95)
