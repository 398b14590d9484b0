"""`bench run`: methods × seeds on one protocol."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import active_children, get_context, parent_process
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from unic.backbone.devices import place
from unic.benchmark import methods, protocols, results
from unic.benchmark.datasets import Dataset, Splitter, digest_of
from unic.benchmark.history import say
from unic.benchmark.runner import Experiment, run
from unic.benchmark.study import Study
from unic.errors import UnicError
from unic.progress import terminal


def compare(study: Study, out: Path) -> None:
    with joined_processes():
        rank, processes = place()
        runs = conduct(study, out, apart=processes == 1)
    if rank == 0:
        print(f"{results.matrices(runs)}\n\n{results.summary(runs)}")
        print(f"\n{results.models(runs, out)}")


def conduct(study: Study, out: Path, apart: bool = False) -> list[dict[str, Any]]:
    """Runs that are kept `apart` have a process each."""
    dataset, order = _read(study)
    experiments = list(_experiments(study, dataset, order))
    out.mkdir(parents=True, exist_ok=True)
    (out / "order.txt").write_text("\n".join(order) + "\n", encoding="utf-8")
    run_one = run_apart if apart and len(experiments) > 1 else run_here
    runs = [run_one(experiment, out) for experiment in experiments]
    if place()[0] == 0:
        results.write(results.read_runs(out), out)
    return runs


def experiments_of(study: Study) -> list[Experiment]:
    """In the order of `conduct`'s results."""
    return list(_experiments(study, *_read(study)))


def _read(study: Study) -> tuple[Dataset, list[str]]:
    """The photos, and the order in which their cultivars are taught."""
    if isinstance(study.data, str | Path):
        dataset = protocols.read_for(study.protocol, Path(study.data))
    else:
        dataset = Dataset(*map(list, study.data)).without_copies()
    order = None if study.order is None else str(study.order)
    return dataset, protocols.class_order(dataset, order)


def _experiments(study: Study, dataset: Dataset, order: list[str]) -> Iterator[Experiment]:
    if study.preset not in (None, *methods.PRESETS):
        raise UnicError(f"There is no preset {study.preset!r}. Give short or paper.")
    if "seed" in study.settings and len(study.seeds) > 1:
        raise UnicError("The setting seed would give every run the same one. Give only --seeds.")
    for flag, count in (("--tasks", study.tasks), ("--photos", study.photos)):
        if count is not None and count < 1:
            raise UnicError(f"{flag} must be 1 or more.")
    own, splitter, data = study.settings, Splitter(study.settings), digest_of([dataset], order)
    for seed in study.seeds:
        photos = _photos(dataset, splitter, study, seed)
        tasks = protocols.sequence(
            study.protocol, photos, order, study.tasks, study.stages, study.first
        )
        for asked in study.methods:
            name, method = methods.find(asked, study.preset)
            settings = methods.settings_for(method, study.preset, own, len(tasks))
            methods.learner_of(method).configure(settings)  # Refuse now, not after hours.
            changes = (f"{k}={type(v).__name__ if callable(v) else v}" for k, v in own.items())
            name = " ".join([name, *changes])
            yield Experiment(study.title, name, method, settings, seed, tasks, study.protocol, data)


def run_here(experiment: Experiment, out: Path) -> dict[str, Any]:
    say(f"{experiment.title}: {experiment.name}, seed {experiment.seed}")
    with terminal() as progress:
        return run(experiment, out, progress)


def run_apart(experiment: Experiment, out: Path) -> dict[str, Any]:
    """In a process of its own, so that its peak memory is its own too."""
    others = active_children()
    with ProcessPoolExecutor(1, get_context("spawn"), _end_with_the_parent) as pool:
        try:
            return pool.submit(run_here, experiment, out).result()
        except BaseException:  # Or leaving the pool would wait for the training to end.
            for child in active_children():
                if child not in others:
                    child.terminate()
            raise


def _end_with_the_parent() -> None:
    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def joined_processes() -> Iterator[None]:
    """Under `torchrun`, which sets these variables."""
    if several := int(os.environ.get("WORLD_SIZE", 1)) > 1:
        if torch.cuda.is_available():
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        dist.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
    yield
    if several:
        dist.destroy_process_group()


def _photos(dataset: Dataset, splitter: Splitter, study: Study, seed: int) -> Dataset:
    """With `--validate`, the test split is replaced by training photos that are not learned."""
    dataset = splitter.tested(dataset)
    if not study.photos:
        return splitter.tested(dataset, study.validate, seed)
    dataset, spare = dataset.thinned(study.photos, seed)
    return (
        Dataset(dataset.train, splitter.apart(spare, dataset.train)) if study.validate else dataset
    )
