import shutil

import numpy as np
import pytest
from safetensors.torch import load_file, save_file

import unic
from tests.unic.probes import accuracy, assert_same_state, scores, snapshot
from unic.evaluation import holdout


def by_name(learner, photos):
    return scores(learner, photos)[:, np.argsort(learner.cultivars)]


def test_any_order_of_tasks_gives_the_model_of_all_photos_at_once(teach, grow):
    tasks = [grow([0, 1], trial="a"), grow([2, 3], trial="b"), grow([1, 2], stage=1, trial="c")]
    unseen = grow(range(4), [20, 21])
    at_once = by_name(teach("instant", [photo for task in tasks for photo in task]), unseen)
    for order in (tasks, tasks[::-1]):
        np.testing.assert_allclose(by_name(teach("instant", *order), unseen), at_once, atol=1e-3)


def test_merging_gives_the_model_of_both_stations_photos(teach, grow, tmp_path):
    ours, theirs = grow([0, 1], trial="north"), grow([2, 1], stage=1, trial="south")
    one, other, together = (teach("instant", photos) for photos in (ours, theirs, ours + theirs))
    one.merge(other)
    one.save(tmp_path)
    merged = unic.load(tmp_path)
    assert merged.cultivars == together.cultivars
    assert_same_state(merged.state(), together.state(), tolerance=1e-3)
    assert holdout.learned(merged) == holdout.learned(together)
    assert [list(pair) for pair in merged.lessons[1].taught] == [[2, "R2"], [1, "R2"]]


def test_a_merged_model_says_that_its_calibration_covers_only_a_part(teach, grow):
    one, other = teach("instant", grow([4])), teach("instant", grow(range(4)), calibrate=True)
    one.merge(other)
    assert "could not test itself on 1 of its 5 cultivars" in one.judge.caveat


def assert_refused(one, other, reason):
    before, names = snapshot(one), one.cultivars
    with pytest.raises(unic.UnicError, match=reason):
        one.merge(other)
    assert_same_state(one.state(), before)
    assert (one.cultivars, len(one.lessons)) == (names, 1)


@pytest.mark.parametrize("setting", [{"image_size": 48}, {"quality": "plain"}, {"shrinkage": 1}])
def test_merging_refuses_other_settings(teach, grow, setting):
    other = teach("instant", grow([1], [0]), **setting)
    assert_refused(teach("instant", grow([0])), other, f"differ in {next(iter(setting))}")


def test_merging_refuses_other_weights_under_the_same_name(teach, grow, tiny, tmp_path):
    folder = shutil.copytree(tiny["backbone"], tmp_path / "tiny-vit")
    weights = load_file(f"{tiny['backbone']}/model.safetensors")
    save_file({key: 2 * value for key, value in weights.items()}, folder / "model.safetensors")
    other = teach("instant", grow([1], [0]), backbone=folder)
    assert_refused(teach("instant", grow([0])), other, "differ in backbone")


def test_merging_refuses_photos_that_both_have_learned(teach, grow):
    other = teach("instant", grow([1]), grow([0], range(4, 8)))
    assert_refused(teach("instant", grow([0])), other, r"both have learned .*\(2 photos\)")


def test_merging_refuses_another_method(teach, grow):
    other = teach("unic", grow([1, 2], [0]), epochs=1)
    assert_refused(teach("instant", grow([0])), other, "only instant")


def test_tells_real_grapevine_leaves_apart_with_dinov2(real_leaves):
    def photos(split, names, count):
        return [
            unic.Photo(path, name)
            for name in names
            for path in sorted((real_leaves / "grapevine" / split / name).iterdir())[:count]
        ]

    learner = unic.create("instant", quality="plain", image_size=112)
    for names in (["Ak", "Buzgulu"], ["Nazli"]):
        learner.learn(unic.Task(photos("train", names, 8)), calibrate=False)
    assert accuracy(learner, photos("test", learner.cultivars, 6)) > 0.6  # Chance is a third.
