"""The speed rows and the GPU checks run, on the CPU and at toy size. Nothing here is timed."""

import pytest
import torch

import unic
from tests.unic.benchmark.running import bench
from unic.benchmark.speed.bench import Figure


@pytest.fixture
def toy(tiny):
    return ["--scale=0.01", "--set=epochs=2", *(f"--set={k}={v}" for k, v in tiny.items())]


def test_the_gpu_command_can_be_rehearsed_on_a_cpu(toy, capsys):
    bench("gpu", "--on-cpu", *toy, "--set=compile=off")
    table = capsys.readouterr().out
    assert "`facet-paper`: steps repeated on resuming | 0 |" in table
    assert "Training `unic-paper` at the paper's recipe" in table


@pytest.mark.parametrize(
    ("rows", "units"),
    [
        ("start import finding training", ["s", "s", "photos/s", "ms", *["photos/s"] * 3]),
        ("sheet finetune", ["× ≤ 2", "× ≤ 0.1", "× ≤ 0.1"]),
    ],
)
def test_rows_give_figures_and_leave_the_users_home_alone(
    rows, units, toy, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("UNIC_HOME", str(tmp_path / "home"))
    bench("speed", *toy, "--rows", *rows.split())
    lines = capsys.readouterr().out.splitlines()
    _, _, *table = [line.strip("| ").split(" | ") for line in lines if "|" in line]
    for (_, measured, target, met, *_), expected in zip(table, units, strict=True):
        number, unit = measured.split(" ", 1)
        value, (wanted, _, most) = float(number.replace(",", "")), expected.partition(" ≤ ")
        assert unit == wanted
        assert value > 0
        assert target == (f"≤ {most} {unit}" if most else "–")
        assert met in (["yes", "no"] if most else ["–"])
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("value", "shown", "met"),
    [(1.4, "1.4 ×", "yes"), (1.41, "1.41 ×", "no"), (1234.5, "1,234 ×", "no")],
)
def test_a_figure_is_set_beside_its_target(value, shown, met):
    assert Figure("Work", value, "×", most=1.4).cells() == ["Work", shown, "≤ 1.4 ×", met, ""]


def test_a_check_that_fails_fails_the_command(toy, monkeypatch):
    monkeypatch.setattr("unic.training.loop._resume", lambda *_: 0)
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
