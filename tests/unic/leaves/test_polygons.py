import cv2
import numpy as np
import pytest

from unic.benchmark.field.scenes import overlap
from unic.leaves.finder.plain import plain_leaves
from unic.leaves.polygons import MOST_POINTS, contour_of, filled, mask_of, polygon_of
from unic.samples import draw_leaf


@pytest.mark.parametrize("cultivar", range(6))
def test_a_small_polygon_redraws_the_mask_with_its_teeth(cultivar):
    (leaf,) = plain_leaves(draw_leaf(cultivar, size=448))
    solid = filled(contour_of(leaf.mask), leaf.mask.shape)
    polygon = polygon_of(leaf.mask)
    redrawn = mask_of(polygon, solid.shape)
    assert len(polygon) <= MOST_POINTS
    assert overlap(solid, redrawn) > 0.98
    assert not cv2.erode(solid ^ redrawn, np.ones((3, 3))).any()


def test_a_polygon_is_x_and_y_as_fractions_at_any_size():
    top_right = np.array([(0.5, 0), (1, 0), (1, 0.25), (0.5, 0.25)])
    expected = np.zeros((200, 400))
    expected[:50, 200:] = 1
    assert overlap(mask_of(top_right, (200, 400)), expected) > 0.97
