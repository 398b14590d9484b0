"""The rivals that train prompts, on the tiny ViT."""

import pytest
import torch
import torch.nn.functional as F

import unic
from tests.unic.probes import scores
from unic.benchmark import methods
from unic.benchmark.rivals import coda, l2p, sprompts
from unic.encoder.cache import FeatureCache
from unic.learners.heads import StandardisedHead


@pytest.fixture(scope="module")
def taught(tiny):
    cache = FeatureCache()

    def learner(name, *tasks, **own):
        method = methods.METHODS[name]
        settings = methods.settings_for(method, None, tiny | {"epochs": 2} | own)
        learner = methods.learner_of(method).create(cache=cache, mixed_precision=False, **settings)
        for photos in tasks:
            learner.learn(unic.Task(photos), calibrate=False)
        return learner

    return learner


@pytest.mark.parametrize("name", ["s-prompts", "coda-prompt", "dualprompt"])
def test_trained_prompts_beat_untrained_ones_on_unseen_plants(taught, grow, name):
    """The head is trained in both."""
    unseen = grow(range(4), range(20, 24))

    def loss(**rate):
        learner = taught(name, grow(range(4)), epochs=100, batch_size=24, **rate)
        labels = torch.tensor([learner.labels[photo.cultivar] for photo in unseen])
        return F.cross_entropy(torch.tensor(scores(learner, unseen)), labels)

    trained, untrained = loss(), loss(learning_rate=0)
    assert trained < 0.8 * untrained


def test_l2p_learns_through_its_prompts_alone(grow, monkeypatch):
    """On the real backbone, since in the tiny one a prompt's output says little of the leaf."""
    monkeypatch.setattr(StandardisedHead, "RATE", 0)
    monkeypatch.setattr(l2p, "MATCH_WEIGHT", 0)
    learner, steps = l2p.L2P.create(quality="plain", holdout=0, image_size=56, epochs=8), []
    learner.learn(unic.Task(grow(range(4), range(4))), steps.append, calibrate=False)
    losses = [step.loss for step in steps if step.loss is not None]
    assert losses[-1] < 0.8 * losses[0]
    unseen = grow(range(4), [20, 21])
    right = scores(learner, unseen).argmax(axis=1) == [learner.labels[p.cultivar] for p in unseen]
    assert right.sum() >= 7


def test_l2p_moves_only_the_prompts_and_keys_that_were_selected(taught, grow):
    photos = grow([0, 1])
    start, trained = taught("l2p", photos, learning_rate=0), taught("l2p", photos)
    moved = (start.keys != trained.keys).any(dim=1)
    assert l2p.SELECTED <= moved.sum() < l2p.POOL
    assert moved.equal((start.prompts != trained.prompts).flatten(1).any(dim=1))


def test_l2ps_head_reads_the_prompts_outputs(taught):
    backbone = taught("l2p").backbone
    generator = torch.Generator().manual_seed(0)
    images = torch.rand(2, 3, 32, 32, generator=generator)
    prompts = torch.randn(2, 1, 3, backbone.width, generator=generator)
    tokens = torch.cat([backbone.embed(images), prompts[:, 0]], dim=1)
    expected = backbone.vit.norm(backbone.vit.blocks(tokens))[:, -3:].mean(dim=1)
    for taps in (True, False):
        found = backbone(images, prompts, taps=taps, reads_prompts=True).cls
        assert torch.allclose(found, expected, atol=1e-5)


def test_s_prompts_answers_as_the_chosen_task_did_when_it_was_learned(taught, grow):
    first, photos = grow([0, 1]), grow([0, 1], [20, 21])
    alone, both = taught("s-prompts", first), taught("s-prompts", first, grow([2, 3]))
    assert [one.routes[0].argmax() for one in both.score(photos)] == [0] * 4
    later = scores(both, photos)
    assert later[:, :2] == pytest.approx(scores(alone, photos), abs=1e-5)
    assert later[:, 2:].max() < later[:, :2].min()


@pytest.mark.parametrize("count", [2, 40])
def test_k_means_ends_with_each_centre_at_the_mean_of_its_points(count):
    points = torch.randn(count, 3, generator=torch.Generator().manual_seed(0))
    centres = sprompts.k_means(points, seed=0)
    nearest = torch.cdist(points, centres).argmin(dim=1)
    assert len(nearest.unique()) == min(count, sprompts.CENTRES) and centres.isfinite().all()
    for centre in nearest.unique():
        assert torch.allclose(centres[centre], points[nearest == centre].mean(dim=0), atol=1e-6)


def test_coda_adds_components_and_leaves_the_earlier_ones(taught, grow):
    learner = taught("coda-prompt", grow([0, 1]), components=3)
    first = learner.components
    learner.learn(unic.Task(grow([2, 3])), calibrate=False)
    assert learner.components.shape[1] == 6 and learner.components[:, :3].equal(first)


def test_codas_components_start_orthonormal_and_a_repeated_one_is_penalised(taught, grow):
    start = taught("coda-prompt", grow([0, 1]), components=2, learning_rate=0).components
    assert coda.overlap(start) < 1e-9
    assert coda.overlap(start[:, [0, 0]]) == pytest.approx(0.5 * 3 * len(start))
