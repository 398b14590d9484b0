"""A released model scores as it did, and goes on learning. `pin.py` made the files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import unic
from tests.frozen.pin import MODELS, TINY, scores
from unic.backbone import weights
from unic.checkpoint import read_manifest

FORMATS = (1, 2, 3)


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """By format, which so far is the preprocessing's number too."""
    weights.install(Path(TINY["backbone"]))
    folders = {number: tmp_path_factory.mktemp("pinned") for number in FORMATS}
    for number, folder in folders.items():
        shutil.unpack_archive(Path(__file__).with_name(f"answers-{number}.zip"), folder)
    return folders


def assert_scores(learner, pinned, number, name, when):
    """Verdicts follow today's rules, but the scores and the ranking are the release's."""
    listing = Path(__file__).with_name(f"scores-{number}.json")
    expected = json.loads(listing.read_text())[name][when]
    for photo, found in scores(learner, pinned / "queries").items():
        np.testing.assert_allclose(found, expected[photo], rtol=0.002, atol=0.0005, err_msg=photo)
    if number < 3:  # These releases pinned their answers too.
        for photo, then in json.loads((pinned / "answers.json").read_text())[name][when].items():
            [answer], chances = (
                learner.identify([pinned / "queries" / photo]),
                then["probabilities"],
            )
            assert answer.cultivar == max(chances, key=chances.get), photo
            assert len(answer.leaves) == then["leaves"], photo


@pytest.mark.parametrize("number", FORMATS)
@pytest.mark.parametrize("name", MODELS)
def test_a_released_model_keeps_its_scores_and_its_preprocessing(releases, number, name, tmp_path):
    learner = unic.load((pinned := releases[number]) / name)
    assert_scores(learner, pinned, number, name, "now")
    assert number > 1 or getattr(learner.settings, "scales", "first") == "first"
    learner.save(tmp_path)
    assert_scores(learner := unic.load(tmp_path), pinned, number, name, "now")

    learner.learn(unic.Task.from_folder(pinned / "later"))
    if learner.traits.only_sums:  # Gradient steps depend on the processor.
        assert_scores(learner, pinned, number, name, "later")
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


@pytest.mark.parametrize("number", FORMATS[1:])
def test_the_real_networks_give_the_later_formats_features(releases, number):
    pinned = releases[number]
    learner = unic.create("instant", backbone="dinov2-small", quality="quick", preprocessing=number)
    ours = learner.embed([pinned / "queries" / name for name in ("turned.jpg", "sheet.jpg")])
    golden = np.load(pinned / "networks.npy")
    assert np.linalg.norm(ours - golden) < 0.003 * np.linalg.norm(golden)
