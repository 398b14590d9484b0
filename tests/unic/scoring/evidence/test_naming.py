from dataclasses import replace

import numpy as np
import pytest

from unic import UnicError
from unic.scoring.evidence.judge import UNTESTED
from unic.scoring.evidence.naming import DISAGREE, OUTSIDE, UNLIKE, answer
from unic.scoring.evidence.spreads import Spread


@pytest.mark.parametrize(
    ("best", "verdict", "more"),
    [(0.6, "identified", 0), (0.48, "uncertain", 2), (0.3, "unknown", 0)],
)
def test_a_clear_lead_is_no_name_unless_it_beats_a_stranger(judge, plant, best, verdict, more):
    said = answer(judge(), plant([best, 0, 0, 0]))
    assert (said.verdict, said.cultivar, said.more_leaves) == (verdict, "A", more)
    assert sum(one.probability for one in said.candidates) + said.untaught == pytest.approx(1)


@pytest.mark.parametrize(("best", "verdict"), [(0.49, "identified"), (0.41, "unknown")])
def test_more_leaves_of_the_same_kind_settle_it(judge, plant, best, verdict):
    leaf = [best, 0, 0, 0]
    assert answer(judge(), plant(leaf)).verdict == "uncertain"
    assert answer(judge(), plant(leaf, leaf, leaf)).verdict == verdict


def test_no_leaves_are_asked_for_past_seven_or_where_none_would_help(judge, plant, fit):
    leaf = [0.45, 0, 0, 0]
    asked = [answer(judge(), plant(*[leaf] * count)).more_leaves for count in range(1, 9)]
    assert asked == [2, 1, 2, 1, 2, 1, 0, 0]
    look_alikes = judge(usual=replace(fit, strangers=Spread(0.59, 0.001, 0.009)))
    assert answer(look_alikes, plant(leaf)).more_leaves == 0


def test_the_shortlist_is_as_long_as_its_coverage_needs(judge, plant):
    names, leaf = "ABCDEFGH", [0.6, 0.59, 0.58, 0.56, 0.54, 0.53, 0.51, 0.3]
    one, three = (answer(judge(names), plant(*[leaf] * count)) for count in (1, 3))
    assert ("".join(one.shortlist), "".join(three.shortlist)) == ("ABCDEFG", "ABCD")
    assert (one.coverage, len(one.candidates)) == (0.9, 5)
    assert "tested on other plants" in one.notes[-1]


@pytest.mark.parametrize("changes", [{"covered": [0, 1]}, {"among": 2}, {"usual": None}])
def test_no_coverage_is_claimed_that_was_not_tested(judge, plant, changes):
    said = answer(judge(**changes), plant([0.6, 0.59, 0, 0]))
    assert (said.verdict, said.coverage, said.shortlist[:2]) == ("uncertain", None, ["A", "B"])


@pytest.mark.parametrize("best", [0.3, 0.45, 0.48])
def test_a_list_never_makes_a_leaf_surer_of_being_taught(judge, plant, best):
    leaf = plant([best, best - 0.02, 0, 0])
    free, listed = (answer(judge(), leaf, judge().allowed(among)) for among in (None, ["A", "C"]))
    assert listed.untaught == free.untaught
    assert listed.verdict == free.verdict != "identified"


def test_a_listed_cultivar_that_was_tested_gives_no_certainty_that_the_best_lacks(judge, plant):
    partly, leaf = judge(covered=[0, 2, 3]), plant([0.6, 0.61, 0, 0])
    free, listed = (answer(partly, leaf, partly.allowed(among)) for among in (None, ["A", "C"]))
    assert (listed.cultivar, listed.verdict, listed.untaught) == ("A", "uncertain", free.untaught)


def test_a_list_decides_between_look_alikes(judge, plant):
    leaf = plant([0.6, 0.61, 0, 0])
    assert answer(judge(), leaf).verdict == "uncertain"
    said = answer(judge(), leaf, judge().allowed(["A", "C"]))
    assert (said.verdict, [one.cultivar for one in said.candidates]) == ("identified", ["A", "C"])


def test_a_leaf_from_outside_the_list_is_not_forced_onto_it(judge, plant):
    said = answer(judge(), plant([0.55, 0.7, 0, 0]), judge().allowed(["A", "C"]))
    assert (said.verdict, said.outside.cultivar, said.notes) == ("uncertain", "B", [OUTSIDE])
    assert said.probability < 0.05
    with pytest.raises(UnicError, match="has not learned Z"):
        judge().allowed(["A", "Z"])


def test_one_variety_is_one_candidate(judge, plant):
    said = answer(judge(varieties=[[0, 1]]), plant([0.6, 0.61, 0, 0]))
    assert (said.verdict, said.cultivar, said.name) == ("identified", "B", "A = B")
    assert len(said.candidates) == 3


def test_leaves_that_are_named_differently_give_no_name(judge, plant):
    said = answer(judge(), plant(*[[0.7, 0, 0, 0]] * 4, [0, 0.7, 0, 0]))
    assert (said.verdict, said.shortlist, said.notes) == ("uncertain", ["A", "B"], [DISAGREE])


def test_it_is_never_sure_of_a_cultivar_that_it_was_not_tested_on(judge, plant):
    partly = judge(covered=[1, 2, 3])
    assert answer(partly, plant([0, 0.7, 0, 0])).verdict == "identified"
    said = answer(partly, plant([0.7, 0, 0, 0]))
    assert (said.verdict, said.more_leaves, said.probability <= 0.5) == ("uncertain", 0, True)
    assert "1 of its 4 cultivars" in said.notes[0]


@pytest.mark.parametrize(("remoteness", "verdict"), [(1, "uncertain"), (3, "unknown")])
def test_an_untested_model_still_refuses_another_crop(judge, plant, remoteness, verdict):
    said = answer(judge(usual=None, covered=[]), plant([0.9, 0, 0, 0], remoteness=remoteness))
    assert (said.verdict, said.cultivar, said.notes) == (verdict, "A", [UNTESTED])


@pytest.fixture
def elsewhere(fit):
    lower = replace(fit, own=Spread(0.4, 0.001, 0.009), strangers=Spread(0.1, 0.001, 0.009))
    return {"elsewhere": lower, "unlike_from": 4}


@pytest.mark.parametrize(
    ("best", "strangeness", "verdict"),
    [(0.35, 1, "unknown"), (0.35, 4.2, "uncertain"), (0.35, 6, "identified"), (0, 6, "uncertain")],
)
def test_photographed_otherwise_is_not_the_same_as_not_one_of_yours(
    judge, plant, elsewhere, best, strangeness, verdict
):
    said = answer(judge(**elsewhere), plant([best, -1, -1, -1], strangeness=strangeness))
    assert (said.verdict, UNLIKE in said.notes) == (verdict, verdict == "uncertain")


def test_where_cultivars_came_with_different_cameras_both_fits_must_agree(judge, plant, elsewhere):
    wary = judge(confounded=True, **elsewhere)
    verdicts = [answer(wary, plant([best, -1, -1, -1])).verdict for best in (0.1, 0.35, 0.6)]
    assert verdicts == ["unknown", "uncertain", "identified"]


def test_the_learners_scores_rank_and_the_frozen_sums_give_the_evidence(judge, plant):
    leaf = replace(plant([0.2, 0.7, 0, 0]), scores=np.array([[9.0, 0, 0, 0]]))
    said = answer(judge(), leaf)
    assert (said.cultivar, said.verdict == "identified") == ("A", False)
