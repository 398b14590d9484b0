from dataclasses import replace

import pytest

from tests.unic.probes import assert_same_state, leaves_learned
from unic import Task
from unic.learners import course
from unic.progress import quiet


@pytest.fixture
def round_of(tmp_path):
    def taught(learner, tasks, earlier=(), first_time=(), progress_of=lambda _: quiet):
        tasks = {key: Task(photos) for key, photos in tasks.items()}
        return course.teach(learner, tasks, earlier, set(first_time), progress_of, tmp_path)

    return taught


def test_scores_known_cultivars_before_learning_them(teach, grow, round_of):
    swapped = [replace(photo, cultivar="Generated A") for photo in grow([1], [20, 21])]
    tasks = {7: grow([0, 1]), 8: grow([0, 1], [8, 9]) + swapped + grow([2])}
    taught = round_of(teach("instant"), tasks, first_time=[7, 8])
    assert taught.before == {8: (4, 6)}


@pytest.mark.parametrize(("method", "lessons"), [("instant", 1), ("unic", 2)])
def test_a_rebuild_keeps_tasks_apart_only_where_order_matters(
    teach, grow, round_of, method, lessons
):
    learner = teach(method)
    tasks = {1: grow([0, 1], trial="2025"), 2: grow([2, 3], trial="2026")}
    assert round_of(learner, tasks).before == {}
    assert len(learner.lessons) == lessons
    assert_same_state(learner.state(), teach(method, *tasks.values()).state(), tolerance=1e-3)


def test_earlier_photos_calibrate_but_are_not_learned_again(teach, grow, round_of):
    earlier, new = grow([0, 1, 2]), grow([3])
    learner = teach("instant", earlier)
    taught = round_of(learner, {2: new}, earlier)
    assert leaves_learned(learner.frozen) == [6, 6, 6, 6]
    assert {result.photo for result in taught.sample} == {*earlier, *new}
    assert (learner.calibration.photos, len(learner.calibration.covered)) == (24, 4)


def test_photos_that_an_imported_model_knows_count_once(teach, grow, round_of):
    learner = teach("instant", grow([0, 1]))
    taught = round_of(learner, {1: grow([0, 1]), 2: grow([1], range(8))}, first_time=[1, 2])
    assert leaves_learned(learner.frozen) == [6, 8]
    assert taught.before == {2: (2, 2)}


def test_each_task_and_the_calibration_report_to_their_own_callback(teach, grow, round_of):
    heard = set()

    def progress_of(key):
        return lambda step: heard.add((key, step.activity))

    learner = teach("unic", epochs=1, holdout=0.5)
    round_of(learner, {1: grow([0, 1]), 2: grow([2, 3])}, progress_of=progress_of)
    assert {key for key, activity in heard if activity == "Training"} == {1, 2}
    calibrating = {activity for key, activity in heard if key is None}
    assert calibrating == {"Testing itself", "Testing itself on strangers"}
