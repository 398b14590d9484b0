"""The speed rows and the GPU checks run, on the CPU and at toy size. Nothing here is timed."""

from itertools import accumulate
from types import SimpleNamespace

import pytest
import torch

import unic
from tests.unic.benchmark.running import bench
from unic.benchmark.speed import steps
from unic.benchmark.speed.bench import Figure


@pytest.fixture
def toy(tiny):
    return ["--scale=0.01", "--set=epochs=2", *(f"--set={k}={v}" for k, v in tiny.items())]


def test_the_gpu_command_can_be_rehearsed_on_a_cpu(toy, capsys):
    bench("gpu", "--on-cpu", *toy, "--set=compile=off")
    table = capsys.readouterr().out
    assert "`facet-paper`: steps repeated on resuming | 0 |" in table
    assert "`instant` at its defaults on the CPU in fp32: scores apart | 0 %" in table
    assert "The segmenter on the CPU: masks apart | 0 %" in table
    assert "Training `unic-paper` at the paper's recipe" in table


def printed_rows(capsys):
    lines = capsys.readouterr().out.splitlines()
    return [line.strip("| ").split(" | ") for line in lines if "|" in line][2:]


def test_rows_give_figures_and_leave_the_users_home_alone(toy, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("UNIC_HOME", str(tmp_path / "home"))
    bench("speed", *toy, "--rows", "start", "import", "finding", "training")
    units = ["s", "s", "photos/s", "ms", *["photos/s"] * 3]
    for (_, measured, target, met, *_), expected in zip(printed_rows(capsys), units, strict=True):
        number, unit = measured.split(" ", 1)
        assert float(number.replace(",", "")) > 0
        assert (unit, target, met) == (expected, "–", "–")
    assert not (tmp_path / "home").exists()


def test_a_ratio_is_ours_over_the_baselines_and_is_judged_by_its_target(toy, monkeypatch, capsys):
    """The work is done, and the clock is told what it took."""
    taken = iter([*[3, 2] * 6, 2, 10, 40])  # Six rounds of two sheets; instant; finetune, twice.

    def seconds(work):
        work()
        return next(taken)

    for module in ("bench", "library"):
        monkeypatch.setattr(f"unic.benchmark.speed.{module}.seconds", seconds)
    bench("speed", *toy, "--rows", "sheet", "finetune")
    assert [row[1:4] for row in printed_rows(capsys)] == [
        ["1.5 ×", "≤ 2 ×", "yes"],
        ["0.2 ×", "≤ 0.1 ×", "no"],
        ["0.05 ×", "≤ 0.1 ×", "yes"],
    ]


def test_a_step_is_set_against_the_bare_one_that_follows_it(toy, monkeypatch, capsys):
    """The work is done, and the clock is told what it took. The first pair only warms up."""
    clock = accumulate([0, 90, 1, *[3, 2] * steps.STEPS])
    monkeypatch.setattr(steps, "time", SimpleNamespace(process_time=lambda: next(clock)))
    monkeypatch.setattr(steps, "half_precision", lambda _: None)
    monkeypatch.setattr(steps, "NETWORK", "vit_tiny_patch16_224")
    bench("speed", *toy, "--rows", "step")
    [row] = printed_rows(capsys)
    assert row[1:4] == ["1.5 ×", "≤ 1.05 ×", "no"] and "6 pairs from 1.50 to 1.50" in row[4]


@pytest.mark.parametrize(
    ("value", "shown", "met"),
    [(1.4, "1.4 ×", "yes"), (1.41, "1.41 ×", "no"), (1234.5, "1,234 ×", "no")],
)
def test_a_figure_is_set_beside_its_target(value, shown, met):
    assert Figure("Work", value, "×", most=1.4).cells() == ["Work", shown, "≤ 1.4 ×", met, ""]


def test_a_check_that_fails_fails_the_command(toy, monkeypatch):
    monkeypatch.setattr("unic.training.loop._resume", lambda *_: 0)
    monkeypatch.setattr(
        "unic.benchmark.speed.checks._segmenter_on_the_cpu", lambda _: Figure("", 0, "")
    )
    monkeypatch.setattr("unic.benchmark.speed.table.at_the_papers_recipe", lambda _: [])
    with pytest.raises(unic.UnicError, match="failed: `unic-paper`: steps repeated on resuming"):
        bench("gpu", "--on-cpu", *toy, "--set=compile=off")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gpu"], "no CUDA device"),
        (["speed", "--set=epoch=2"], "No method has a setting 'epoch'"),
        (["speed", "--scale=0"], "--scale must be above 0"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(arguments, message, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(unic.UnicError, match=message):
        bench(*arguments)
