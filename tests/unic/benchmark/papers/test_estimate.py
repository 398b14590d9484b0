"""The passes are counted at a pace that the test gives."""

import pytest

from unic.benchmark.papers import estimate
from unic.benchmark.papers.estimate import Pace, seconds_left
from unic.benchmark.runner import run


@pytest.fixture
def at_pace(monkeypatch):
    return lambda **pace: monkeypatch.setattr(estimate, "measured_pace", lambda *_: Pace(**pace))


def test_steps_are_counted_by_photo_epoch_and_method(experiment, at_pace, tmp_path):
    at_pace(reading=0, scoring=0, stepping=1)
    names = "fecam", "l2p++", "joint", "unic-v"
    runs = [experiment(name, **({} if name == "fecam" else {"epochs": 10})) for name in names]
    task = 10 * len(runs[0].tasks[0].train)
    assert seconds_left(runs, tmp_path) == pytest.approx([0, 2 * task, 2 * task, 2.45 * task])


def test_a_tuned_method_tests_every_earlier_task_again(experiment, at_pace, tmp_path):
    at_pace(reading=0.5, scoring=0.5, stepping=0)
    frozen, tuned = experiment("fecam"), experiment("l2p")
    train, test = len(frozen.tasks[0].train), len(frozen.tasks[0].test)
    assert seconds_left([frozen, tuned], tmp_path) == [2 * (train + test), 4 * train + 5 * test]


def test_finished_tasks_take_no_time(experiment, at_pace, tmp_path):
    at_pace(reading=0, scoring=0, stepping=1)
    one, ended = experiment("l2p"), []

    def stop_in_the_second_task(step):
        ended.append(step.loss is not None)
        if sum(ended) == 2:
            raise KeyboardInterrupt

    [whole] = seconds_left([one], tmp_path)
    with pytest.raises(KeyboardInterrupt):
        run(one, tmp_path, stop_in_the_second_task)
    assert seconds_left([one], tmp_path) == [whole / 2]
    run(one, tmp_path)
    assert seconds_left([one], tmp_path) == [0]
