import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from unic.leaves.decoder import decode
from unic.leaves.finder.search import anywhere
from unic.leaves.problems import problems
from unic.outlines import Outlines
from unic.samples import draw_leaf

LEAF = draw_leaf(5, stage=1, size=512)


def problems_of(image, size=224, full_side=None):
    return problems(
        image, anywhere(image, lambda: None).outlines, size, full_side or max(image.size)
    )


def silhouette():
    return LEAF.getchannel("B").point(lambda level: 255 * (level > 170)).convert("RGB")


FINE = {
    "untouched": LEAF,
    "softer": ImageEnhance.Contrast(LEAF.filter(ImageFilter.GaussianBlur(2.5))).enhance(0.7),
    "brighter": LEAF.point(lambda level: 1.3 * level),
    "far away": ImageOps.expand(LEAF, 300, LEAF.getpixel((0, 0))),
    "cropped to the leaf": LEAF.crop(ImageOps.invert(silhouette()).getbbox()),
    "stalk out of frame": LEAF.crop((0, 0, 512, 440)),
    "black silhouette": silhouette(),
    "white silhouette": ImageOps.invert(silhouette()),
}
POOR = {
    "no_leaf": Image.new("RGB", (512, 512), "white"),
    "cut_off": LEAF.crop((150, 0, 512, 512)),
    "too_small": LEAF.resize((48, 48)),
    "blurred": LEAF.filter(ImageFilter.GaussianBlur(5.5)),
    "overexposed": LEAF.point(lambda level: 2.5 * level),
}


@pytest.mark.parametrize("name", FINE)
def test_an_ordinary_photo_has_no_problem(name):
    assert problems_of(FINE[name]) == []


@pytest.mark.parametrize("problem", POOR)
def test_a_poor_photo_has_its_problem_and_no_other(problem):
    assert problems_of(POOR[problem]) == [problem]


def test_blur_is_named_when_it_hides_the_leaf():
    assert problems_of(LEAF.filter(ImageFilter.GaussianBlur(20))) == ["no_leaf", "blurred"]


def test_size_is_that_of_the_file_beside_that_of_the_model():
    small = draw_leaf(0, size=64)
    assert problems_of(small, size=32) == []
    assert problems_of(small, size=448) == ["too_small"]
    assert problems_of(small, size=448, full_side=640) == []


def test_a_photo_that_is_used_whole_does_not_lack_a_leaf():
    assert problems(LEAF, Outlines(), 224, 512) == []


@pytest.mark.parametrize("name", ["grapevine", "passiflora", "soybean", "coca", "sheets"])
def test_real_scans_have_no_problem(real_leaves, name):
    paths = sorted(p for p in (real_leaves / name).rglob("*") if p.suffix in (".jpg", ".png"))
    assert not any(problems_of(decode(path)) for path in paths[:: len(paths) // 6])
