"""Another camera, from the photo to the verdict."""

import warnings
from dataclasses import replace

import numpy as np
import pytest

import unic
from tests.hub_server import local_hub
from tests.scenery import through_a_camera
from unic.backbone import weights
from unic.errors import UnlikeConditions
from unic.evaluation import calibrating
from unic.progress import quiet
from unic.scoring.evidence.calibration import Calibration, Elsewhere
from unic.scoring.evidence.judge import UNLIKE, Judge


def retaken(photos, folder):
    copies = []
    for photo in photos:
        through_a_camera(photo.path).save(path := folder / f"{photo.digest}.png")
        copies.append(replace(photo, path=path))
    return copies


@pytest.mark.parametrize(
    ("best", "signs", "verdict"),
    [
        (0.9, (1, 1), "identified"),
        (0.48, (1, 1), "uncertain"),
        (0.4, (1, 1), "unknown"),
        (0.9, (1, 5), "identified"),
        (0.2, (1, 5), "uncertain"),
        (0.9, (0.3, 5), "unknown"),
    ],
)
def test_photographed_otherwise_is_not_the_same_as_not_one_of_yours(best, signs, verdict):
    elsewhere = Elsewhere(20, 0.3, 0.85, 0.01, unlike_from=4, foreign_below=0.5)
    judge = Judge(["A", "B"], Calibration(20, 0.5, 0.85, 0.01, 50, 2, elsewhere), 20)
    answer = judge.combine(np.array([[best, 0]]), np.array([signs]), judge.allowed(None))
    assert (answer.verdict, answer.cultivar) == (verdict, "A")
    assert (UNLIKE in answer.notes) == (best == 0.2)


@pytest.mark.parametrize(("floor", "verdict"), [(0, "identified"), (0.95, "uncertain")])
def test_confounded_trials_raise_the_certainty_that_a_name_needs(floor, verdict):
    judge = Judge(["A", "B"], Calibration(20, 0.5, 0.85, 0.01, 50, 2), 20, floor)
    assert judge.answer(np.array([0.9, 0.79]), judge.allowed(None)).verdict == verdict  # At 90%.


@pytest.mark.slow  # The segmenter takes seconds on each noisy photo.
def test_new_cultivars_from_a_new_camera_are_learned_with_a_warning(teach, grow, tmp_path):
    learner = teach("instant", grow([0, 1]))
    with warnings.catch_warnings(action="error", category=UnlikeConditions):
        learner.using(learner.encoder).learn(unic.Task(grow([2, 3])))
        checked = retaken(grow([2, 3]) + grow([0], [8, 9, 10]), tmp_path)
        learner.using(learner.encoder).learn(unic.Task(checked))
    with pytest.warns(UnlikeConditions, match="a few leaves of known cultivars"):
        learner.learn(unic.Task(retaken(grow([2, 3]), tmp_path)))
    assert (len(learner.cultivars), learner.judge.least_certainty) == (4, 0.95)


def test_a_held_out_trial_is_scored_by_the_model_that_never_met_it(teach, grow):
    first, second = grow(range(3), range(6)), grow(range(2), range(6, 10))
    learner = teach("instant", first, second)
    results = list(calibrating.without_their_trials(learner, first + second, second, quiet))
    expected = [one.scores[0] for one in teach("instant", first).score(second)]
    assert np.allclose([one.scores for one in results], expected, atol=1e-3)
    assert not list(calibrating.without_their_trials(learner, second[1:], second, quiet))


def test_offline_with_one_network_a_model_starts_and_says_what_it_lacks(tmp_path, monkeypatch):
    folder = weights.fetch("dinov2-small")
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path))
    with local_hub(tmp_path):
        weights.install(folder)
        with pytest.warns(UserWarning, match="convnext-tiny, is not on this computer"):
            assert unic.create().settings.companion == "none"
        with pytest.raises(unic.UnicError, match="unic backbone FOLDER"):
            unic.create(companion="convnext-tiny")


def test_a_backbone_that_is_asked_for_is_used_alone():
    networks = [
        [origin.name for origin in unic.create(**asked).encoder.pipeline.backbones]
        for asked in ({}, {"backbone": "dinov2-small"})
    ]
    assert networks == [["dinov2-small", "convnext-tiny"], ["dinov2-small"]]
