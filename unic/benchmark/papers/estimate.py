"""Roughly how long runs will take: their passes are counted, and a few are timed on this device."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from unic.backbone import devices
from unic.benchmark.methods import learner_of
from unic.benchmark.runner import Experiment
from unic.learners.facet.settings import FacetSettings
from unic.learners.instant import Instant
from unic.learners.tuning import TuningSettings
from unic.learners.unic.settings import UnicSettings
from unic.leaves.cutouts import cut_out

TIMED_PHOTOS = 4
FORWARD_SHARE = 0.45  # Of a gradient step through frozen weights.
ADAPTED_STEP = 1.2  # A step through FACET's adapters, beside one through prompts.


@dataclass(frozen=True)
class Pace:
    """Seconds for one photo."""

    reading: float
    scoring: float  # A forward pass in fp32.
    stepping: float  # A forward and a backward pass, in the precision of training.


def seconds_left(experiments: Sequence[Experiment], out: Path) -> list[float]:
    """For each, without the tasks that it has finished under `out`."""
    paces: dict[tuple[str, int], Pace] = {}
    left = []
    for experiment in experiments:
        done = experiment.tasks_done(out)
        if done == len(experiment.lessons):
            left.append(0.0)
            continue
        settings = learner_of(experiment.method).configure(experiment.settings)
        network = settings.backbone, settings.image_size
        if network not in paces:
            paces[network] = measured_pace(experiment, settings)
        left.append(sum(_task_seconds(experiment, settings, paces[network])[done:]))
    return left


def _task_seconds(experiment: Experiment, settings: Any, pace: Pace) -> list[float]:
    """Learning each task, and then testing all the tasks so far."""
    tunes = isinstance(settings, TuningSettings)
    once = pace.reading + pace.scoring  # The frozen features, which are then cached.
    again = once if tunes else 0  # A tuned pass.
    tests = [len(task.test) for task in experiment.tasks]
    tests = [sum(tests)] if experiment.method.joint else tests
    seconds = []
    for task, photos in enumerate(experiment.lessons):
        steps = settings.epochs * _steps_worth(settings, task) if tunes else 0
        learning = len(photos) * (once + again + steps * pace.stepping)
        testing = tests[task] * once + sum(tests[: task + 1]) * again
        seconds.append(learning / devices.place()[1] + testing)
    return seconds


def _steps_worth(settings: TuningSettings, task: int) -> float:
    """How many plain steps one step of this method costs. A first task has nothing to protect."""
    if isinstance(settings, FacetSettings):
        return ADAPTED_STEP * (2 + FORWARD_SHARE if task and settings.consistency else 1)
    if isinstance(settings, UnicSettings) and task:
        return {"none": 1, "aca": 1 + FORWARD_SHARE, "apa": 2, "aja": 2}[settings.adaptation]
    return 1


def measured_pace(experiment: Experiment, settings: Any) -> Pace:
    """This loads the backbone, so one that is missing is found before anything is trained."""
    side = settings.image_size
    backbone = Instant.create(backbone=settings.backbone, image_size=side, quality="plain").backbone
    device, usual = backbone.device, TuningSettings()
    count = min(devices.batch_size(device, side), getattr(settings, "batch_size", usual.batch_size))
    images = torch.rand(count, 3, side, side, device=device)
    prompts = torch.zeros(count, 1, UnicSettings.prompts, backbone.width, device=device)
    mixed = getattr(settings, "mixed_precision", usual.mixed_precision)
    dtype = devices.half_precision(device) if mixed else None
    photos = experiment.tasks[0].train[:TIMED_PHOTOS]

    def read() -> None:
        for photo in photos:
            cut_out(photo.path, side, None)

    def score() -> None:
        with torch.no_grad(), devices.exactly():
            backbone(images).cls.cpu()

    def step() -> None:
        with torch.autocast(device.type, dtype, enabled=dtype is not None):
            cls = backbone(images, prompts.requires_grad_(), taps=False).cls
        torch.autograd.grad(cls.sum(), prompts)[0].cpu()

    return Pace(_seconds(read) / len(photos), _seconds(score) / count, _seconds(step) / count)


def _seconds(work: Callable[[], None]) -> float:
    work()  # The first time is slower.
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
