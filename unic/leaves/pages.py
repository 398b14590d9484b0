"""A scanner's TIFF or PDF, as a file for each page."""

import io
import math
import struct
import tempfile
import threading
from collections.abc import Generator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import Image, ImageSequence

from unic.errors import UnicError, UnreadableImage
from unic.leaves.decoder import MAX_PIXELS, check_file
from unic.progress import Progress, Step, quiet

MAX_PAGES = 1000
NO_SCAN = "a PDF that is not read as a scan"
_READING = "Reading a scan's pages"
_SUBFILE, _REDUCED = 254, 1  # TIFF's tag and bit for a thumbnail
_pdf_turn = threading.Lock()  # PDFium is not thread-safe.


def is_scan(pdf: Path) -> bool:
    """Whether pictures, be they one or many strips, fill most of its first page."""
    import pypdfium2

    with suppress(pypdfium2.PdfiumError, OSError, UnreadableImage), _pdf_turn:
        check_file(pdf)
        with closing(pypdfium2.PdfDocument(pdf)) as document:
            return bool(len(document)) and _covers(_pictures(document[0]), document[0])
    return False


def pages(path: Path, scratch: Path, progress: Progress = quiet) -> list[Path | None]:
    """New files under `scratch`, and None for a page with no picture.

    A single photo has no pages, and nor has what is no photo at all.
    """
    try:
        check_file(path)
        with path.open("rb") as file:
            start = file.read(4)
    except (OSError, UnreadableImage):
        return []
    if start != b"%PDF" and start[:2] not in (b"II", b"MM"):
        return []
    read = _pdf if start == b"%PDF" else _tiff
    try:
        with _pdf_turn, closing(read(path, scratch, progress)) as found:
            return list(found)
    except UnicError:
        raise
    except Exception as error:  # Each decoder fails with exceptions of its own.
        raise UnreadableImage("the image is truncated or damaged") from error


def _tiff(path: Path, scratch: Path, progress: Progress) -> Generator[Path | None, None, None]:
    with path.open("rb") as file:
        image: Any = Image.open(file, formats=["TIFF"])
        frames: Any = enumerate(islice(ImageSequence.Iterator(image), MAX_PAGES + 1))
        full = [place for place, one in frames if not one.tag_v2.get(_SUBFILE, 0) & _REDUCED]
        for done, place in enumerate(full if len(full) > 1 else []):
            progress(Step(_READING, done, len(full)))
            image.seek(place)
            _check(len(full), image.width * image.height)
            yield _lossless(image.copy(), image.info.get("dpi", (72,))[0], scratch)


def _pdf(path: Path, scratch: Path, progress: Progress) -> Generator[Path | None, None, None]:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(path)) as document:
        _check(len(document), 0)
        if not _covers(_pictures(document[0]), document[0]):
            raise UnreadableImage(NO_SCAN)
        for done, page in enumerate(document):
            progress(Step(_READING, done, len(document)))
            yield _pdf_page(page, scratch)


def _pdf_page(page: Any, scratch: Path) -> Path | None:
    """At the resolution of its finest picture, and no less compressed than the PDF has it."""
    if not (pictures := _pictures(page)):
        return None
    largest = max(map(_area, pictures))
    scale = max(_resolution(one) for one in pictures if _area(one) > largest / 10)  # Not a logo's.
    dpi = 72 * scale
    _check(1, page.get_width() * page.get_height() * scale**2)
    if len(pictures) == 1 and (own := _own_jpeg(pictures[0], page, dpi)):
        path = _new_page(scratch, ".jpg")
        path.write_bytes(own)
        return path
    image = page.render(scale=scale).to_pil()
    if not any({"DCTDecode", "JPXDecode"} & {*one.get_filters()} for one in pictures):
        return _lossless(image, dpi, scratch)
    path = _new_page(scratch, ".jpg")
    image.convert("RGB").save(path, quality=90, dpi=(round(dpi),) * 2)
    return path


def _own_jpeg(picture: Any, page: Any, dpi: float) -> bytes | None:
    """The scanner's own file, stating the page's dpi, if the page shows it just as it is."""
    place, (width, height) = picture.get_matrix(), picture.get_px_size()
    upright = place.a > 0 and place.d > 0 and place.b == place.c == 0 and not page.get_rotation()
    unstretched = math.isclose(place.a * height, place.d * width, rel_tol=0.01)
    if not (upright and unstretched and picture.get_filters()[-1:] == ["DCTDecode"]):
        return None
    data = bytes(picture.get_data(decode_simple=True))
    if data[6:11] != b"JFIF\0" or Image.open(io.BytesIO(data)).mode not in ("L", "RGB"):
        return None
    density = struct.pack(">BHH", 1, round(dpi), round(dpi))  # The unit 1 is dots an inch.
    return data[:13] + density + data[18:]


def _pictures(page: Any) -> list[Any]:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    return [one for one in page.get_objects([FPDF_PAGEOBJ_IMAGE]) if _area(one) > 0]


def _covers(pictures: list[Any], page: Any) -> bool:
    return sum(map(_area, pictures)) > 0.6 * page.get_width() * page.get_height()


def _area(picture: Any) -> float:
    left, bottom, right, top = picture.get_bounds()
    return (right - left) * (top - bottom)


def _resolution(picture: Any) -> float:
    """In pixels a point."""
    return math.sqrt(math.prod(picture.get_px_size()) / _area(picture))


def _check(count: int, pixels: float) -> None:
    if count > MAX_PAGES or pixels > MAX_PIXELS:
        limits = f"{MAX_PAGES:,} pages, or {MAX_PIXELS // 10**6} megapixels a page"
        raise UnreadableImage(f"past the limit of {limits}")


def _lossless(image: Image.Image, dpi: float, scratch: Path) -> Path:
    path = _new_page(scratch, ".tif")
    image.save(path, compression="tiff_adobe_deflate", dpi=(round(dpi),) * 2)
    return path


def _new_page(scratch: Path, suffix: str) -> Path:
    scratch.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(dir=scratch), f"page{suffix}")
