"""`bench diagnose`: whether Unic's prompts learn, and whether its keys then find them.

Every model is tested three ways: as it is; with each photo given its own task's prompts, as if
the keys were never wrong; and with only that task's cultivars to choose from as well. The last
is figure 4 of the Unic paper, with `first-prompts` as its PT*.
"""

from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from unic import checkpoint
from unic.benchmark import compare
from unic.benchmark.datasets import Dataset
from unic.benchmark.results import Run, markdown, spread
from unic.benchmark.study import Study
from unic.learners import load_as
from unic.learners.base import Learner
from unic.learners.unic.learner import Unic
from unic.scoring.scorer import Leaves
from unic.scoring.scores import Scored

METHODS = ("unic-paper", "unic-without-aca", "l2p++", "unic-untuned", "first-prompts")


class ToldTheTask(Unic):
    """Reads each photo's label, to give it the prompts of the task that taught it."""

    def selection(self, leaves: Leaves) -> Tensor:
        return self.all_of(torch.tensor([self.home_of(photo) for photo in leaves.photos]))


def diagnose(study: Study, out: Path) -> None:
    runs = compare.conduct(study, out)
    by_method: dict[str, list[Run]] = {}
    for experiment, run in zip(compare.experiments_of(study), runs, strict=True):
        told = _told_the_task(out / experiment.model, experiment.tasks)
        by_method.setdefault(run["method"], []).append(run | told)
    tables = f"{_overall(by_method)}\n\n{_by_task(by_method)}\n"
    (out / "diagnosis.md").write_text(tables, encoding="utf-8")
    print(tables)


def _told_the_task(model: Path, tasks: list[Dataset]) -> Run:
    learner = load_as(ToldTheTask, model, checkpoint.read_manifest(model))
    scored = [list(learner.score(task.test)) for task in tasks]
    among_all = [_top1(learner, own, learner.cultivars) for own in scored]
    within = [_top1(learner, own, task.cultivars) for own, task in zip(scored, tasks, strict=True)]
    return {"own_prompts": fmean(among_all), "within": fmean(within), "within_each": within}


def _top1(learner: Learner, photos: list[Scored], names: list[str]) -> float:
    """Among these cultivars, in percent."""
    labels = [learner.labels[name] for name in names]
    best = [names[one.scores.mean(axis=0)[labels].argmax()] for one in photos]
    return 100 * fmean(name == one.photo.cultivar for name, one in zip(best, photos, strict=True))


def _overall(by_method: dict[str, list[Run]]) -> str:
    columns = {
        "faa": "FAA",
        "routing": "Routing",
        "own_prompts": "With the true task's prompts",
        "within": "Within the true task",
    }
    rows = [
        [method, len(seeds), *(spread([run[key] for run in seeds], 1) for key in columns)]
        for method, seeds in by_method.items()
    ]
    return markdown(["Method", "Seeds", *columns.values()], rows)


def _by_task(by_method: dict[str, list[Run]]) -> str:
    rows = []
    for method, seeds in by_method.items():
        tasks = zip(*(run["within_each"] for run in seeds), strict=True)
        rows.append([method, *(spread(list(task), 1) for task in tasks)])
    numbers = range(1, len(rows[0]))
    return markdown(["Within the true task", *(f"Task {number}" for number in numbers)], rows)
