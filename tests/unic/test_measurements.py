import pytest
from PIL import Image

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
