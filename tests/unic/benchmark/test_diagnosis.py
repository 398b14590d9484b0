"""The diagnosis of Unic's prompts."""

import torch

from tests.unic.benchmark.running import bench, table
from unic import checkpoint
from unic.benchmark import diagnosis, kept, predictions
from unic.benchmark.runner import run
from unic.learners import load_as
from unic.progress import quiet


def test_every_form_is_tested_three_ways(folder, on_tiny, tmp_path, capsys):
    bench("diagnose", folder, "--tasks", 2, "--set", "epochs=1", *on_tiny, "--out", tmp_path)
    shown = capsys.readouterr().out
    assert shown.strip() == (tmp_path / "diagnosis.md").read_text(encoding="utf-8").strip()
    overall, by_task = (table(one) for one in shown.strip().split("\n\n"))
    rows = {name.split()[0]: row for name, row in overall.items() if "epochs=1" in name}
    assert tuple(rows) == diagnosis.METHODS
    for name, row in overall.items():
        if "epochs=1" in name:
            _, _, _, own_prompts, within = row
            assert float(within) >= float(own_prompts)
            assert abs(sum(map(float, by_task[name])) / 2 - float(within)) < 0.11
    _, faa, _, own_prompts, _ = rows["first-prompts"]  # It has one set of prompts to choose from.
    assert faa == own_prompts


def test_told_the_task_a_model_takes_only_its_prompts(experiment, tmp_path):
    one = experiment("unic-paper")
    model = tmp_path / run(one, tmp_path)["model"]
    told = load_as(diagnosis.ToldTheTask, model, checkpoint.read_manifest(model))
    told.pool.keys.copy_(told.pool.keys.flip(0))  # It must not go by its keys.
    guesses = [predictions.guesses(told, task.test, quiet) for task in one.tasks]
    assert predictions.routing(guesses) == 100


def test_the_first_prompts_serve_later_tasks_unchanged(experiment, tmp_path):
    def prompts(method, tasks):
        one = experiment(method)
        del one.tasks[tasks:]
        return kept.load(tmp_path / run(one, tmp_path)["model"]).pool.momentum

    assert torch.equal(prompts("first-prompts", 1), prompts("first-prompts", 2))
    assert not torch.equal(prompts("sequential", 1), prompts("sequential", 2))
