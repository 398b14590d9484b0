"""The speed rows and the GPU checks run, on the CPU and at toy size. Nothing here is timed."""

import pytest
import torch

import unic
from unic.benchmark.cli import main


@pytest.fixture
def toy(tiny):
    return ["--scale=0.01", "--set=epochs=2", *(f"--set={k}={v}" for k, v in tiny.items())]


def test_the_gpu_command_can_be_rehearsed_on_a_cpu(toy, capsys):
    main(["gpu", "--on-cpu", *toy, "--set=compile=off"], "bench")
    table = capsys.readouterr().out
    assert "`facet-paper`: steps repeated on resuming | 0 |" in table
    assert "Training `unic-paper` at the paper's recipe" in table


def test_rows_give_figures_and_leave_the_users_home_alone(toy, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("UNIC_HOME", str(tmp_path / "home"))
    main(["speed", *toy, "--rows", "start", "import", "finding", "training"], "bench")
    _, _, *rows = [
        line.split(" | ") for line in capsys.readouterr().out.splitlines() if "|" in line
    ]
    assert [row[1].split()[1] for row in rows] == ["s", "s", "photos/s", "ms", *["photos/s"] * 3]
    assert all(float(row[1].split()[0].replace(",", "")) > 0 for row in rows)
    assert not (tmp_path / "home").exists()


def test_a_check_that_fails_fails_the_command(toy, monkeypatch):
    monkeypatch.setattr("unic.training.loop._resume", lambda *_: 0)
    monkeypatch.setattr("unic.benchmark.speed.running.at_the_papers_recipe", lambda _: [])
    with pytest.raises(unic.UnicError, match="failed: `unic-paper`: steps repeated on resuming"):
        main(["gpu", "--on-cpu", *toy, "--set=compile=off"], "bench")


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
        main(arguments, "bench")
