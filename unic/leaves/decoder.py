"""The one image decoder: whatever a camera or scanner wrote, as upright 8-bit sRGB."""

import io
import threading
import warnings
from contextlib import nullcontext, suppress
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from unic.errors import UnreadableImage
from unic.files.photos import MAX_BYTES, TOO_MANY_BYTES

MAX_PIXELS = 200_000_000

_TOO_MANY_PIXELS = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "HEIF")  # JPEG's reader opens MPO too
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# A large scan takes hundreds of megabytes, so threads take turns with them.
_LARGE_PIXELS = 50_000_000
_large_turn = threading.Lock()

pillow_heif.register_heif_opener()
# Pillow's own limit would warn about an A4 scan at 1200 dpi. Its warnings about size and broken
# metadata are filtered once, here, because `catch_warnings` is not thread-safe.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")


def decode(path: Path, cover: int | None = None) -> Image.Image:
    """Read a photo by its content, as an upright sRGB image with any transparency laid on white.

    With `cover`, it is shrunk by a whole factor that leaves the shorter side at least that long.
    Raises `UnreadableImage` with the reason.
    """
    try:
        check_file(path)
        # Given a path, Pillow maps some formats into memory, which locks the file on Windows.
        with path.open("rb") as file:
            image = Image.open(file, formats=_FORMATS)
            pixels = image.width * image.height
            if pixels > MAX_PIXELS:
                raise UnreadableImage(_TOO_MANY_PIXELS)
            with _large_turn if pixels > _LARGE_PIXELS else nullcontext():
                return _develop(image, cover)
    except (UnreadableImage, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise UnreadableImage(_TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise UnreadableImage(
            "not a JPEG, PNG, TIFF, BMP, WebP, AVIF or HEIC image, or damaged"
        ) from error
    except PermissionError as error:
        raise UnreadableImage("no permission to read the file") from error
    except Exception as error:  # each format's decoder fails with exceptions of its own
        raise UnreadableImage("the image is truncated or damaged") from error


def longer_side(path: Path) -> int:
    """In the file's own pixels, of a photo that `decode` has read."""
    with path.open("rb") as file:
        return max(Image.open(file, formats=_FORMATS).size)


def stated_dpi(path: Path) -> float | None:
    """None also for a file that cannot be read, or that names the lens it was taken through."""
    with suppress(Exception):
        check_file(path)
        with path.open("rb") as file:
            image = Image.open(file, formats=_FORMATS)
            if ExifTags.Base.FocalLength not in image.getexif().get_ifd(ExifTags.IFD.Exif):
                return round(float(image.info["dpi"][0]), 1)
    return None


def check_file(path: Path) -> None:
    if not path.is_file():
        raise UnreadableImage("not a file" if path.exists() else "no such file")
    size = path.stat().st_size
    if size == 0:
        raise UnreadableImage("the file is empty")
    if size > MAX_BYTES:
        raise UnreadableImage(TOO_MANY_BYTES)


def _develop(source: Image.Image, cover: int | None) -> Image.Image:
    if cover and source.format in ("JPEG", "MPO"):
        source.draft(None, (cover, cover))
    source.load()
    # Read after loading, by which time the TIFF and HEIC readers have turned the pixels themselves.
    turn = _turn(source)
    image = _eight_bit(source)
    if cover and (factor := min(image.size) // cover) > 1:
        image = image.reduce(factor)

    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    if alpha is not None:
        image = image.convert(image.mode.removesuffix("A"))
    image = _srgb(image, source.info.get("icc_profile"))
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    image.info = {}  # or whoever saves the image would apply its rotation and profile again
    return image if turn is None else image.transpose(turn)


def _turn(image: Image.Image) -> Image.Transpose | None:
    """What sets the image upright. `exif_transpose` rewrites the EXIF, and fails on broken tags."""
    with suppress(Exception):
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def _eight_bit(image: Image.Image) -> Image.Image:
    """The image in mode L, LA, RGB, RGBA or CMYK, still in its own colour space."""
    if image.mode.startswith(("I", "F")):
        levels = np.asarray(image)
        grey = levels * 255 if image.mode == "F" else levels >> 8
        if "transparency" in image.info:
            grey[levels == image.info["transparency"]] = 255
        return Image.fromarray(grey.clip(0, 255).astype(np.uint8))
    if image.mode == "CMYK":
        return image
    colour = "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode = f"{colour}A" if image.has_transparency_data else colour
    return image if image.mode == mode else image.convert(mode)


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        # A broken profile, or one for another mode, is no reason to lose the photo.
        with suppress(ImageCms.PyCMSError):
            target = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), target, outputMode="RGB"
            )
            image = converted or image
    return image.convert("RGB")


def jpeg(image: Image.Image) -> bytes:
    """For showing."""
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=82)
    return stream.getvalue()
