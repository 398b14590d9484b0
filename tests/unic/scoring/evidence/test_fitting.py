"""On simulated scores, whose true spreads and rates are known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unic.scoring.evidence import abilities, fitting
from unic.scoring.evidence.calibration import Calibration
from unic.scoring.evidence.fitting import Plant
from unic.scoring.evidence.spreads import Spread, evidence, of_strangers
from unic.scoring.evidence.summary import good_for

spreads = st.builds(Spread, st.floats(-1, 1), st.floats(0, 0.1), st.floats(1e-4, 0.1))


@pytest.fixture
def simulated(plant):
    """Plants of five leaves among eight cultivars, which score `lead` more for their own."""

    def plants(lead, seed, count=120):
        rng = np.random.default_rng(seed)
        scores = rng.normal(0, 0.05, (count, 1, 8)) + rng.normal(0, 0.1, (count, 5, 8))
        scores[np.arange(count), :, np.arange(count) % 8] += lead
        return [Plant(number % 8, plant(*own)) for number, own in enumerate(scores)]

    return plants


def test_the_variance_is_split_between_plants_and_their_leaves():
    rng = np.random.default_rng(0)
    spread = Spread.of(list(0.5 + rng.normal(0, 0.1, (500, 1)) + rng.normal(0, 0.2, (500, 4))))
    assert (spread.mean, spread.between, spread.within) == pytest.approx((0.5, 0.01, 0.04), rel=0.2)


def test_one_leaf_of_each_plant_leaves_half_of_the_variance_to_the_plants():
    spread = Spread.of(list(np.random.default_rng(0).normal(0, 0.1, (50, 1))))
    assert spread.between == pytest.approx(spread.within)


@given(spreads, spreads, st.integers(1, 9))
def test_a_better_fit_is_never_less_evidence(own, strangers, leaves):
    found = [evidence(score, leaves, own, strangers) for score in np.linspace(-2, 2, 41)]
    assert np.isfinite(found).all() and (np.diff(found) > -1e-6).all()


def test_few_cultivars_are_wary_of_what_their_own_say_of_strangers():
    own, left_out = Spread(0.5, 0.002, 0.02), Spread(0, 0.001, 0.005)
    three, twenty = (of_strangers(left_out, own, count).mean for count in (3, 20))
    assert of_strangers(None, own, 2).mean > three > 3 * twenty > 0
    nearer_and_wider_than_chance = Spread(0.4, 0.01, 0.02)
    assert of_strangers(nearer_and_wider_than_chance, own, 3) == nearer_and_wider_than_chance


@pytest.mark.parametrize("count", [1, 3, 5])
def test_the_shortlist_covers_new_plants_as_stated(simulated, count):
    fit = fitting.fit(simulated(0.15, seed=0), simulated(0, seed=1), "plants")
    new = fitting.sets_of(simulated(0.15, seed=2, count=400), count)
    means = [(label, leaves.scores.mean(axis=0)) for label, leaves in new]
    held = [scores.max() - scores[label] <= fit.gap_for(count) for label, scores in means]
    assert 0.87 < np.mean(held) < 0.95


def test_the_scale_makes_probabilities_that_come_true(simulated):
    fit = fitting.fit(simulated(0.2, seed=0), simulated(0, seed=1), "plants")
    assert fit.scale == pytest.approx(0.2 / (0.05**2 + 0.1**2), rel=0.15)


def test_a_flawless_sample_does_not_give_certainty(plant):
    own = [Plant(n % 2, plant([1 - n % 2, n % 2])) for n in range(20)]
    assert 1 / (1 + np.exp(-fitting.fit(own, [], "leaves").scale)) == pytest.approx(
        0.976, abs=0.005
    )


def test_the_abilities_tell_a_good_model_from_a_poor_one(simulated, judge):
    words = {}
    for lead in (0.6, 0.1):
        own, strangers = simulated(lead, seed=0, count=24), simulated(0, seed=1, count=24)
        fitted = judge("ABCDEFGH", usual=fitting.fit(own, strangers, "plants"))
        measured = abilities.measure(fitted, own, strangers)
        assert [one.leaves for one in measured] == [1, 3, 5]
        assert max(one.strangers_named for one in measured) < 0.05
        words[lead] = good_for(replace(fitted.calibration, abilities=measured), 8)
    for job in ("Naming a plant", "Noticing a stranger"):
        assert words[0.6][job].startswith("Good from") and words[0.1][job].startswith("Poor")


def test_an_earlier_calibration_speaks_for_the_cultivars_that_only_it_covers(fit):
    earlier = Calibration(2, fit, covered=[0, 1, 2], among=3, photos=60)
    lower = replace(fit, own=replace(fit.own, mean=0.4), gaps=[0.2])
    newer = Calibration(2, lower, covered=[3], among=4, photos=20)
    both = earlier.joined(newer)
    assert (both.covered, both.among, both.usual.gap_for(5)) == ([0, 1, 2, 3], 4, 0.2)
    assert both.usual.own.mean == pytest.approx(0.55)
    assert both.usual.own.between > 5 * fit.own.between
    assert earlier.joined(everything := replace(newer, covered=[0, 1, 2, 3])) == everything
    assert earlier.joined(Calibration(among=4)) == earlier
    assert (both.photos, both.joined(newer).photos) == (80, 80)
