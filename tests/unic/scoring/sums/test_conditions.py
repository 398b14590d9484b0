"""Another camera, from the photo to the verdict."""

import warnings
from dataclasses import replace

import pytest

import unic
from tests.hub_server import local_hub
from tests.scenery import through_a_camera
from unic.backbone import weights
from unic.errors import UnlikeConditions


def retaken(photos, folder):
    copies = []
    for photo in photos:
        through_a_camera(photo.path).save(path := folder / f"{photo.digest}.png")
        copies.append(replace(photo, path=path))
    return copies


@pytest.mark.slow  # The segmenter takes seconds on each noisy photo.
def test_new_cultivars_from_a_new_camera_are_learned_with_a_warning(teach, grow, tmp_path):
    learner = teach("instant", grow([0, 1]))
    with warnings.catch_warnings(action="error", category=UnlikeConditions):
        learner.using(learner.encoder).learn(unic.Task(grow([2, 3])))
        checked = retaken(grow([2, 3]) + grow([0], [8, 9, 10]), tmp_path)
        learner.using(learner.encoder).learn(unic.Task(checked))
    with pytest.warns(UnlikeConditions, match="a few leaves of known cultivars"):
        learner.learn(unic.Task(retaken(grow([2, 3]), tmp_path)))
    assert (len(learner.cultivars), learner.judge.confounded) == (4, True)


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
