"""Photos and folders as people really have them, made from clean ones."""

import shutil
import struct
import zlib
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from unic.files.photos import find_photos
from unic.leaves.decoder import decode

# Linear sRGB to linear Display P3, and P3's primaries under the D50 of ICC profiles.
_SRGB_TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
_P3_PRIMARIES = {
    b"rXYZ": (0.5151, 0.2412, -0.0011),
    b"gXYZ": (0.2920, 0.6922, 0.0419),
    b"bXYZ": (0.1571, 0.0666, 0.7841),
    b"wtpt": (0.9642, 1.0, 0.8249),
}


def png(path: Path, size: tuple[int, int], depth: int, colour_type: int, rows: bytes) -> None:
    """Write a PNG that Pillow cannot: 16-bit colour, or a size that its data does not have."""
    header = struct.pack(">IIBBBBB", *size, depth, colour_type, 0, 0, 0)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + b"".join(
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
            for kind, data in ((b"IHDR", header), (b"IDAT", zlib.compress(rows, 1)), (b"IEND", b""))
        )
    )


def _p3_profile() -> bytes:
    tags = {
        name: b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(value * 65536) for value in xyz))
        for name, xyz in _P3_PRIMARIES.items()
    }
    gamma = b"curv" + struct.pack(">IIHH", 0, 1, round(2.2 * 256), 0)
    tags |= dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), gamma)
    offset, table = 132 + 12 * len(tags), b""
    for name, data in tags.items():
        table += name + struct.pack(">II", offset, len(data))
        offset += len(data)
    header = struct.pack(">III", offset, 0, 0x02100000) + b"mntrRGB XYZ " + bytes(12) + b"acsp"
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + b"".join(tags.values())


def _display_p3(image: Image.Image, path: Path) -> None:
    linear = (np.asarray(image) / 255) ** 2.2 @ _SRGB_TO_P3.T
    pixels = (linear ** (1 / 2.2) * 255).round().astype(np.uint8)
    Image.fromarray(pixels).save(path, "JPEG", quality=95, icc_profile=_p3_profile())


def _rgb_16_bit(image: Image.Image, path: Path) -> None:
    pixels = (np.asarray(image, np.uint16) * 257).astype(">u2")
    png(path, image.size, 16, 2, b"".join(b"\0" + row.tobytes() for row in pixels))


def _cut_out(image: Image.Image, path: Path) -> None:
    """The white background made transparent, with black hidden under it."""
    pixels = np.array(image.convert("RGBA"))
    pixels[pixels.min(axis=2) > 250] = 0
    Image.fromarray(pixels).save(path, "PNG")


def _sideways(image: Image.Image, path: Path) -> None:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif.tobytes())


def _saved(format: str, mode: str = "RGB", **options: object) -> Callable[..., None]:
    return lambda image, path: image.convert(mode).save(path, format, **options)


FORMS: dict[str, Callable[[Image.Image, Path], None]] = {
    "upper.JPG": _saved("JPEG"),
    "plain.png": _saved("PNG"),
    "plain.tif": _saved("TIFF", compression="tiff_lzw"),
    "plain.bmp": _saved("BMP"),
    "plain.webp": _saved("WEBP"),
    "plain.avif": _saved("AVIF", speed=10),
    "plain.HEIC": _saved("HEIF", enc_params={"preset": "ultrafast"}),
    "heic.jpg": _saved("HEIF", enc_params={"preset": "ultrafast"}),
    "mpo.jpg": _saved("MPO", save_all=True, append_images=[Image.new("RGB", (16, 16))]),
    "no-suffix": _saved("JPEG"),
    "cmyk.jpg": _saved("JPEG", "CMYK"),
    "palette.png": lambda image, path: image.quantize().save(path),
    "broken-exif.jpg": _saved("JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xff broken"),
    "broken-profile.jpg": _saved("JPEG", icc_profile=b"not a profile"),
    "display-p3.jpg": _display_p3,
    "16-bit.png": _rgb_16_bit,
    "cut-out.png": _cut_out,
    **{f"sideways.{suffix}": _sideways for suffix in ("jpg", "png", "tif", "webp", "avif", "heic")},
}
"""Ways to save a picture, by an example file name. Each decodes to the same picture."""


def disguise(clean: Path, out: Path) -> Path:
    """Rewrite a `<cultivar>/<photo>` folder into `out` with all the awkward forms at once.

    Importing the returned folder must give the cultivars and counts of the clean one.
    """
    forms = cycle(FORMS)
    top = out / "Leaves 2025 (final)"
    for source in sorted({photo.parent for photo in find_photos(clean)}):
        folder = top / "train" / source.name
        folder.mkdir(parents=True)
        for number, photo in enumerate(find_photos(source), 1):
            form = next(forms)
            FORMS[form](decode(photo), folder / f"IMG_{number:04}{Path(form).suffix}")

        first = min(folder.iterdir())
        shutil.copy(first, folder / f"IMG_0001 - Copy{first.suffix}")
        (folder / "truncated.jpg").write_bytes(first.read_bytes()[: first.stat().st_size // 2])
        (folder / "empty.jpg").touch()
        (folder / "error page.jpg").write_text("<html>Not found</html>")
        for clutter in (".DS_Store", "Thumbs.db", "desktop.ini", f"._{first.name}"):
            (folder / clutter).write_bytes(b"\0\5\26\7")
        (out / "__MACOSX" / source.name).mkdir(parents=True)
        (out / "__MACOSX" / source.name / f"._{first.name}").write_bytes(b"\0\5\26\7")
    (top / "notes.txt").write_text("Photographed in the barn.")
    (top / "yields.csv").write_text("Variety;Plot;Yield\nAk;1;3,5\n")
    return out
