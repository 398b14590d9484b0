from dataclasses import replace

import pytest

from unic import UnicError
from unic.evaluation import Case
from unic.findings import Finding
from unic.purity import Standard, _is_off_type, purity
from unic.tolerances import interval

A, B = "Generated A", "Generated B"


@pytest.fixture(scope="module")
def learner(teach, grow):
    return teach("instant", grow(range(4), range(12)), calibrate=True)


def lot(photos, claim=A):
    return [Case([replace(photo, cultivar=claim)], []) for photo in photos]


@pytest.mark.parametrize("claim", [B, "Never taught"])
def test_untaught_off_types_come_first_and_reject_the_lot(learner, grow, claim):
    found = purity(learner, lot(grow([1], range(20, 30)) + grow([4], [0, 1]), claim))
    assert {one.plant for one in found.plants if one.off_type} == {10, 11}
    assert {one.plant for one in found.plants[:2]} == {10, 11}
    assert (found.allowed, found.accepted) == (1, False)
    assert (found.plants[0].from_cultivar is None) == (claim != B)
    assert replace(found, standard=Standard(0.05)).accepted


def test_a_pure_lot_passes_and_a_uniform_one_of_another_cultivar_does_not(learner, grow):
    pure, swapped = (purity(learner, lot(grow([one], range(20, 30)))) for one in (0, 1))
    assert (pure.accepted, swapped.off_types) == (True, 10)


def test_a_lot_is_refused_if_it_is_small_or_has_two_claims(learner, grow):
    with pytest.raises(UnicError, match="at least 6 plants"):
        purity(learner, lot(grow([0], range(5))))
    with pytest.raises(UnicError, match="one cultivar"):
        purity(learner, lot(grow([0])) + lot(grow([1]), "Other"))


def test_the_standard_gives_upovs_table():
    allowed = {plants: Standard().allows(plants) for plants in (5, 6, 35, 36, 82, 83)}
    assert allowed == {5: 0, 6: 1, 35: 1, 36: 2, 82: 2, 83: 3}


@pytest.mark.parametrize("values", [(0, 0.95), (1, 0.95), (0.01, 1), (float("nan"), 0.95)])
def test_an_impossible_standard_is_refused(values):
    with pytest.raises(UnicError, match="population standard"):
        Standard(*values)


def test_the_exact_interval():
    assert interval(2, 20) == pytest.approx((0.01235, 0.31698), abs=1e-4)
    assert interval(0, 20) == pytest.approx((0, 1 - 0.025 ** (1 / 20)), abs=1e-6)
    assert interval(20, 20) == pytest.approx((0.025 ** (1 / 20), 1), abs=1e-6)


@pytest.mark.parametrize(
    ("distance", "finding", "off_type"),
    [
        (4, "matches", False),
        (6, "matches", True),
        (4, "cannot tell", True),
        (2, "cannot tell", False),
        (0, "does not match", True),
    ],
)
def test_a_plant_that_matches_its_claim_must_lie_further_out(distance, finding, off_type):
    assert _is_off_type(distance, Finding(finding)) == off_type
