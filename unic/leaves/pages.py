"""A scanner's TIFF or PDF, as a file for each page."""

import tempfile
import threading
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import Image, ImageSequence

from unic.errors import UnreadableImage
from unic.leaves.decoder import MAX_PIXELS, check_file

MAX_PAGES = 1000
_SUBFILE, _REDUCED = 254, 1  # TIFF's tag and bit for a thumbnail
_pdf_turn = threading.Lock()  # PDFium is not thread-safe.


def is_scan(pdf: Path) -> bool:
    import pypdfium2

    with suppress(pypdfium2.PdfiumError, OSError, UnreadableImage), _pdf_turn:
        check_file(pdf)
        with closing(pypdfium2.PdfDocument(pdf)) as document:
            return bool(len(document) and _resolution(document[0]))
    return False


def pages(path: Path, scratch: Path) -> list[Path]:
    """New files under `scratch`, or none for a single photo or what is no photo at all."""
    try:
        check_file(path)
        with path.open("rb") as file:
            start = file.read(4)
    except (OSError, UnreadableImage):
        return []
    if start != b"%PDF" and start[:2] not in (b"II", b"MM"):
        return []
    try:
        with _pdf_turn, closing(_pdf(path) if start == b"%PDF" else _tiff(path)) as images:
            return [_written(image, dpi, scratch) for image, dpi in images]
    except UnreadableImage:
        raise
    except Exception as error:  # Each decoder fails with exceptions of its own.
        raise UnreadableImage("the image is truncated or damaged") from error


def _tiff(path: Path) -> Any:
    with path.open("rb") as file:
        image: Any = Image.open(file, formats=["TIFF"])
        frames: Any = enumerate(islice(ImageSequence.Iterator(image), MAX_PAGES + 1))
        full = [place for place, one in frames if not one.tag_v2.get(_SUBFILE, 0) & _REDUCED]
        for place in full if len(full) > 1 else []:
            image.seek(place)
            _check(len(full), image.width * image.height)
            yield image.copy(), image.info.get("dpi", (72,))[0]


def _pdf(path: Path) -> Any:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(path)) as document:
        for page in document:
            scale = _resolution(page) or 1
            _check(len(document), page.get_width() * page.get_height() * scale**2)
            yield page.render(scale=scale).to_pil(), 72 * scale


def _resolution(page: Any) -> float | None:
    """Pixels a point of the picture that fills most of a page, if one does."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    for picture in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
        (left, bottom, right, top), (width, height) = picture.get_bounds(), picture.get_px_size()
        if (area := (right - left) * (top - bottom)) > 0.6 * page.get_width() * page.get_height():
            return (width * height / area) ** 0.5
    return None


def _check(count: int, pixels: float) -> None:
    if count > MAX_PAGES or pixels > MAX_PIXELS:
        limits = f"{MAX_PAGES:,} pages, or {MAX_PIXELS // 10**6} megapixels a page"
        raise UnreadableImage(f"past the limit of {limits}")


def _written(image: Image.Image, dpi: float, scratch: Path) -> Path:
    scratch.mkdir(parents=True, exist_ok=True)
    path = Path(tempfile.mkdtemp(dir=scratch), "page.tif")
    image.save(path, compression="tiff_adobe_deflate", dpi=(round(dpi),) * 2)
    return path
