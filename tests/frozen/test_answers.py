"""A released model answers as it did, and goes on learning. `pin.py` made the files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import unic
from tests.frozen.pin import MODELS, TINY, answers
from unic.backbone import weights
from unic.checkpoint import read_manifest


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """By format, which so far is the preprocessing's number too."""
    weights.install(Path(TINY["backbone"]))
    folders = {number: tmp_path_factory.mktemp("pinned") for number in (1, 2)}
    for number, folder in folders.items():
        shutil.unpack_archive(Path(__file__).with_name(f"answers-{number}.zip"), folder)
    return folders


def assert_answers(learner, pinned, name, when):
    expected = json.loads((pinned / "answers.json").read_text())[name][when]
    for photo, answer in answers(learner, pinned / "queries").items():
        then = expected[photo]
        assert (answer["verdict"], answer["leaves"]) == (then["verdict"], then["leaves"]), photo
        logs = [{c: np.log(p) for c, p in one["probabilities"].items()} for one in (answer, then)]
        assert logs[0] == pytest.approx(logs[1], rel=0.01, abs=0.005), photo


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("name", MODELS)
def test_a_released_model_keeps_its_answers_and_its_preprocessing(releases, number, name, tmp_path):
    learner = unic.load((pinned := releases[number]) / name)
    assert_answers(learner, pinned, name, "now")
    assert number > 1 or getattr(learner.settings, "scales", "first") == "first"
    learner.save(tmp_path)
    assert_answers(learner := unic.load(tmp_path), pinned, name, "now")

    learner.learn(unic.Task.from_folder(pinned / "later"))
    if learner.traits.only_sums:  # Gradient steps depend on the processor.
        assert_answers(learner, pinned, name, "later")
    learner.save(tmp_path)
    saved = read_manifest(tmp_path)
    assert saved.preprocessing == saved.features.preprocessing == number
    assert len(saved.cultivars) == 4


def test_the_real_backbone_gives_the_released_features(releases):
    pinned = releases[1]
    photos = [
        unic.Photo(pinned / "queries" / name, name) for name in ("turned.jpg", "close-up.jpg")
    ]
    learner = unic.create("instant", backbone="dinov2-small", quality="quick", preprocessing=1)
    learner.learn(unic.Task(photos))
    golden = np.load(pinned / "dinov2-small.npy")
    assert np.linalg.norm(learner.frozen.means.numpy() - golden) < 0.003 * np.linalg.norm(golden)
    assert (
        learner.encoder.pipeline.key == f"1-{learner.backbone.origin.sha256[:32]}-224-leaves-quick"
    )


def test_the_real_networks_give_the_second_formats_features(releases):
    learner = unic.create("instant", backbone="dinov2-small", quality="quick", preprocessing=2)
    ours = learner.embed([releases[2] / "queries" / name for name in ("turned.jpg", "sheet.jpg")])
    golden = np.load(releases[2] / "networks.npy")
    assert np.linalg.norm(ours - golden) < 0.003 * np.linalg.norm(golden)
