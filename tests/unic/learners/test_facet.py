"""What the FACET paper claims."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from timm.models.vision_transformer import VisionTransformer
from torch.utils.flop_counter import FlopCounterMode

import unic
from tests.unic.probes import next_objective, reached, scores, uncached
from unic.learners.facet.contexts import Auxiliaries
from unic.learners.facet.objective import align
from unic.learners.heads import cosine
from unic.progress import quiet
from unic.scoring.sums.statistics import Statistics

PAPER = {"routing": "entropy", "head": "linear", "holdout": 0, "alignment_epochs": 1}
PAPER |= {"width": 16, "contexts": 4, "mixed_precision": False, "quality": "plain"}
IMAGES = torch.rand(3, 3, 32, 32, generator=torch.Generator().manual_seed(0))


@pytest.fixture(scope="module")
def trained(teach, grow):
    return teach("facet", grow([0, 1]), grow([2, 3]), **PAPER, epochs=6)


def features(learner, context, images=IMAGES):
    with torch.no_grad():
        return learner.through(images, torch.full((len(images),), context)).cls


@pytest.mark.parametrize("conditioning", [True, False])
def test_the_adapter_starts_at_zero_yet_every_parameter_learns(teach, grow, conditioning):
    learner = teach("facet", **PAPER, conditioning=conditioning)
    objective, batch = next_objective(learner, grow([0, 1]))
    for adapter in objective.adapters:
        assert not adapter(torch.ones(1, 5, 16), torch.ones(1, 4)).any()
    optimizer = torch.optim.SGD(objective.parameters(), lr=0.02)
    for _ in range(3):
        names = reached(objective(batch), objective)
        optimizer.step()
    assert names == {name for name, p in objective.named_parameters() if p.numel()}


def test_the_transformation_is_diagonal_plus_low_rank(trained):
    adapter, x = trained.adapters[0], IMAGES.view(3, -1, 16)[:1]
    x = x / x.square().mean(dim=2, keepdim=True).sqrt()
    hidden = torch.nn.functional.gelu(torch.nn.functional.gelu(x @ adapter.down) @ adapter.mid)
    matrix = adapter.s[1].diag() + adapter.u[1].view(16, 8) @ adapter.v[1].view(16, 8).T
    for context in (torch.tensor([1]), torch.eye(4)[1:2]):
        torch.testing.assert_close(adapter(x, context), hidden @ matrix @ adapter.up)


def test_the_zero_context_is_the_frozen_backbone(trained):
    frozen = trained.backbone(IMAGES).cls
    zero = trained.network(IMAGES, adapter=lambda i, x: trained.adapters[i](x, torch.zeros(1, 4)))
    assert torch.equal(zero.cls, frozen)
    assert not torch.allclose(features(trained, 0), frozen, atol=1e-3)


def test_old_contexts_drift_less_with_the_consistency_loss(trained, grow):
    images = next_objective(copy.copy(trained), grow([0, 1]))[1].images

    def drift(consistency):
        learner = copy.copy(trained)
        changes = {"epochs": 8, "consistency": consistency}
        learner.settings = replace(learner.settings, **changes)
        learner.learn(unic.Task(grow([4, 5])), calibrate=False)
        return (features(learner, 0, images) - features(trained, 0, images)).square().mean()

    assert drift(2.0) < 0.5 * drift(0)


@pytest.mark.parametrize(("scales", "terms"), [("adapted", 16), ("paper", 16), ("first", 1)])
def test_the_consistency_term_is_summed_as_in_equation_6(teach, grow, scales, terms):
    learner = teach("facet", grow([0, 1]), **PAPER, scales=scales)
    objective, batch = next_objective(learner, grow([2, 3]))
    before = features(learner, 0, batch.images)
    objective.adapters[0].s.data += 1
    learner.adapters = objective.adapters
    expected = terms * (features(learner, 0, batch.images) - before).square().mean()
    found = objective.consistency_loss(batch, torch.tensor([0]))
    torch.testing.assert_close(found, expected, rtol=1e-2, atol=0)


def test_the_snapshot_stays_frozen(trained, grow):
    objective, batch = next_objective(copy.copy(trained), grow([0, 1], stage=1))
    earlier = torch.tensor([0])
    assert objective.consistency_loss(batch, earlier) < 1e-9
    reached(objective(batch), objective)
    torch.optim.SGD(objective.parameters(), lr=0.5).step()
    assert objective.consistency_loss(batch, earlier) > 1e-6
    torch.testing.assert_close(objective.snapshot[0].state_dict(), trained.adapters[0].state_dict())


@pytest.mark.parametrize(("ensemble", "passes"), [(False, 1), (True, 2)])
def test_inference_is_one_pass_without_the_ensemble(teach, grow, ensemble, passes):
    learner = teach("facet", grow([0, 1]), grow([2, 3]), **PAPER, ensemble=ensemble, epochs=1)
    seen = []
    learner = uncached(learner)
    with learner.backbone.register_forward_hook(lambda _, inputs, __: seen.append(len(inputs[0]))):
        learner.identify([photo.path for photo in grow([0], range(20, 23))])
    assert seen == [3] * passes


def test_the_cost_of_inference_barely_grows_from_2_to_200_tasks(grow):
    """Two blocks of ViT-S at 224 px, with the state that tasks of five cultivars would leave."""
    vit = VisionTransformer(embed_dim=384, depth=2, num_heads=6, num_classes=0)
    settings = PAPER | {"width": 64, "contexts": 200, "ensemble": False}
    settings |= {"scales": "paper"}
    learner = unic.create("facet", backbone=vit, image_size=224, epochs=1, **settings)
    learner.learn(unic.Task(grow([0, 1], [0])), calibrate=False)

    def operations(tasks):
        labels, rows = torch.arange(5 * tasks), torch.ones(2, 5 * tasks, 384)
        learner.homes = torch.stack([labels // 5, labels, labels // 5], dim=1)
        learner.auxiliaries, learner.classifier = Auxiliaries(rows, rows, labels // 5), rows[0]
        with FlopCounterMode(display=False) as counter:
            assert scores(learner, grow([0], [20])).shape == (1, 5 * tasks)
        return counter.get_total_flops()

    few, many = operations(2), operations(200)
    assert few < many < 1.01 * few


def test_the_context_table_grows_and_survives_saving(teach, grow, tmp_path):
    settings = PAPER | {"contexts": 2, "epochs": 1}
    learner = teach("facet", grow([0, 1]), grow([2, 3]), **settings)
    assert len(learner.adapters[0].s) == 2
    learner.learn(unic.Task(grow([0, 1], stage=1)), calibrate=False)
    assert (learner.contexts, len(learner.adapters[0].s)) == (3, 4)
    learner.save(tmp_path)
    assert np.array_equal(scores(unic.load(tmp_path), grow([0])), scores(learner, grow([0])))


def test_a_new_stage_takes_a_new_context_and_shares_the_heads_rows(trained, grow):
    learner = copy.copy(trained)
    learner.learn(unic.Task(grow([1, 2], stage=1)), calibrate=False)
    assert learner.auxiliaries.owners.tolist() == [0, 0, 1, 1, 2, 2]
    assert len(learner.gaussians.counts) == 4


def test_a_plain_adapter_ignores_the_context(teach, grow, trained):
    plain = teach("facet", grow([0, 1]), grow([2, 3]), **PAPER, conditioning=False)
    assert torch.equal(features(plain, 0), features(plain, 1))
    assert not torch.equal(features(plain, 0), plain.backbone(IMAGES).cls)
    assert not torch.equal(features(trained, 0), features(trained, 1))


def test_the_oracle_routes_by_the_true_label_and_needs_one(teach, grow):
    tasks = grow([0, 1]), grow([2, 3]), grow([0, 1], stage=1)
    learner = teach("facet", *tasks, **PAPER | {"routing": "oracle", "epochs": 1})
    routes = [scored.routes[0] for scored in learner.score([photos[0] for photos in tasks])]
    assert np.array_equal(routes, np.eye(3))
    with pytest.raises(unic.UnicError, match="benchmarks only"):
        learner.identify([tasks[0][0].path])


def choose(logits, owners, means=None):
    """The context chosen for a probe that gives these logits."""
    rows = torch.tensor(logits).view(1, -1, 1)
    means = rows if means is None else torch.tensor(means).view(1, -1, 1)
    return Auxiliaries(rows, means, torch.tensor(owners)).choose(0, torch.ones(1, 1)).item()


def test_the_context_of_least_entropy_for_its_size_is_chosen():
    assert choose([9.0, 9.0, 3.0, 0.0], [0, 0, 1, 1]) == 1
    assert choose([0.0, 0.0, 2.0, 0.0, 0.0, 0.0], [0, 0, 1, 1, 1, 1]) == 1  # 0.69 and 0.92 nats


def test_a_context_of_one_cultivar_is_chosen_only_when_its_mean_is_nearest():
    assert choose([1.0, 0.0, 9.0], [0, 0, 1], means=[1.0, 5.0, 9.0]) == 0
    assert choose([9.0, 0.0, 0.0], [0, 0, 1], means=[5.0, 9.0, 1.0]) == 1


def test_alignment_mends_a_head_that_favours_one_cultivar():
    labels, generator = torch.arange(60) % 3, torch.Generator().manual_seed(0)
    points = torch.eye(3)[labels] + 0.1 * torch.randn(60, 3, generator=generator)
    rows = torch.tensor([[1.0, 1.0, 1.0], [-1.0, 0.1, 0.0], [-1.0, 0.0, 0.1]])
    aligned = align(rows, Statistics.empty(3).add(points, labels), 30, seed=0, progress=quiet)
    assert not cosine(points, rows).argmax(dim=1).any()
    assert torch.equal(cosine(points, aligned).argmax(dim=1), labels)
