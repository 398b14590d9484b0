import numpy as np
import pytest

from unic.benchmark.field.scenes import SCENES
from unic.samples import draw_leaf


def staged(name, seed=0):
    return SCENES[name]([draw_leaf(5, 2), draw_leaf(0, 2)], np.random.default_rng(seed))


@pytest.mark.parametrize("name", SCENES)
def test_the_true_masks_cover_leaf_and_nothing_else(name):
    scene = staged(name)
    red, green, blue = np.asarray(scene.photo, int).transpose(2, 0, 1)
    assert all(((green > red) & (green > blue))[mask].mean() > 0.98 for mask in scene.masks)
    assert np.sum(scene.masks, axis=0).max() == 1


def test_a_scene_is_outlined_only_by_one_mask_for_each_leaf():
    scene = staged("Two leaves that overlap a little")
    under, over = scene.masks
    assert scene.is_outlined_by([over, under])
    assert not scene.is_outlined_by([over | under])
    assert not scene.is_outlined_by([over, over])
    assert not scene.is_outlined_by([over, under, over])


def test_the_seed_decides_the_scene():
    name = "Beside a brass coin"
    assert staged(name).photo == staged(name).photo != staged(name, seed=1).photo
