import io

import pytest
from PIL import Image

from app.display.pictures import picture
from unic.leaves.cutouts import ends_in
from unic.leaves.finder.search import anywhere
from unic.samples import draw_leaf


def test_an_outline_has_a_ring_at_its_base_and_a_dot_at_its_tip(tmp_path):
    photo = draw_leaf(5, size=600)
    photo.save(path := tmp_path / "leaf.png")
    [outline] = anywhere(photo, lambda: None).outlines.polygons
    shown = Image.open(io.BytesIO(picture(path, 600, [outline])))

    ends = ends_in(photo, outline)
    base, tip = (shown.getpixel((600 * x, 600 * y)) for x, y in (ends.base, ends.tip))
    assert ends.tip[1] < 0.2 < 0.6 < ends.base[1]
    assert min(base) > 220
    assert tip == pytest.approx((214, 36, 159), abs=25)
