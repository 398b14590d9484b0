from dataclasses import replace

import pytest

from tests.unic.spoiling import blurred, saved_again
from unic import UnicError
from unic.evaluation import Case
from unic.findings import Finding
from unic.purity import Ranked, Standard, purity
from unic.scoring.photo_answers import REPEATED
from unic.tolerances import interval
from unic.verification import verify

A, B = "Generated A", "Generated B"


@pytest.fixture(scope="module")
def learner(teach, grow):
    return teach("instant", grow(range(3), range(12)), calibrate=True)


def lot(photos, claim=A, leaves=1):
    claimed = [replace(photo, cultivar=claim) for photo in photos]
    return [Case(claimed[first : first + leaves], []) for first in range(0, len(photos), leaves)]


def test_untaught_off_types_come_first_and_reject_the_lot(learner, grow):
    own = lot(grow([1], range(20, 30)), B)
    first = purity(learner, own + lot(grow([5], [0, 3]), B))
    assert first.decision == "undecided"
    assert {(one.plant, one.more_leaves) for one in first.undecided} == {(10, 2), (11, 2)}
    found = purity(learner, own + lot(grow([5], range(6)), B, leaves=3))
    assert {one.plant for one in found.plants if one.off_type} == {10, 11}
    assert {one.plant for one in found.plants[:2]} == {10, 11}
    assert (found.allowed, found.decision) == (1, "reject")
    assert replace(found, standard=Standard(0.05)).accepted


def test_a_lot_of_an_untaught_claim_is_only_ranked(learner, grow):
    found = purity(learner, lot(grow([1], range(20, 30)) + grow([5], [0, 1]), "Never taught"))
    assert {one.plant for one in found.plants[:2]} == {10, 11}
    assert (found.decision, found.off_types, found.plants[0].from_cultivar) == (
        "undecided",
        0,
        None,
    )
    assert not any(one.more_leaves for one in found.plants)


@pytest.mark.parametrize(("cultivar", "decision"), [(0, "accept"), (1, "reject"), (5, "reject")])
def test_a_uniform_lot_passes_only_as_what_it_is(learner, grow, cultivar, decision):
    assert purity(learner, lot(grow([cultivar], range(20, 38)), leaves=3)).decision == decision


def test_blurred_photos_ask_for_a_retake_and_reject_nothing(learner, grow, tmp_path):
    photos = grow([0], range(20, 30))
    plants = lot(photos[2:] + [blurred(photo, tmp_path) for photo in photos[:2]])
    found = purity(learner, plants)
    assert (found.decision, found.off_types) == ("undecided", 0)
    assert {(one.plant, one.more_leaves) for one in found.undecided} >= {(8, 1), (9, 1)}
    for one in found.undecided:
        more = grow([0], range(30 + 2 * one.plant, 32 + 2 * one.plant))
        plants[one.plant] = Case([*plants[one.plant].photos, *more], [])
    assert purity(learner, plants).accepted


def test_one_leaf_vouches_only_once(learner, grow, tmp_path):
    [photo] = grow([0], [20])
    copies = [photo, *(saved_again(photo, tmp_path, level) for level in range(5))]
    found = purity(learner, lot(copies))
    assert (found.decision, len(found.undecided)) == ("undecided", 5)
    assert verify(learner, lot(copies, leaves=6))[0].leaves == 1
    [alone], [together] = (
        learner.identify([one.path for one in some], one_plant=True) for some in ([photo], copies)
    )
    assert (len(together.leaves), together.notes) == (1, [REPEATED])
    assert together.probability == pytest.approx(alone.probability)


def test_a_small_lot_is_never_accepted(learner, grow):
    own, other = (purity(learner, lot(grow([one], range(20, 26)), leaves=3)) for one in (0, 1))
    assert (own.decision, other.decision) == ("undecided", "reject")


def test_a_lot_has_one_claim(learner, grow):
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
    ("finding", "status", "more"),
    [
        (Finding("matches", probability=0.98, leaves=1), "true to type", 0),
        (Finding("matches", probability=0.9, leaves=1), "undecided", 2),
        (Finding("matches", probability=0.9, leaves=7), "undecided", 0),
        (Finding("matches", probability=0.2, leaves=1, rank=2), "undecided", 0),
        (Finding("matches", probability=0.99, leaves=1, independent=False), "undecided", 0),
        (Finding("suspect", probability=0.05, leaves=3, more_leaves=2), "undecided", 2),
        (Finding("does not match", probability=0.01, leaves=1), "off-type", 0),
    ],
)
def test_a_plant_is_true_to_type_only_when_that_is_shown(finding, status, more):
    plant = Ranked(0, 0, 0, 0, finding)
    assert (plant.status, plant.more_leaves) == (status, more)
