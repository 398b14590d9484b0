from dataclasses import replace

import pytest

import unic
from tests.unic.probes import assert_same_state
from unic.evaluation import holdout
from unic.learners import forgetting
from unic.outlines import Outlines
from unic.progress import quiet
from unic.task import Lesson


def forget(learner, photos):
    return forgetting.without(learner, forgetting.as_they_were_learned(learner, photos), quiet)


@pytest.mark.parametrize("quality", ["quick", "plain"])
def test_forgetting_gives_the_model_that_never_saw_the_photos(teach, grow, tmp_path, quality):
    north = [replace(photo, scale=20.0) for photo in grow(range(3), trial="north")]
    south, east = grow([1, 2], stage=1, trial="south"), grow([2], [8, 9], trial="east")
    gone = [*north[:8], *south[:2], *east]  # A whole cultivar, and a whole trial, among them.
    whole = teach("instant", north, south, east, quality=quality, calibrate=True)
    forget(whole, [replace(photo, cultivar="Other", scale=None) for photo in gone]).save(tmp_path)

    left, expected = unic.load(tmp_path), teach("instant", north[8:], south[2:], quality=quality)
    assert_same_state(left.state(), expected.state(), tolerance=2e-3)
    assert holdout.learned(left) == holdout.learned(expected)
    assert len(holdout.learned(whole)) == len(north + south + east)


def test_a_trial_of_another_name_is_found_by_its_cultivar(teach, grow):
    north, south = grow([0], trial="north"), grow([1], trial="south")
    left = forget(teach("instant", north, south), [replace(south[0], trial="north")])
    assert_same_state(left.state(), teach("instant", north, south[1:]).state(), tolerance=2e-3)


def test_a_photo_is_taken_out_only_with_the_outlines_that_it_was_learned_with(teach, grow):
    outlines = Outlines([[(0.1, 0.1), (0.9, 0.1), (0.5, 0.9)]], "user")
    first, second = grow([0], range(2))
    learner = teach("instant", [replace(first, outlines=outlines), second])
    here = [first, replace(second, outlines=outlines)]
    unknown, known = forgetting.as_they_were_learned(learner, here)
    assert (unknown, known.outlines) == (None, None)


def test_a_cultivar_keeps_a_stage_while_any_of_its_photos_may_have_it():
    lesson = Lesson([(0, "V3"), (1, "V3")], {"a": 0, "b": 0, "c": 1}, [])
    restaged = forgetting.restaged(lesson, {"a": "R1", "c": "R1"})
    assert restaged.taught == [(0, "V3"), (0, "R1"), (1, "R1")]
