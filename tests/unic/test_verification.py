from dataclasses import replace

import pytest

from tests.unic.spoiling import blurred, doubted
from unic.answers import ADVICE
from unic.evaluation.holdout import Case
from unic.verification import verify

A, B = "Generated A", "Generated B"


@pytest.fixture(scope="module")
def learner(teach, grow):
    return teach("instant", grow(range(3), range(12)), calibrate=True)


def claiming(cultivar, photos, **changes):
    return [replace(photo, cultivar=cultivar, **changes) for photo in photos]


def test_a_finding_for_each_claim_in_order(learner, grow):
    plant = grow([1], range(20, 23))
    claims = [claiming(name, plant) for name in (B, A, "Merlot")]
    true, false, untaught = verify(learner, [Case(photos, []) for photos in claims])
    assert (true.finding, false.finding) == ("matches", "does not match")
    assert true.probability > 0.5 > 0.05 > false.probability
    assert (untaught.finding, untaught.probability) == ("cultivar not in the model", None)
    assert all(one.looks_like == B and one.independent for one in (true, false, untaught))


@pytest.mark.parametrize(("stage", "outcome"), [("R9", "suspect"), (None, "does not match")])
def test_no_mismatch_is_called_at_a_stage_never_taught(learner, grow, stage, outcome):
    [finding] = verify(learner, [Case(claiming(A, grow([1], range(20, 23)), stage=stage), [])])
    assert finding.finding == outcome


def test_an_untaught_plant_does_not_pass_as_its_nearest(learner, grow):
    plant = grow([5], range(20, 23))
    [nearest] = learner.identify([photo.path for photo in plant], one_plant=True)
    [finding] = verify(learner, [Case(claiming(nearest.cultivar, plant), [])])
    assert (nearest.verdict, finding.finding) == ("unknown", "does not match")


def test_a_poor_photo_and_a_doubtful_outline_count_for_nothing(learner, grow, tmp_path):
    [own], others = grow([0], [20]), claiming(A, grow([1], [20, 21]))
    poor = [blurred(others[0], tmp_path), doubted(learner, others[1])]
    alone, beside, *only = verify(
        learner, [Case([own], []), Case([own, *poor], []), *(Case([one], []) for one in poor)]
    )
    assert (beside.finding, beside.leaves) == (alone.finding, alone.leaves) == ("matches", 1)
    for found, advice in zip(only, ("blurred", "doubtful_outline"), strict=True):
        assert (found.finding, found.reason, found.more_leaves) == (
            "cannot tell",
            ADVICE[advice],
            1,
        )


def test_a_photo_that_is_given_three_times_is_one_leaf(learner, grow):
    once, thrice = verify(learner, [Case(grow([0], [20]) * times, []) for times in (1, 3)])
    assert thrice.leaves == 1 and thrice.probability == pytest.approx(once.probability)


def test_a_plant_learned_under_a_wrong_tag_cannot_vouch_for_itself(teach, grow):
    wrong = claiming(A, grow([1], [20, 21]))
    learner = teach("instant", grow(range(4), range(12)) + wrong, calibrate=True)
    apart, within = verify(learner, [Case(wrong, without=wrong), Case(wrong, without=[])])
    assert (apart.independent, within.independent) == (True, False)
    assert (apart.looks_like, apart.finding != "matches") == (B, True)
    assert apart.probability < within.probability / 2


def test_a_plant_that_took_part_in_gradient_steps_is_not_independent(teach, grow):
    learner, plant = teach("unic", grow([0, 1]), holdout=0, epochs=1), grow([0], [0, 1])
    [finding] = verify(learner, [Case(plant, without=plant)])
    assert (finding.independent, finding.rank) == (False, 1)


@pytest.mark.parametrize(
    ("own", "others", "expected", "strays"),
    [(8, 2, "mixed", 2), (2, 1, "mixed", 1), (9, 1, "matches", 1), (10, 0, "matches", 0)],
)
def test_a_plot_is_mixed_once_errors_cannot_explain_its_strays(
    learner, grow, own, others, expected, strays
):
    plot = grow([0], range(20, 20 + own)) + claiming(A, grow([1], range(20, 20 + others)))
    [found] = verify(learner, [Case(plot, [])])
    assert (found.finding, found.leaves) == (expected, own + others)
    assert [(one.photo, one.looks_like) for one in found.strays] == [
        (own + i, B) for i in range(strays)
    ]


def test_leaves_that_are_each_another_cultivar_do_not_match(learner, grow):
    [found] = verify(learner, [Case(claiming(A, grow([1, 2], [20])), [])])
    assert (found.finding, found.reason.count("looks like")) == ("does not match", 2)


def test_one_leaf_a_cultivar_gives_the_claims_rank(teach, grow):
    learner, leaf = teach("instant", grow(range(4), [0]), calibrate=True), grow([1], [20])
    true, false = verify(learner, [Case(claiming(name, leaf), []) for name in (B, A)])
    assert (true.finding, true.rank, false.rank > 1) == ("cannot tell", 1, True)
    assert "ranks 1 of 4." in true.reason


def test_a_claim_matches_any_accession_of_its_variety(learner, grow):
    [found] = verify(learner.grouped([[A, B]]), [Case(claiming(A, grow([1], [20, 21])), [])])
    assert (found.finding, found.looks_like, found.rank) == ("matches", A, 1)
