import numpy as np
import pytest
from PIL import Image

from unic.samples import cultivar_name, draw_leaf, write_leaves


def silhouette(image):
    return np.asarray(image)[..., 2] < 170


def test_a_leaf_depends_on_its_numbers_and_nothing_else():
    keys = [(0, 0, 0), (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
    first, again, *others = (draw_leaf(*key, size=64).tobytes() for key in keys)
    assert first == again
    assert len({first, *others}) == 4


@pytest.mark.parametrize("cultivar", [*range(8), 2000, 10**12])
@pytest.mark.parametrize("stage", [0, 9])
def test_a_green_leaf_lies_whole_on_a_pale_ground(cultivar, stage):
    image = draw_leaf(cultivar, stage, size=128)
    leaf = silhouette(image)
    red, green, blue = np.asarray(image)[leaf].mean(0)
    assert (image.mode, image.size) == ("RGB", (128, 128))
    assert green > red > blue - 20
    assert 0.05 < leaf.mean() < 0.6
    assert leaf[1:-1, 1:-1].sum() == leaf.sum()


def test_outlines_alone_tell_the_first_cultivars_apart():
    shapes = np.array(
        [[silhouette(draw_leaf(c, 0, n, 64)).ravel() for n in range(10)] for c in range(6)]
    )
    means = shapes[:, :6].mean(1)
    nearest = np.linalg.norm(shapes[:, 6:, None] - means, axis=-1).argmin(-1)
    assert (nearest == np.arange(6)[:, None]).mean() > 0.8


def test_names_never_run_out():
    names = [cultivar_name(number) for number in range(800)]
    assert (names[0], names[25], names[26]) == ("Generated A", "Generated Z", "Generated AA")
    assert len(set(names)) == 800


def test_leaves_are_written_by_cultivar(tmp_path):
    paths = write_leaves(tmp_path, iter([0, 2]), iter([4, 5]), stage=1, size=48)
    assert [path.relative_to(tmp_path).as_posix() for path in paths] == [
        f"Generated {letter}/s1-{leaf}.jpg" for letter in "AC" for leaf in (4, 5)
    ]
    with Image.open(paths[0]) as image:
        assert (image.format, image.size) == ("JPEG", (48, 48))
