from dataclasses import replace

import numpy as np
import pytest

from unic import UnicError
from unic.scoring.evidence.calibration import Calibration
from unic.scoring.evidence.judge import UNCALIBRATED, Judge

FITTED = Calibration(
    scale=20, unknown_below=0.3, identified_from=0.9, mismatch_below=0.01, photos=50, cultivars=4
)
JUDGE = Judge(list("ABCD"), FITTED, default_scale=1)


def answer(*leaves, among=None, judge=JUDGE):
    return judge.combine(np.array(leaves), np.ones((len(leaves), 2)), judge.allowed(among))


@pytest.mark.parametrize(
    ("scores", "verdict", "shortlist"),
    [
        ([0.1, 0.8, 0.0, 0.0], "identified", ""),
        ([0.75, 0.8, 0.0, 0.0], "uncertain", "BA"),
        ([0.76, 0.8, 0.0, 0.78], "uncertain", "BDA"),
        ([-0.5, 0.29, -0.5, -0.5], "unknown", ""),
    ],
)
def test_verdicts(scores, verdict, shortlist):
    given = answer(scores)
    assert (given.verdict, given.cultivar, "".join(given.shortlist)) == (verdict, "B", shortlist)
    assert not given.notes


def test_gives_the_five_best_candidates_with_their_shares_of_all():
    given = answer(np.log(np.arange(1, 8)), judge=Judge(list("ABCDEFG"), None, default_scale=1))
    assert [one.cultivar for one in given.candidates] == list("GFEDC")
    assert [28 * one.probability for one in given.candidates] == pytest.approx([7, 6, 5, 4, 3])


def test_a_list_of_cultivars_can_settle_a_doubt():
    given = answer([0.75, 0.8, 0.0, 0.0], among=["A", "C"])
    assert (given.verdict, [one.cultivar for one in given.candidates]) == ("identified", ["A", "C"])
    assert given.probability == pytest.approx(1)


def test_a_list_without_the_likeliest_cultivar_does_not_force_an_identification():
    given = answer([0.4, 0.9, 0.0, 0.0], among=["A", "C"])
    assert (given.verdict, given.cultivar) == ("uncertain", "A")
    assert "outside the list" in given.notes[0]
    assert (given.outside.cultivar, given.probability < 0.05) == ("B", True)


def test_a_list_has_no_say_in_whether_a_leaf_is_a_stranger():
    taught, stranger = (answer([0.1, best, 0, 0], among=["A", "C"]) for best in (0.9, 0.2))
    assert (taught.verdict, taught.outside.cultivar) == ("uncertain", "B")
    assert (stranger.verdict, stranger.outside) == ("unknown", None)


def test_accessions_of_one_variety_share_an_answer():
    judge = replace(JUDGE, varieties=[[0, 1]])
    given = answer([0.79, 0.8, 0, 0], [0.8, 0.79, 0, 0], among=["A", "C"], judge=judge)
    assert (given.verdict, given.name, given.leaves_disagree) == ("identified", "A = B", False)
    assert [(one.cultivar, one.name) for one in given.leaves[0].candidates] == [
        ("B", "A = B"),
        ("C", "C"),
    ]


def test_a_list_may_name_only_learned_cultivars():
    with pytest.raises(UnicError, match="has not learned X, Y"):
        JUDGE.allowed(["A", "Y", "X"])


def test_doubtful_leaves_of_one_plant_can_be_sure_together():
    given = answer([0.8, 0.78, 0.0, 0.0], [0.8, 0.0, 0.78, 0.0])
    assert [leaf.verdict for leaf in given.leaves] == ["uncertain", "uncertain"]
    assert (given.verdict, given.cultivar, given.leaves_disagree) == ("identified", "A", False)


def test_leaves_identified_as_different_cultivars_are_never_outvoted():
    a, b = [0.9, 0.0, 0.0, 0.0], [0.0, 0.9, 0.0, 0.0]
    given = answer(a, a, a, b)
    assert (given.verdict, given.cultivar, given.shortlist) == ("uncertain", "A", ["A", "B"])
    assert "disagree" in given.notes[0]


@pytest.mark.parametrize("best", [0.9, 0.01])
def test_without_calibration_it_is_always_uncertain_and_says_why(best):
    given = answer([best, -9, -9, -9], judge=replace(JUDGE, calibration=None))
    assert (given.verdict, given.cultivar, given.notes) == ("uncertain", "A", [UNCALIBRATED])


@pytest.mark.parametrize(("each", "verdict"), [(9, "uncertain"), (10, "identified")])
def test_a_model_needs_twenty_photos_to_be_sure(teach, grow, each, verdict):
    learner = teach("instant", grow([0, 1], range(each)), calibrate=True)
    paths = [photo.path for photo in grow([1], range(20, 23))]
    [given] = learner.identify(paths, one_plant=True)
    assert (given.verdict, given.cultivar) == (verdict, learner.cultivars[1])
