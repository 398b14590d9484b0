import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from unic.benchmark.field.alterations import ALTERATIONS
from unic.leaves.cutouts import cut_out
from unic.leaves.finder.search import on_a_surface
from unic.samples import draw_leaf

SIZE = 64


@pytest.fixture
def cut(tmp_path):
    def cut(image, find=True):
        image.save(tmp_path / "photo.png", compress_level=1)
        return cut_out(tmp_path / "photo.png", SIZE, on_a_surface if find else None)

    return cut


def egg(breadth=0.3):
    """A green leaf on white that tapers to the right, with a stalk on the left."""
    along = np.linspace(0, 1, 100)
    side = 100 + 300 * along + 150j * breadth * np.sin(np.pi * along**0.6)
    image = Image.new("RGB", (480, 360), "white")
    pen = ImageDraw.Draw(image)
    pen.polygon((np.r_[side, side[::-1].conj()] + 180j).view(float).tolist(), (70, 110, 45))
    pen.line((20, 180, 110, 180), (70, 110, 45), 3)
    return image


def on_white(pixels):
    alpha = pixels[..., 3:] / 255
    return alpha * pixels[..., :3] + (1 - alpha) * 255


def test_without_the_finder_the_whole_photo_is_stretched(cut):
    image = draw_leaf(0).resize((120, 90))
    cutouts = cut(image, find=False)
    assert cutouts.outlines.polygons == []
    assert cutouts.pixels.dtype == np.uint8
    expected = image.resize((SIZE, SIZE), Image.Resampling.BICUBIC).convert("RGBA")
    np.testing.assert_array_equal(cutouts.pixels, [np.asarray(expected)])


def test_a_close_up_is_used_whole(cut):
    close_up = draw_leaf(5, size=640).crop((280, 240, 360, 320))
    cutouts = cut(close_up)
    assert cutouts.outlines.polygons == []
    np.testing.assert_array_equal(cutouts.pixels, cut(close_up, find=False).pixels)


@pytest.mark.parametrize("angle", [0, 40, 90, 205])
def test_a_narrow_blade_stands_tip_up_and_fills_the_square(cut, angle):
    (pixels,) = cut(egg().rotate(angle, expand=True, fillcolor="white")).pixels
    widths = (pixels[..., 3] > 127).sum(axis=1)
    assert widths.max() > 0.9 * SIZE
    assert (widths > 4).sum() > 0.85 * SIZE
    assert widths.argmax() > 0.55 * SIZE


@pytest.mark.parametrize("row", [row for row in ALTERATIONS if "cast" not in row])
def test_the_cut_out_is_the_same_however_the_leaf_was_photographed(cut, row):
    altered = ALTERATIONS[row](egg(0.7), np.random.default_rng(0))
    difference = on_white(cut(altered).pixels) - on_white(cut(egg(0.7)).pixels)
    assert np.abs(difference).mean() < 4


def test_each_leaf_keeps_its_hue_and_leaves_its_neighbour_out(cut):
    image = Image.new("RGB", (480, 360), "white")
    ImageDraw.Draw(image).ellipse((40, 40, 320, 320), (130, 35, 40))
    ImageDraw.Draw(image).ellipse((285, 265, 385, 350), (70, 110, 45))
    cutouts = cut(image)
    assert len(cutouts.outlines.polygons) == 2
    for pixels, strongest in zip(cutouts.pixels, (0, 1), strict=True):
        assert (pixels[pixels[..., 3] > 127, :3].argmax(axis=1) == strongest).all()


def test_a_smooth_margin_gets_no_teeth_from_the_coarse_search(tmp_path):
    image = Image.new("RGB", (4000, 1200), "white")
    ImageDraw.Draw(image).ellipse((300, 300, 3700, 900), (25, 40, 15))
    image.reduce(4).save(tmp_path / "photo.png")
    (pixels,) = cut_out(tmp_path / "photo.png", 448, on_a_surface).pixels
    widths, rows = pixels[60:-60, :, 3].sum(axis=1) / 255, np.linspace(-1, 1, 328)
    smooth = np.sqrt(np.polyval(np.polyfit(rows, widths**2, 2), rows))
    assert (widths - smooth).std() < 1


def test_the_surface_does_not_tint_the_margin(tmp_path):
    ALTERATIONS["On a blue background with a shadow"](egg(0.7), np.random.default_rng(0)).save(
        tmp_path / "photo.jpg"
    )
    (pixels,) = cut_out(tmp_path / "photo.jpg", 224, on_a_surface).pixels
    blueness, alpha = pixels[..., 2] / pixels[..., 1].clip(1), pixels[..., 3]
    margin = (alpha > 64) & (alpha < 255)
    assert blueness[margin].mean() - np.median(blueness[alpha == 255]) < 0.03


def test_a_silhouette_stays_black(cut):
    (pixels,) = cut(egg().convert("L").point(lambda level: 255 * (level > 200))).pixels
    assert pixels[SIZE // 2, SIZE // 2].tolist() == [0, 0, 0, 255]


def test_a_small_leaf_in_a_large_photo_keeps_its_detail(cut):
    image = Image.new("RGB", (2400, 1800), "white")
    ImageDraw.Draw(image).ellipse((300, 300, 460, 420), (70, 110, 45))
    for x in range(350, 410, 8):
        ImageDraw.Draw(image).rectangle((x, 340, x + 3, 380), (110, 160, 70))
    (pixels,) = cut(image).pixels
    assert pixels[24:40, SIZE // 2, 1].std() > 12


def test_outlines_are_fractions_of_the_upright_photo(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be shown turned a quarter clockwise
    ImageOps.expand(egg(), (0, 0, 0, 360), "white").save(tmp_path / "photo.jpg", exif=exif)
    (outline,) = np.array(cut_out(tmp_path / "photo.jpg", SIZE, on_a_surface).outlines.polygons)
    assert (outline[:, 0].min() + outline[:, 0].max()) / 2 == pytest.approx(0.75, abs=0.01)
    assert outline[:, 1].max() == pytest.approx(400 / 480, abs=0.02)
