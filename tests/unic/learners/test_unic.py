"""Unic's equations."""

import copy
import math

import pytest
import torch
import torch.nn.functional as F

import unic
from tests.unic.probes import assert_same_state, next_objective, reached
from unic.learners.unic.pool import gather, select

PAPER = {"routing": "keys", "head": "linear", "holdout": 0, "mixed_precision": False}
PAPER |= {"scales": "paper", "quality": "plain"}
EAST, NORTH, WEST = [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]


@pytest.fixture(scope="module")
def after_one_task(teach, grow):
    return teach("unic", grow([0, 1]), **PAPER)


@pytest.fixture
def second(teach, grow):
    """The objective of a second task, VC or HC, with a batch. Every term has a gradient."""

    def build(kind, **settings):
        learner = teach("unic", grow([0, 1]), **PAPER | {"epochs": 1} | settings)
        photos = grow([2, 3]) if kind == "VC" else grow([0, 1], stage=1)
        (objective, _), batch = next_objective(learner, photos)
        generator = torch.Generator().manual_seed(0)
        with torch.no_grad():
            objective.head.rows.normal_(generator=generator)
            objective.prompts.normal_(generator=generator)
        return objective, batch

    return build


def own_features(objective, batch):
    prompts = objective.prompts.flatten(1, 2).expand(len(batch), -1, -1, -1)
    return objective.vit(batch.images, prompts).cls


@pytest.mark.parametrize("kind", ["VC", "HC"])
@pytest.mark.parametrize(
    ("adaptation", "trained"),
    [("aca", {"classifier"}), ("apa", {"prompts"}), ("aja", {"classifier", "prompts"})],
)
def test_what_the_adaptation_term_trains(second, kind, adaptation, trained):
    objective, batch = second(kind, adaptation=adaptation)
    names = reached(objective.adaptation_loss(batch, own_features(objective, batch)), objective)
    roles = {"head.rows": "classifier", "bank": "prompts"}
    assert {roles.get(name, name) for name in names} == trained


def test_aca_stops_the_gradient_where_the_selected_prompts_are_the_tasks_own(second):
    objective, batch = second("VC", routing="statistics")
    loss = objective.adaptation_loss(batch, own_features(objective, batch))
    assert reached(loss, objective) == {"head.rows"}


def test_aca_adapts_to_the_selected_prompts_not_the_tasks_own(second):
    objective, batch = second("VC")
    keys = torch.cat([objective.earlier_keys, objective.keys[None]])
    selected = select(objective.queries[batch.leaves], keys, torch.tensor([0, 1]), 2)
    prompts = gather(torch.stack([objective.bank[0], objective.prompts]), selected)
    expected = objective.head(objective.vit(batch.images, prompts).cls, batch.labels)
    own = own_features(objective, batch)
    torch.testing.assert_close(objective.adaptation_loss(batch, own), expected)
    assert not torch.isclose(objective.head(own, batch.labels), expected)


def test_keys_learn_from_the_matching_loss_alone(second):
    objective, batch = second("VC")
    assert reached(objective.matching_loss(batch), objective) == {"keys"}
    matching = objective.keys.grad.clone()
    assert reached(objective(batch), objective) == {"keys", "prompts", "head.rows"}
    torch.testing.assert_close(objective.keys.grad, 0.5 * matching)


def test_the_query_is_the_frozen_cls_token(second, after_one_task, grow):
    objective, _ = second("VC")
    encoder, backbone = after_one_task.encoder, after_one_task.backbone
    pixels = torch.cat([one.pixels for one in encoder.specimens(grow([2, 3]), ())])
    frozen, _ = encoder.tuned(lambda images, _: backbone(images), pixels, encoder.identifying)
    torch.testing.assert_close(objective.queries, frozen[:, 0], atol=5e-3, rtol=0)


@pytest.mark.parametrize(("kind", "weight"), [("VC", 0.5), ("HC", 0.3)])
def test_the_loss_is_the_papers_sum(second, kind, weight):
    objective, batch = second(kind)
    features, queries = own_features(objective, batch), objective.queries[batch.leaves]
    rows = objective.head.rows
    plain = F.cross_entropy(features @ rows[:, :-1].T + rows[:, -1], batch.labels % 2)
    matching = (1 - F.cosine_similarity(queries[:, None, None], objective.keys, dim=-1)).mean()
    expected = plain + weight * objective.adaptation_loss(batch, features) + 0.5 * matching
    torch.testing.assert_close(objective(batch), expected)


def test_unic_h_has_no_keys_and_adapts_to_the_momentum_prompts(second):
    objective, batch = second("HC", routing="none")
    slow = objective.bank[0].flatten(1, 2).expand(len(batch), -1, -1, -1)
    plain = objective.head(own_features(objective, batch), batch.labels)
    adapted = objective.head(objective.vit(batch.images, slow).cls, batch.labels)
    torch.testing.assert_close(objective(batch), plain + 0.3 * adapted)
    assert reached(objective(batch), objective) == {"prompts", "head.rows"}


@pytest.mark.parametrize("cultivars", [[2, 3], [2]])
def test_a_vc_task_leaves_earlier_prompts_keys_and_rows_untouched(after_one_task, grow, cultivars):
    learner = copy.copy(after_one_task)
    pool, rows = copy.deepcopy(learner.pool), learner.classifier.clone()
    learner.learn(unic.Task(grow(cultivars)), calibrate=False)
    assert_same_state({name: tensor[:1] for name, tensor in vars(learner.pool).items()}, vars(pool))
    assert torch.equal(learner.classifier[:2], rows)
    assert learner.pool.owners.tolist() == [0, 1]
    assert learner.classifier[2:].any(dim=1).all()


def test_a_partial_stage_trains_only_its_own_groups_and_rows(teach, grow):
    learner = teach("unic", grow([0, 1, 2]), grow([3, 4]), grow([5, 6]), **PAPER)
    pool, rows = copy.deepcopy(learner.pool), learner.classifier.clone()
    learner.learn(unic.Task(grow([0, 1, 5], stage=1)), calibrate=False)
    assert learner.pool.owners.tolist() == [0, 1, 2, 0, 2]
    moved = (learner.pool.momentum != pool.momentum).flatten(1).any(dim=1)
    assert moved.tolist() == [True, False, True]
    assert (learner.classifier != rows).any(dim=1).nonzero().flatten().tolist() == [0, 1, 5]


def test_a_first_cultivar_that_came_alone_is_trained_with_the_next(teach, grow):
    learner = teach("unic", grow([0]), **PAPER)
    assert not learner.classifier.any()
    learner.learn(unic.Task(grow([1, 2])), calibrate=False)
    assert learner.classifier.any(dim=1).all()


@pytest.mark.parametrize("routing", ["keys", "none", "statistics"])
def test_momentum_prompts_equal_the_prompts_after_the_first_task(teach, grow, routing):
    pool = teach("unic", grow([0, 1]), routing=routing, momentum=0.9999).pool
    assert torch.equal(pool.momentum, pool.latest)


def test_momentum_prompts_follow_each_step(teach, grow):
    learner = teach("unic", grow([0, 1]), **PAPER, momentum=0.9, epochs=1, batch_size=64)
    for stage in (1, 2):  # One step each.
        before = learner.pool
        learner.learn(unic.Task(grow([0, 1], stage=stage)), calibrate=False)
        expected = 0.9 * before.momentum + 0.1 * learner.pool.latest
        torch.testing.assert_close(learner.pool.momentum, expected, atol=1e-6, rtol=0)
        # Adam's first step is as long as the rate, so P went on from P and not from P_mt.
        assert (learner.pool.latest - before.latest).abs().max() == pytest.approx(0.03, rel=0.01)


def test_the_default_momentum_follows_from_the_number_of_steps(second):
    objective, _ = second("HC")
    assert objective.momentum**5 == pytest.approx(math.exp(-0.5))


def test_inference_uses_the_momentum_prompts(after_one_task, grow):
    learner, photo = copy.copy(after_one_task), grow([0], [20])
    [before] = learner.score(photo)
    learner.pool = copy.deepcopy(learner.pool)
    learner.pool.latest.zero_()
    assert (next(learner.score(photo)).scores == before.scores).all()
    learner.pool.momentum.zero_()
    assert (next(learner.score(photo)).scores != before.scores).all()


def test_unic_v_gives_a_new_stage_new_prompts(teach, grow):
    learner = teach("unic", grow([0, 1]), grow([0, 1], stage=1), **PAPER, share_prompts=False)
    assert learner.pool.owners.tolist() == [0, 1]


def test_a_shared_prompt_scores_its_best_key_and_is_selected_once():
    keys = torch.tensor([[[EAST, WEST]], [[EAST, WEST]], [[WEST, [1.0, 1.0]]], [[WEST, NORTH]]])
    selected = select(torch.tensor([EAST]), keys, torch.tensor([0, 0, 1, 1]), groups=2)
    assert selected.tolist() == [[[0, 3]]]


@pytest.mark.parametrize(
    ("keys", "group"),
    [([EAST, WEST, [1.0, 1.0]], 0), ([WEST, EAST, [1.0, 1.0]], 0), ([[1.0, 1.0]] * 2 + [EAST], 1)],
    ids=["an older key", "a newer key", "two fair keys against one good"],
)
def test_only_a_prompts_best_key_counts(keys, group):
    keys = torch.tensor(keys).view(3, 1, 1, 2)
    assert select(torch.tensor([EAST]), keys, torch.tensor([0, 0, 1]), groups=2).item() == group


def test_each_photo_selects_for_itself():
    keys = torch.tensor([[[EAST]], [[NORTH]]])
    selected = select(torch.tensor([EAST, EAST, EAST, NORTH]), keys, torch.arange(2), groups=2)
    assert selected.flatten().tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("keys", "groups"),
    [([[[EAST], [WEST]], [[WEST], [EAST]]], [0, 1]), ([[[WEST]], [[EAST]]], [1, 1])],
    ids=["deep keys choose in each block", "one key chooses for all blocks"],
)
def test_whose_prompts_each_block_gets(keys, groups):
    prompts = torch.arange(8.0).view(2, 2, 1, 2, 1)  # (groups, M, L, N, width)
    selected = select(torch.tensor([EAST]), torch.tensor(keys), torch.arange(2), groups=2)
    expected = torch.stack([prompts[group, block, 0] for block, group in enumerate(groups)])
    assert torch.equal(gather(prompts, selected)[0], expected)


def test_l2p_has_one_key_for_each_long_prompt(teach, grow, after_one_task):
    l2p = teach("unic", grow([0, 1]), **PAPER, deep_keys=False, prompts=4, prompt_length=5).pool
    assert (l2p.keys.shape, l2p.latest.shape) == ((1, 1, 4, 16), (1, 4, 4, 5, 16))
    deep = after_one_task.pool
    assert (deep.keys.shape, deep.latest.shape) == ((1, 4, 20, 16), (1, 4, 20, 1, 16))


def test_adapted_prompts_start_as_real_patches_and_step_in_their_size(teach, grow):
    one_step = PAPER | {"scales": "adapted", "epochs": 1, "batch_size": 64, "learning_rate": 0.1}
    pool = teach("unic", grow([0, 1]), **one_step).pool
    moved = (pool.latest[0] * pool.units[..., None] - pool.start[0]).abs().amax(dim=(1, 2, 3))
    sizes = pool.start[0].square().mean(dim=(1, 2, 3)).sqrt()
    torch.testing.assert_close(moved, 0.1 * sizes, rtol=0.02, atol=0)


def test_deep_prompts_replace_those_of_the_previous_block(after_one_task):
    backbone, generator = after_one_task.backbone, torch.Generator().manual_seed(0)
    images = torch.rand(2, 3, 32, 32, generator=generator)
    prompts = torch.randn(2, 2, 3, 16, generator=generator)
    vit = backbone.vit
    x = vit._pos_embed(vit.patch_embed((images - backbone.mean) / backbone.std))
    x = vit.blocks[0](torch.cat([x, prompts[:, 0]], dim=1))
    x = vit.norm(vit.blocks[1:](torch.cat([x[:, :-3], prompts[:, 1]], dim=1)))
    output = backbone(images, prompts)
    torch.testing.assert_close(output.cls, x[:, 0])
    torch.testing.assert_close(output.features[:, -32:-16], x[:, 1:-3].mean(dim=1))
    torch.testing.assert_close(backbone(images, prompts, taps=False).cls, output.cls)
