import copy
from dataclasses import replace

import numpy as np
import pytest

from tests.unic.probes import scores
from unic.evaluation.holdout import Case
from unic.verification import verify

A, B = "Generated A", "Generated B"


@pytest.fixture(scope="module")
def learner(teach, grow):
    return teach("instant", grow(range(4), range(12)), calibrate=True)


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


@pytest.mark.parametrize(
    ("claim", "changes", "reason"),
    [
        (A, {"scale": 0.1}, f"cannot separate it from {B}"),
        (B, {"scale": 0.1}, "cannot separate it from"),
        (B, {"unknown_below": 1}, "unlike any"),
        (A, None, "too few photos"),
    ],
    ids=["a close second", "a close first", "a stranger", "uncalibrated"],
)
def test_cannot_tell(learner, grow, claim, changes, reason):
    learner = copy.copy(learner)
    learner.calibration = changes and replace(learner.calibration, **changes)
    [finding] = verify(learner, [Case(claiming(claim, grow([1], range(20, 23))), [])])
    assert finding.finding == "cannot tell"
    assert reason in finding.reason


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
    expected = learner.judge.probabilities(np.mean(scores(learner, plant), axis=0))[0]
    assert (finding.independent, finding.probability) == (False, pytest.approx(expected))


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


def test_an_unlikely_claim_is_suspect_before_it_is_a_mismatch(learner, grow):
    learner = copy.copy(learner)
    learner.calibration = replace(learner.calibration, mismatch_below=0, identified_from=2)
    [found] = verify(learner, [Case(claiming(A, grow([1], range(20, 23))), [])])
    assert (found.finding, found.looks_like) == ("suspect", B)


def test_one_leaf_a_cultivar_gives_the_claims_rank(teach, grow):
    learner, leaf = teach("instant", grow(range(4), [0]), calibrate=True), grow([1], [20])
    true, false = verify(learner, [Case(claiming(name, leaf), []) for name in (B, A)])
    assert (true.finding, true.rank, false.rank > 1) == ("cannot tell", 1, True)
    assert "ranks 1 of 4. That is only a hint" in true.reason


def test_a_claim_matches_any_accession_of_its_variety(learner, grow):
    [found] = verify(learner.grouped([[A, B]]), [Case(claiming(A, grow([1], [20, 21])), [])])
    assert (found.finding, found.looks_like, found.rank) == ("matches", A, 1)


@pytest.mark.parametrize(("unlike_from", "finding"), [(99, "does not match"), (0, "cannot tell")])
def test_weak_scores_from_another_camera_prove_no_mismatch(teach, grow, unlike_from, finding):
    learner = teach("instant", grow(range(3), range(8)), calibrate=True, quality="quick")
    weak = replace(learner.calibration.elsewhere, unknown_below=9, unlike_from=unlike_from)
    learner.calibration = replace(learner.calibration, elsewhere=weak)
    [found] = verify(learner, [Case(claiming(A, grow([1], range(20, 23))), [])])
    assert found.finding == finding
