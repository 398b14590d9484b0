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
    assert (true.outcome, false.outcome) == ("matches", "does not match")
    assert true.probability > 0.5 > 0.05 > false.probability
    assert (untaught.outcome, untaught.probability) == ("cultivar not in the model", None)
    assert all(one.looks_like == B and one.independent for one in (true, false, untaught))


@pytest.mark.parametrize(("stage", "outcome"), [("R9", "cannot tell"), (None, "does not match")])
def test_no_mismatch_is_called_at_a_stage_never_taught(learner, grow, stage, outcome):
    [finding] = verify(learner, [Case(claiming(A, grow([1], range(20, 23)), stage=stage), [])])
    assert finding.outcome == outcome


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
    assert finding.outcome == "cannot tell"
    assert reason in finding.reason


def test_a_plant_learned_under_a_wrong_tag_cannot_vouch_for_itself(teach, grow):
    wrong = claiming(A, grow([1], [20, 21]))
    learner = teach("instant", grow(range(4), range(12)) + wrong, calibrate=True)
    apart, within = verify(learner, [Case(wrong, without=wrong), Case(wrong, without=[])])
    assert (apart.independent, within.independent) == (True, False)
    assert (apart.looks_like, apart.outcome != "matches") == (B, True)
    assert apart.probability < within.probability / 2


def test_a_plant_that_took_part_in_gradient_steps_is_not_independent(teach, grow):
    learner, plant = teach("unic", grow([0, 1]), holdout=0, epochs=1), grow([0], [0, 1])
    [finding] = verify(learner, [Case(plant, without=plant)])
    expected = learner.judge.probabilities(np.mean(scores(learner, plant), axis=0))[0]
    assert (finding.independent, finding.probability) == (False, pytest.approx(expected))
