import math

import pytest
import torch

from unic.encoder.layout import Layout
from unic.scoring.sums.experts import Experts
from unic.scoring.sums.statistics import Removal

LAYOUT = Layout({"one": 12, "two": 8}, {"form": 3, "proportion": 1, "size": 1, "conditions": 2})
CULTIVARS = torch.cat(
    [torch.randn(6, LAYOUT.size, generator=torch.Generator().manual_seed(seed)) for seed in (0, 2)]
)
CAMERA = 3 * torch.randn(20, generator=torch.Generator().manual_seed(1))


def leaves(cultivars, seed, camera=False, scaled=True, count=20):
    """Features of two views, and labels. The camera moves each leaf and its conditions."""
    labels = torch.tensor(cultivars).repeat_interleave(count)
    noise = torch.randn(len(labels), 2, LAYOUT.size, generator=torch.Generator().manual_seed(seed))
    features = CULTIVARS[labels, None] + 0.5 * noise
    parts = LAYOUT.split(features)
    parts["conditions"][:] = 0.4 * LAYOUT.split(noise)["conditions"][:, :1] + 6 * camera
    LAYOUT.seen(features).add_(camera * CAMERA)
    if not scaled:
        parts["size"][:] = math.nan
    return features, labels


def taught(**trials):
    experts = Experts.empty(LAYOUT, 0.3, views=2, identifying=1)
    for name, trial in trials.items():
        experts = experts.with_leaves(*trial, name)
    return experts


def scores(experts, features):
    return experts.match(features[:, 0]).scores


OLD, NEW = leaves([0, 1, 2], 1), leaves([3, 4, 5], 2, camera=True, scaled=False)
ASKED, _ = leaves(range(6), 3, camera=True)


def right_through_the_camera(experts, cultivars):
    asked, truth = leaves(cultivars, 3, camera=True)
    return (scores(experts, asked).argmax(dim=1) == truth).float().mean()


def test_a_trials_camera_does_not_stand_in_for_its_cultivars():
    old, new = leaves(range(6), 1), leaves(range(6, 12), 2, camera=True, scaled=False)
    as_one = taught(both=(torch.cat([old[0], new[0]]), torch.cat([old[1], new[1]])))
    assert right_through_the_camera(as_one, range(6)) < 0.4
    assert right_through_the_camera(taught(old=old, new=new), range(6)) > 0.9


def test_a_trial_of_three_cultivars_takes_a_check_to_shed_its_camera():
    """The mean of so few is much their own, so only two thirds of it is taken for the camera's."""
    check = leaves([0], 4, camera=True)
    assert right_through_the_camera(taught(old=OLD, new=NEW), range(3)) > 0.75
    assert right_through_the_camera(taught(old=OLD, new=NEW, check=check), [1, 2]) > 0.9


def test_trials_that_are_alike_cost_nothing():
    later = leaves([3, 4, 5], 2)
    as_one = taught(both=tuple(map(torch.cat, zip(OLD, later, strict=True))))
    asked, _ = leaves(range(6), 3)
    assert torch.allclose(scores(taught(a=OLD, b=later), asked), scores(as_one, asked), atol=1e-4)


def test_any_order_a_merge_and_a_reload_give_one_model():
    whole = taught(old=OLD, new=NEW)
    apart = taught(new=(NEW[0], NEW[1] - 3))
    for other in (
        taught(new=NEW, old=OLD),
        taught(old=OLD).merge(apart, torch.tensor([3, 4, 5])),
        whole.cleared().restored("frozen", whole.state("frozen")),
    ):
        assert torch.allclose(scores(other, ASKED), scores(whole, ASKED), atol=1e-4)


def test_a_trial_and_a_plant_can_be_taken_out():
    more = leaves([0, 4], 4, camera=True, count=3)
    without, whole = taught(old=OLD, new=NEW), taught(old=OLD, new=NEW, more=more)
    expected = scores(without, ASKED)
    assert torch.allclose(scores(whole.without(taught(more=more)), ASKED), expected, atol=1e-4)

    plant = OLD[0][:4]
    [match] = taught(old=OLD).match_without([Removal(0, plant, plant[:, 0])])
    refitted = scores(taught(old=(OLD[0][4:], OLD[1][4:])), plant)
    flattered = scores(taught(old=OLD), plant)
    assert (match.scores - refitted).abs().max() < (flattered - refitted).abs().max() / 3


@pytest.mark.parametrize("scaled", [True, False])
def test_size_counts_only_where_it_is_known(scaled):
    experts = taught(old=OLD, new=NEW)
    asked, _ = leaves([0], 5, scaled=scaled, count=1)
    larger = asked.clone()
    LAYOUT.split(larger)["size"].add_(3)
    moved = (scores(experts, larger) != scores(experts, asked))[0]
    assert moved.tolist() == [scaled] * 3 + [False] * 3


def test_trials_are_confounded_until_each_cultivar_has_met_each_camera():
    assert taught(old=OLD, new=NEW).trials.confounded
    assert not taught(old=OLD, new=leaves([3, 4, 5], 2)).trials.confounded
    assert not taught(old=OLD, again=leaves([0, 1, 2], 2, camera=True)).trials.confounded


def test_the_measures_weigh_less_where_borrowing_draws_the_cosines_together(monkeypatch):
    experts = taught(old=OLD)
    asked, _ = leaves([0], 5, count=1)
    larger = asked.clone()
    LAYOUT.split(larger)["size"].add_(3)
    usual = scores(experts, larger) - scores(experts, asked)
    monkeypatch.setattr(Experts, "borrows", True)
    assert torch.allclose(scores(experts, larger) - scores(experts, asked), usual / 5, atol=1e-5)


def test_the_measures_fade_for_a_leaf_that_was_photographed_otherwise():
    def moved_by_size(camera):
        asked, _ = leaves([0], 5, camera, count=1)
        larger = asked.clone()
        LAYOUT.split(larger)["size"].add_(3)
        return (scores(taught(old=OLD), larger) - scores(taught(old=OLD), asked)).abs().max()

    assert 0 < moved_by_size(camera=True) < moved_by_size(camera=False) / 5
