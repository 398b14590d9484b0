import hashlib
import subprocess
import sys
from pathlib import PurePath

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from tests.awkward import FORMS, png
from unic.errors import UnreadableImage
from unic.files.photos import checksum, find_photos, is_clutter
from unic.leaves import decoder
from unic.leaves.decoder import decode

pytestmark = pytest.mark.filterwarnings("ignore:Corrupt EXIF")
GREEN = (30, 170, 40)


@pytest.fixture
def picture():
    """No turn or mirror image of it looks the same."""
    image = Image.new("RGB", (96, 64), "white")
    image.paste(GREEN, (0, 0, 48, 32))
    image.paste((200, 40, 40), (48, 32, 80, 64))
    return image


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_picture(form, picture, tmp_path):
    FORMS[form](picture, tmp_path / form)
    image = decode(tmp_path / form)
    assert (image.mode, image.size, image.info) == ("RGB", picture.size, {})
    for point in [(24, 16), (64, 48), (72, 16), (24, 48)]:
        assert image.getpixel(point) == pytest.approx(picture.getpixel(point), abs=10)


def test_the_p3_sample_needs_its_profile(picture, tmp_path):
    FORMS["display-p3.jpg"](picture, tmp_path / "p3.jpg")
    with Image.open(tmp_path / "p3.jpg") as raw:
        assert raw.getpixel((24, 16)) != pytest.approx(GREEN, abs=30)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation(orientation, picture, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    picture.save(tmp_path / "a.png", exif=exif)
    with Image.open(tmp_path / "a.png") as raw:
        assert np.array_equal(decode(tmp_path / "a.png"), ImageOps.exif_transpose(raw))


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_16_bit_grey_keeps_its_tones(name, tmp_path):
    tones = np.arange(256, dtype=np.uint16).reshape(16, 16)
    Image.fromarray(tones * 257).save(tmp_path / name)
    assert np.array_equal(np.asarray(decode(tmp_path / name))[..., 1], tones)


@pytest.mark.parametrize(
    ("mode", "options"),
    [("RGBA", {}), ("LA", {})]
    + [(mode, {"transparency": 0}) for mode in ("P", "L", "1", "I;16")]
    + [("RGB", {"transparency": (0, 0, 0)})],
)
def test_transparency_is_laid_on_white(mode, options, tmp_path):
    Image.new(mode, (8, 8)).save(tmp_path / "a.png", **options)
    assert decode(tmp_path / "a.png", cover=4).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("form", ["upper.JPG", "palette.png", "16-bit.png", "sideways.jpg"])
@pytest.mark.parametrize(("cover", "size"), [(16, (24, 16)), (30, (48, 32)), (500, (96, 64))])
def test_cover_shrinks_no_further_than_asked(form, cover, size, picture, tmp_path):
    FORMS[form](picture, tmp_path / form)
    assert decode(tmp_path / form, cover).size == size


def test_an_a4_scan_at_1200_dpi_is_read_without_a_warning_or_torch(tmp_path):
    Image.new("L", (9921, 14031), 200).save(tmp_path / "scan.jpg")
    script = (
        "import pathlib, sys; from unic.leaves.decoder import decode; "
        "print(decode(pathlib.Path(sys.argv[1]), 224).size, 'torch' in sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "scan.jpg"], capture_output=True, text=True
    )
    assert (run.stdout.strip(), run.stderr) == ("(249, 351) False", "")


@pytest.mark.parametrize("side", [14_200, 100_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_too_many_pixels_are_refused_from_the_header(side, tmp_path):
    png(tmp_path / "a.png", (side, side), 8, 2, b"")
    with pytest.raises(UnreadableImage, match="200 megapixels"):
        decode(tmp_path / "a.png")


def test_too_many_bytes_are_refused(picture, tmp_path, monkeypatch):
    monkeypatch.setattr(decoder, "MAX_BYTES", 100)
    picture.save(tmp_path / "a.bmp")
    with pytest.raises(UnreadableImage, match="500 MB"):
        decode(tmp_path / "a.bmp")


@pytest.mark.parametrize("form", [form for form in FORMS if form.startswith(("plain", "upper"))])
def test_a_truncated_file_is_refused_at_any_scale(form, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    FORMS[form](Image.fromarray(noise), path := tmp_path / form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UnreadableImage, match="damaged"):
        decode(path, cover=8)


def test_each_unusable_file_has_its_reason(picture, tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("hello")
    (tmp_path / "folder.jpg").mkdir()
    picture.save(tmp_path / "gif.jpg", "GIF")
    reasons = {"empty": "empty", "text": "not a JPEG", "gif": "not a JPEG"}
    for name, reason in {**reasons, "folder": "not a file", "gone": "no such file"}.items():
        with pytest.raises(UnreadableImage, match=reason):
            decode(tmp_path / f"{name}.jpg")


def test_photos_are_found_among_clutter(tmp_path):
    photos = ["a/1.JPG", "a/scan", "b/c/2.heic"]
    clutter = [".DS_Store", "a/Thumbs.db", "Desktop.ini", "__MACOSX/a/1.jpg", "a/._1.JPG"]
    clutter += [".cache/1.jpg", "~$labels.xlsx"]
    root = tmp_path / ".hidden parent"
    for name in [*photos, *clutter, "notes.txt"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    assert find_photos(root) == [root / name for name in photos]
    assert all(is_clutter(PurePath(name)) for name in clutter)


def test_checksum_is_sha256(tmp_path):
    (tmp_path / "a").write_bytes(b"leaf")
    assert checksum(tmp_path / "a") == hashlib.sha256(b"leaf").hexdigest()
