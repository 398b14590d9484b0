"""With the real backbone and real leaves, the gradient steps must earn their time."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import unic
from tests.unic.probes import accuracy, scores
from unic.benchmark.datasets import read_dataset
from unic.encoder.cache import FeatureCache

pytestmark = pytest.mark.slow

SHORT = {"quality": "plain", "image_size": 112, "holdout": 0}
LINEAR = {"head": "linear", "image_size": 28}  # Outlines need few pixels.


@pytest.fixture(scope="module")
def species(real_leaves):
    passiflora = read_dataset(real_leaves / "passiflora")
    return passiflora.only(passiflora.cultivars[:8])


@pytest.fixture(scope="module")
def vines(real_leaves):
    return read_dataset(real_leaves / "grapevine").thinned(12, seed=0)[0]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    cache = FeatureCache(tmp_path_factory.mktemp("features"))

    def learner(method, *tasks, **settings):
        learner = unic.create(method, cache=cache, **SHORT | settings)
        for photos in tasks:
            learner.learn(unic.Task(photos), calibrate=False)
        return learner

    return learner


def test_prompts_beat_the_same_head_without_them_on_unseen_plants(taught, species):
    def loss(**rate):
        learner = taught("unic", species.train, **LINEAR, routing="none", **rate)
        labels = torch.tensor([learner.labels[photo.cultivar] for photo in species.test])
        return F.cross_entropy(torch.tensor(scores(learner, species.test)), labels)

    assert loss() < 0.9 * loss(learning_rate=0)


def test_the_adapter_fits_what_the_same_head_cannot_without_it(taught, species):
    def last_loss(**rate):
        learner, steps = taught("facet", **LINEAR, routing="entropy", **rate), []
        learner.learn(unic.Task(species.train), steps.append, calibrate=False)
        return [step.loss for step in steps if step.loss is not None][-1]

    assert last_loss() < 0.8 * last_loss(learning_rate=0)


@pytest.mark.parametrize(
    ("method", "routing", "own", "least"),
    [("unic", "keys", {"prompts": 4}, 0.52), ("facet", "entropy", {"image_size": 42}, 0.6)],
)
def test_routing_beats_chance(taught, species, method, routing, own, least):
    """Chance is a third."""
    tasks = [species.only(species.cultivars[start : start + 2]) for start in (0, 2, 4)]
    learner = taught(method, *(t.train for t in tasks), routing=routing, head="linear", **own)
    scored = learner.score([photo for task in tasks for photo in task.test])
    assert np.mean([one.routes[0, learner.home_of(one.photo)] for one in scored]) > least


def test_a_linear_head_learns_one_new_cultivar_and_keeps_the_others(taught, vines):
    tasks = vines.only(vines.cultivars[:2]), vines.only(vines.cultivars[2:3])
    learner = taught("unic", *(one.train for one in tasks), routing="keys", head="linear")
    assert min(accuracy(learner, one.test) for one in tasks) > 0.5


@pytest.mark.parametrize("method", ["unic", "facet"])
def test_a_hybrids_tuned_experts_know_the_cultivars_by_themselves(
    taught, vines, method, monkeypatch
):
    monkeypatch.setattr("unic.learners.tuning.TUNED_SHARE", 1)
    learner = taught(method, vines.train, quality="quick", companion="none", epochs=1)
    assert accuracy(learner, vines.test[::3]) > 0.6
