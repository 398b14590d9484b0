import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from app.display.portraits import portraits
from app.display.side_by_side import side_by_side


def lying_leaflet(path, colour, length=400, scale=None):
    """Four times as long as it is broad, with its tip to the right."""
    along = np.linspace(0, 1, 40)
    breadth = np.sqrt(along) * (1 - along)
    half = length / 8 * breadth / breadth.max()
    x = 50 + length * along
    points = np.vstack([np.column_stack([x, 150 + half]), np.column_stack([x, 150 - half])[::-1]])
    image = Image.new("RGB", (500, 300), "#d0d0f0")
    ImageDraw.Draw(image).polygon(points.ravel().tolist(), fill=colour)
    image.save(path)
    [jpeg] = portraits(path, [(points / image.size).tolist()], scale)
    return jpeg


def leaf_in(jpeg):
    pixels = np.asarray(Image.open(io.BytesIO(jpeg)))
    return pixels, pixels.min(axis=2) < 200


def test_a_leaflet_stands_tip_up_in_its_true_shape(tmp_path):
    _, mask = leaf_in(lying_leaflet(tmp_path / "leaf.png", "#306020"))
    widths = mask.sum(axis=1)
    assert np.count_nonzero(widths) / widths.max() == pytest.approx(4, rel=0.08)
    assert widths.argmax() > 0.55 * len(widths)


def test_a_dark_and_a_bright_leaf_are_lit_alike(tmp_path):
    shown = [leaf_in(lying_leaflet(tmp_path / "leaf.png", c)) for c in ("#183010", "#60c040")]
    dark, bright = (np.median(pixels[mask], axis=0) for pixels, mask in shown)
    assert dark == pytest.approx(bright, abs=6)


def test_leaves_are_at_one_scale_only_if_every_size_is_known(tmp_path):
    path = tmp_path / "leaf.png"
    long = lying_leaflet(path, "green", length=200, scale=10)
    short = lying_leaflet(path, "green", length=400, scale=40)
    shown = side_by_side([("Yours", [short]), ("Theirs", [long])])
    assert [own[0].height for _, own in shown.groups] == pytest.approx([0.5, 1], abs=0.02)
    assert shown.centimetres == pytest.approx(20, rel=0.05)
    unknown = side_by_side([("Yours", [short, lying_leaflet(path, "green")])])
    assert unknown.centimetres is None
    assert [leaf.height for leaf in unknown.groups[0][1]] == pytest.approx([1, 1])
