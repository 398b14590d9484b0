import numpy as np
import pytest
from PIL import Image, ImageDraw

from unic import Photo
from unic.benchmark.field.questions import size_errors
from unic.measurements import measure, ranges
from unic.samples import write_leaves


def test_generated_leaves_of_known_size_are_measured_within_2_per_cent(tmp_path):
    assert max(size_errors(tmp_path, leaves=6)) < 0.02


def test_sizes_in_pixels_never_mix_with_millimetres(tmp_path):
    [path] = write_leaves(tmp_path, [1], [0])
    [scaled], [plain] = measure([Photo(path, scale=40), Photo(path)])
    assert (scaled.unit, plain.unit) == ("mm", "px")
    assert scaled.traits["area"] == pytest.approx(plain.traits["area"] / 16, rel=1e-4)
    both = ranges([scaled, plain])
    assert (both["length"].most, both["tip_angle"].leaves) == (scaled.traits["length"], 2)


def test_a_photo_without_a_leaf_gives_none(tmp_path):
    Image.new("RGB", (200, 200), "white").save(tmp_path / "blank.png")
    (tmp_path / "broken.jpg").write_text("no photo")
    assert list(measure([Photo(path) for path in tmp_path.iterdir()])) == [[], []]


def scan(path, outlines, dpi=100):
    """An A4 page of leaves, whose outlines are in millimetres."""
    fine = 2 * dpi / 25.4
    image = Image.new("RGB", (round(210 * fine), round(297 * fine)), (240, 238, 234))
    for outline in outlines:
        ImageDraw.Draw(image).polygon((outline * fine).ravel().tolist(), (52, 96, 44))
    image.reduce(2).save(path, quality=90)
    return Photo(path, scale=dpi / 2.54)


def drawn(x, y, length, width, bow=0):
    """An outline that runs down from its tip, and its length along the curve."""
    along = np.linspace(0, 1, 300)
    middle = np.c_[x + bow * np.sin(np.pi * along), y + length * along]
    half = np.c_[width / 2 * np.sin(np.pi * along**1.3).clip(0) ** 0.7, 0 * along]
    curve = np.linalg.norm(np.diff(middle, axis=0), axis=1).sum()
    return np.vstack([middle - half, (middle + half)[::-1]]), curve


@pytest.mark.parametrize(("width", "bow"), [(4, 0), (4, 2), (4, 16), (16, 8), (32, 16), (64, 16)])
def test_a_bowed_leaf_is_measured_along_its_curve(tmp_path, monkeypatch, width, bow):
    monkeypatch.setattr("unic.leaves.finder.segmenter.Supply.get", lambda *_: pytest.fail("asked"))
    outline, length = drawn(100, 20, 250, width, bow)
    [[leaf]] = measure([scan(tmp_path / "leaf.jpg", [outline])])
    assert leaf.traits["length"] == pytest.approx(length, rel=0.03)
    assert leaf.traits["width"] == pytest.approx(width, abs=0.8)


def test_small_leaves_are_measured_beside_a_large_one_but_litter_is_not(tmp_path):
    leaves = [drawn(70, 30, 170, 90), *(drawn(x, 230, 40, 22) for x in (50, 80, 110))]
    cut_off, _ = drawn(209, 100, 40, 30)
    tendril = np.array([(150, 30), (190, 30), (190, 70), (187, 70), (187, 33), (150, 33)])
    photo = scan(tmp_path / "shoot.jpg", [*(outline for outline, _ in leaves), cut_off, tendril])
    [found] = measure([photo])
    assert [leaf.traits["length"] for leaf in found] == pytest.approx([170, 40, 40, 40], rel=0.03)
