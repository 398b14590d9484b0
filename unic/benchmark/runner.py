"""One method on one sequence of tasks, saved after each task so that it can be resumed."""

import dataclasses
import hashlib
import json
import platform
import re
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from filelock import FileLock, Timeout

from unic import checkpoint
from unic.backbone.devices import describe, gather, place
from unic.benchmark import kept, predictions
from unic.benchmark.datasets import Dataset
from unic.benchmark.fingerprints import fingerprint
from unic.benchmark.history import History, say
from unic.benchmark.methods import Method, learner_of
from unic.encoder.cache import FeatureCache
from unic.errors import UnicError
from unic.evaluation import metrics
from unic.files.staging import staged
from unic.learners import load_as
from unic.learners.base import Learner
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
    protocol: str = "vc"
    data: str = ""  # A digest of all the photos and their order, from which each seed draws.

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

    @property
    def lessons(self) -> list[list[Photo]]:
        """The photos that are learned together."""
        each = [task.train for task in self.tasks]
        return [[photo for photos in each for photo in photos]] if self.method.joint else each

    @property
    def model(self) -> str:
        """Where the last model is kept, within the folder of results."""
        method = re.match(r"[\w+-]*", self.name.replace(":", "-"))
        assert method
        return f"models/{method[0]}-seed{self.seed}-{self.key}"

    def result_in(self, out: Path) -> Path:
        return out / "runs" / f"{self.key}.json"

    def tasks_done(self, out: Path) -> int:
        file = self.result_in(out)
        if file.exists():
            return len(self.lessons)
        saved = (
            n for n in range(len(self.lessons) + 1) if _state(file.with_suffix(""), n).exists()
        )
        return max(saved, default=0)


def run(experiment: Experiment, out: Path, progress: Progress = quiet) -> dict[str, Any]:
    """The experiment's result, which is also written under `out`. A finished one is only read."""
    file = experiment.result_in(out)
    if file.exists():
        return _reused(experiment, out)
    with _alone(lock := file.with_suffix(".lock")):
        result = _train(experiment, out, progress)
    if place()[0] == 0:
        lock.unlink(missing_ok=True)
    return result


def _reused(experiment: Experiment, out: Path) -> dict[str, Any]:
    file = experiment.result_in(out)
    say(f"Reused the result of the same code, settings and photos: {file}")
    result = json.loads(file.read_bytes()) | {"data": experiment.data}
    if not (out / experiment.model).exists():
        say("Its model has been deleted. To train it again, delete that result too.")
        result.pop("model", None)
    with staged(file) as draft:  # Tables show each method's latest.
        draft.write_text(json.dumps(result, indent=1))
    return result


@contextmanager
def _alone(file: Path) -> Iterator[None]:
    """Of the processes that share a run, the first holds its lock."""
    lock = FileLock(file)
    try:
        if place()[0] == 0:
            lock.acquire(blocking=False)
    except Timeout:
        raise UnicError(f"Another command is doing this run in {file.parent}.") from None
    try:
        yield
    finally:
        lock.release()


def _train(experiment: Experiment, out: Path, progress: Progress) -> dict[str, Any]:
    file = experiment.result_in(out)
    work = file.with_suffix("")
    learner, record = _resume(experiment, work)
    lessons = experiment.lessons
    history = History(work / "history.json", list(map(len, lessons)))
    for number in range(len(learner.lessons) + 1, len(lessons) + 1):
        start, watched = time.perf_counter(), history.watching(number, progress)
        learner.learn(Task(lessons[number - 1]), watched, work / "epochs", calibrate=False)
        record["seconds"] += time.perf_counter() - start
        met = experiment.tasks if experiment.method.joint else experiment.tasks[:number]
        guesses = [predictions.guesses(learner, task.test, progress) for task in met]
        record["matrix"].append(list(map(predictions.accuracy, guesses)))
        record["routing"] = predictions.routing(guesses)
        record["peak_mb"] = max(record["peak_mb"], _peak_mb(learner.backbone.device))
        if place()[0] == 0:
            with staged(_state(work, number)) as draft:
                learner.save(draft / "model")
                predictions.write(guesses, draft / predictions.FILE)
                (draft / "record.json").write_text(json.dumps(record))
            shutil.rmtree(_state(work, number - 1), ignore_errors=True)
        say(f"Task {number}/{len(lessons)}: mean accuracy {fmean(record['matrix'][-1]):.1f}%")
    result = _result(experiment, learner, record | {"history": history.epochs})
    if gather(place()[0])[0] == place()[0]:  # The first process, once all have finished.
        kept.keep(_state(work, len(lessons)), type(learner), result, out / experiment.model)
        with staged(file) as draft:
            draft.write_text(json.dumps(result, indent=1))
        shutil.rmtree(work)
    say(f"The model and its predictions are in {out / experiment.model}")
    return result


def _state(work: Path, tasks: int) -> Path:
    return work / f"state-{tasks:04}"


def _named(setting: object) -> str:
    """A backbone that is given as a module has no name, so its run is never reused."""
    return str(setting) if isinstance(setting, Path) else uuid.uuid4().hex


def _resume(experiment: Experiment, work: Path) -> tuple[Learner, dict[str, Any]]:
    cls, cache = learner_of(experiment.method), FeatureCache(work / "features")
    if state := max(work.glob("state-*"), default=None):
        say(f"Resumed from {state}")
        model, record = state / "model", json.loads((state / "record.json").read_bytes())
        return load_as(cls, model, checkpoint.read_manifest(model), cache=cache), record
    seeded = {"seed": experiment.seed} if hasattr(cls.Settings, "seed") else {}
    return cls.create(cache=cache, **seeded | experiment.settings), {
        "matrix": [],
        "seconds": 0,
        "peak_mb": 0,
    }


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
        "learner": f"{type(learner).__module__}:{type(learner).__qualname__}",
        "model": experiment.model,
        "protocol": experiment.protocol,
        "seed": experiment.seed,
        "code": experiment.code,
        "data": experiment.data,
        "faa": metrics.final_average(matrix),
        "caa": None if experiment.method.joint else metrics.cumulative_average(matrix),
        "forgetting": metrics.forgetting(matrix) if len(matrix) > 1 else None,
        "model_mb": sum(tensor.nbytes for tensor in learner.state().values()) / 1e6,
        "settings": dataclasses.asdict(learner.settings),
        "backbone": dataclasses.asdict(learner.backbone.origin),
        "tasks": [task.cultivars for task in experiment.tasks],
        "stages": [task.stages for task in experiment.tasks],
        "test_photos": [len(task.test) for task in experiment.tasks],
        "device": describe(learner.backbone.device),
        "versions": {"python": platform.python_version(), "checkpoint_format": checkpoint.FORMAT}
        | {package: version(package) for package in ("torch", "timm", "numpy", "pillow")},
    }
