"""A run's last model: an ordinary saved model, with its predictions and its result beside it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from unic import checkpoint
from unic.benchmark import predictions, protocols
from unic.benchmark.history import say
from unic.benchmark.methods import Method, learner_of
from unic.benchmark.results import Run, markdown
from unic.errors import UnicError
from unic.evaluation.holdout import learned
from unic.files.staging import staged
from unic.learners import LEARNERS, load_as, name_of
from unic.learners.base import Learner
from unic.progress import terminal
from unic.task import Photo

RESULT = "result.json"


def keep(state: Path, learner: type[Learner], result: Run, folder: Path) -> None:
    """Copy the model and the predictions that the last task left in `state`."""
    shutil.rmtree(folder, ignore_errors=True)  # The same, from a run that was stopped just here.
    with staged(folder) as draft:
        shutil.copytree(state / "model", draft)
        # A subclass has its parent's name, under which it would open as another method.
        manifest = replace(checkpoint.read_manifest(draft), method=name_of(learner))
        checkpoint.write_manifest(draft, manifest)
        shutil.copyfile(state / predictions.FILE, draft / predictions.FILE)
        (draft / RESULT).write_text(json.dumps(result, indent=1))


def load(folder: Path) -> Learner:
    """A class from a notebook cannot be imported, and must have been registered."""
    trained_by: str = _result_in(folder)["learner"]
    manifest = checkpoint.read_manifest(folder)
    learner = learner_of(Method(LEARNERS.get(manifest.method, trained_by)))
    return load_as(learner, folder, manifest)


def retest(folder: Path, data: Path, out: Path | None) -> None:
    """`bench test`: print a kept model's accuracy on each of its tasks."""
    result = _result_in(folder)
    dataset = protocols.read_for(result["protocol"], data)
    learner = load(folder)
    seen = learned(learner)
    if not dataset.test:
        say("With no test split, all unlearned photos are tested. The run may have tested fewer.")
    photos = dataset.test or [photo for photo in dataset.train if photo.digest not in seen]
    known = [photo for photo in photos if photo.cultivar in learner.labels]
    if not known:
        raise UnicError(f"{data} has no photos of the model's cultivars that it has not learned.")
    known = _at_taught_stages(known, result) or known
    if left_out := len(photos) - len(known):
        say(f"Left out {left_out:,} photos of cultivars or stages that the model lacks.")
    with terminal() as progress:
        tasks = [predictions.guesses(learner, some, progress) for some in _by_task(known, result)]
    if out:
        with staged(out) as draft:
            predictions.write(tasks, draft)
    accuracies = {n: predictions.accuracy(task) for n, task in enumerate(tasks, 1) if task}
    rows = [[n, len(tasks[n - 1]), f"{accuracy:.1f}"] for n, accuracy in accuracies.items()]
    rows.append(["Mean (FAA)", len(known), f"{fmean(accuracies.values()):.1f}"])
    print(markdown(["Task", "Photos", "Top-1"], rows))


def _result_in(folder: Path) -> Run:
    try:
        return json.loads((folder / RESULT).read_bytes())
    except (OSError, ValueError):
        raise UnicError(
            f"{folder} is not a model that the benchmark kept: it has no readable {RESULT}. "
            "Give one of the folders under `models` in a run's --out."
        ) from None


def _at_taught_stages(photos: list[Photo], result: Run) -> list[Photo]:
    tasks = zip(result["tasks"], result["stages"], strict=True)
    taught = {(name, stage) for names, stages in tasks for name in names for stage in stages}
    return [one for one in photos if not one.stage or (one.cultivar, one.stage) in taught]


def _by_task(photos: list[Photo], result: Run) -> list[list[Photo]]:
    """Each goes with the task that taught its cultivar at its stage, or else with the latest."""
    taught: dict[str, list[int]] = {}
    for task, cultivars in enumerate(result["tasks"]):
        for cultivar in cultivars:
            taught.setdefault(cultivar, []).append(task)
    tasks: list[list[Photo]] = [[] for _ in result["tasks"]]
    for photo in photos:
        own = taught[photo.cultivar]
        at_its_stage = [task for task in own if photo.stage in result["stages"][task]]
        tasks[(at_its_stage or own)[-1]].append(photo)
    return tasks
