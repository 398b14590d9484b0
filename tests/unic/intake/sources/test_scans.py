import io

import numpy as np
import pypdfium2
from PIL import Image

from unic.intake import read
from unic.leaves.decoder import decode, stated_dpi


def grainy(width, height):
    pixels = np.random.default_rng(height).normal(150, 12, (height, width, 3))
    data = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(data, "JPEG", quality=60)
    return data


def scan(path, strips, blank_page=False):
    """A page of two inches by three at 300 dpi."""
    document = pypdfium2.PdfDocument.new()
    page = document.new_page(144, 216)
    for strip in range(strips):
        picture = pypdfium2.PdfImage.new(document)
        picture.load_jpeg(grainy(600, 900 // strips), inline=True)
        place = pypdfium2.PdfMatrix().scale(144, 216 / strips).translate(0, strip * 216 / strips)
        picture.set_matrix(place)
        page.insert_obj(picture)
    page.gen_content()
    if blank_page:
        document.new_page(144, 216)
    path.parent.mkdir()
    document.save(path)
    return path


def test_a_page_is_the_scanners_own_jpeg_and_one_with_no_picture_is_told(tmp_path):
    pdf, steps = scan(tmp_path / "Ak" / "scan.pdf", strips=1, blank_page=True), []
    intake = read(pdf.parent, tmp_path, progress=steps.append)
    [entry] = intake.entries
    assert entry.size < pdf.stat().st_size and stated_dpi(entry.path) == 300
    assert decode(entry.path).tobytes() == Image.open(grainy(600, 900)).tobytes()
    assert [one.name for one in intake.left_out] == ["scan.pdf, page 2"]
    assert [(step.done, step.total) for step in steps[:2]] == [(0, 2), (1, 2)]


def test_a_page_in_strips_keeps_its_resolution(tmp_path):
    [entry] = read(scan(tmp_path / "Ak" / "scan.pdf", strips=6).parent, tmp_path).entries
    assert stated_dpi(entry.path) == 300
    assert np.allclose(decode(entry.path).size, (600, 900), atol=1)
