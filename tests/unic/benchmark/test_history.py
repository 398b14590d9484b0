import itertools

import pytest

from unic.benchmark.history import History, duration
from unic.benchmark.runner import run
from unic.progress import Step, quiet


def test_each_epoch_is_shown_and_is_in_the_result(experiment, tmp_path, capsys):
    history = run(experiment("unic-paper", epochs=2), tmp_path)["history"]
    out, err = capsys.readouterr()
    assert [(one["task"], one["epoch"]) for one in history] == [(1, 1), (1, 2), (2, 1), (2, 2)]
    for one in history:
        assert f"Task {one['task']}/2, epoch {one['epoch']}/2: loss {one['loss']:.4f}," in err
    assert not out


def test_the_time_left_counts_the_later_tasks_by_their_photos(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("time.perf_counter", itertools.count(step=10).__next__)
    watch = History(tmp_path / "history.json", [10, 20]).watching(1, quiet)
    watch(Step("Preparing photos", 0, 10))
    watch(Step("Training", 0, 3, epoch=1, epochs=3))
    watch(Step("Training", 1, 3, 0.5, epoch=1, epochs=3))
    assert "about 80 s of training left" in capsys.readouterr().err  # 2 × 10, and 3 × 20


@pytest.mark.parametrize(
    ("seconds", "said"), [(119, "119 s"), (600, "10 min"), (36_000, "10 h"), (864_000, "10 days")]
)
def test_a_duration_takes_a_unit_that_suits_it(seconds, said):
    assert duration(seconds) == said
