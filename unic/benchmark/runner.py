"""One method on one sequence of tasks, saved after each task so that it can be resumed."""

import dataclasses
import hashlib
import json
import platform
import shutil
import sys
import time
import uuid
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from unic import checkpoint
from unic.backbone.devices import describe, gather, place
from unic.benchmark.datasets import Dataset
from unic.benchmark.fingerprints import fingerprint
from unic.benchmark.methods import Method, learner_of
from unic.encoder.cache import FeatureCache
from unic.evaluation import metrics
from unic.evaluation.holdout import is_right
from unic.files.staging import staged
from unic.learners import load_as
from unic.learners.base import Learner
from unic.learners.tuning import TuningLearner
from unic.progress import Progress, quiet
from unic.task import Photo, Task


@dataclass(frozen=True)
class Experiment:
    title: str  # The data and protocol.
    name: str  # The method, with any settings that the user changed.
    method: Method
    settings: dict[str, Any]
    seed: int
    tasks: list[Dataset]

    @cached_property
    def code(self) -> str:
        return fingerprint(learner_of(self.method))

    @cached_property
    def key(self) -> str:
        """Differs whenever the result could, so that only the same run is ever resumed."""
        photos = [
            [
                (photo.digest, photo.cultivar, photo.stage, photo.plant, photo.trial, photo.scale)
                for photo in some
            ]
            for task in self.tasks
            for some in (task.train, task.test)
        ]
        text = json.dumps(
            [self.title, self.name, self.code, self.settings, self.seed, photos], default=_named
        )
        return hashlib.sha256(text.encode()).hexdigest()[:16]


def run(experiment: Experiment, out: Path, progress: Progress = quiet) -> dict[str, Any]:
    """The experiment's result, which is also written under `out`. A finished one is only read."""
    file = out / "runs" / f"{experiment.key}.json"
    work = file.with_suffix("")
    if file.exists():
        print(f"Reused the result of the same code, settings and photos: {file}", file=sys.stderr)
        file.touch()  # Tables show each method's latest.
        return json.loads(file.read_bytes())
    learner, record = _resume(experiment, work)
    tasks = experiment.tasks
    lessons = [task.train for task in tasks]
    if experiment.method.joint:
        lessons = [[photo for photos in lessons for photo in photos]]
    for number in range(len(learner.lessons), len(lessons)):
        start = time.perf_counter()
        learner.learn(Task(lessons[number]), progress, work / "epochs", calibrate=False)
        record["seconds"] += time.perf_counter() - start
        met = tasks if experiment.method.joint else tasks[: number + 1]
        accuracies, routings = zip(*(_test(learner, t.test, progress) for t in met), strict=True)
        record["matrix"].append(accuracies)
        record["routing"] = None if None in routings else fmean(routings)
        record["peak_mb"] = max(record["peak_mb"], _peak_mb(learner.backbone.device))
        if place()[0] == 0:
            with staged(work / f"state-{number:04}") as draft:
                learner.save(draft / "model")
                (draft / "record.json").write_text(json.dumps(record))
            shutil.rmtree(work / f"state-{number - 1:04}", ignore_errors=True)
    result = _result(experiment, learner, record)
    if gather(place()[0])[0] == place()[0]:  # The first process, once all have finished.
        with staged(file) as draft:
            draft.write_text(json.dumps(result, indent=1))
        shutil.rmtree(work)
    return result


def _named(setting: object) -> str:
    """A backbone that is given as a module has no name, so its run is never reused."""
    return str(setting) if isinstance(setting, Path) else uuid.uuid4().hex


def _resume(experiment: Experiment, work: Path) -> tuple[Learner, dict[str, Any]]:
    cls, cache = learner_of(experiment.method), FeatureCache(work / "features")
    if state := max(work.glob("state-*"), default=None):
        print(f"Resumed from {state}", file=sys.stderr)
        model, record = state / "model", json.loads((state / "record.json").read_bytes())
        return load_as(cls, model, checkpoint.read_manifest(model), cache=cache), record
    seeded = {"seed": experiment.seed} if hasattr(cls.Settings, "seed") else {}
    return cls.create(cache=cache, **seeded | experiment.settings), {
        "matrix": [],
        "seconds": 0,
        "peak_mb": 0,
    }


def _test(learner: Learner, photos: list[Photo], progress: Progress) -> tuple[float, Any]:
    """Top-1, and the share of prompts or contexts that came from the right group, in percent."""
    right, routed = [], []
    for scored in learner.score(photos, progress):
        label = learner.labels.get(scored.photo.cultivar)
        right.append(100 * is_right(learner, scored))
        routes = scored.routes
        if label is None or not isinstance(learner, TuningLearner):
            continue
        if routes is not None and routes.shape[1] > 1:
            routed.append(100 * float(routes[:, learner.home_of(scored.photo)].mean()))
    return fmean(right), fmean(routed) if routed else None


def _peak_mb(device: torch.device) -> float:
    """Of the GPU where one is used, else of this process; 0 on Windows, which lacks `resource`."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device) / 1e6
    if sys.platform == "win32":
        return 0
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _result(experiment: Experiment, learner: Learner, record: dict[str, Any]) -> dict[str, Any]:
    matrix = record["matrix"]
    return record | {
        "title": experiment.title,
        "method": experiment.name,
        "seed": experiment.seed,
        "code": experiment.code,
        "faa": metrics.final_average(matrix),
        "caa": None if experiment.method.joint else metrics.cumulative_average(matrix),
        "forgetting": metrics.forgetting(matrix) if len(matrix) > 1 else None,
        "model_mb": sum(tensor.nbytes for tensor in learner.state().values()) / 1e6,
        "settings": dataclasses.asdict(learner.settings),
        "backbone": dataclasses.asdict(learner.backbone.origin),
        "tasks": [task.cultivars for task in experiment.tasks],
        "device": describe(learner.backbone.device),
        "versions": {"python": platform.python_version(), "checkpoint_format": checkpoint.FORMAT}
        | {package: version(package) for package in ("torch", "timm", "numpy", "pillow")},
    }
