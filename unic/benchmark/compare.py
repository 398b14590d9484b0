"""`bench run`: methods × seeds on one protocol."""

import os
import sys
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from unic.backbone.devices import place
from unic.benchmark import methods, protocols, results
from unic.benchmark.datasets import Dataset, Splitter
from unic.benchmark.runner import Experiment, run
from unic.progress import terminal
from unic.settings import assignments


def compare(options: Namespace) -> None:
    _join_processes()
    dataset = protocols.read_for(options.protocol, options.folder)
    order = protocols.class_order(dataset, options.order)
    own = assignments(options.set)
    experiments, splitter = [], Splitter(own)
    for seed in options.seeds:
        photos = _photos(dataset, splitter, options, seed)
        tasks = protocols.sequence(options.protocol, photos, order, options.tasks, options.stages)
        for asked in options.methods:
            name, method = methods.find(asked, options.preset)
            settings = methods.settings_for(method, options.preset, own)
            methods.learner_of(method).configure(settings)  # Refuse now, not after hours.
            name = " ".join([name, *(f"{key}={value}" for key, value in own.items())])
            experiments.append(Experiment(_title(options), name, method, settings, seed, tasks))
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "order.txt").write_text("\n".join(order) + "\n", encoding="utf-8")
    if len(experiments) == 1 or place()[1] > 1:
        runs = [_run(experiment, options.out) for experiment in experiments]
    else:  # A process for each run, so that each has a peak memory of its own.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            runs = [pool.submit(_run, one, options.out).result() for one in experiments]
    if place()[0] == 0:
        results.write(results.read_runs(options.out), options.out)
        print(f"{results.matrices(runs)}\n\n{results.summary(runs)}")
    if dist.is_available() and dist.is_initialized():
        dist.destroy_process_group()


def _run(experiment: Experiment, out: Path) -> dict[str, Any]:
    print(f"{experiment.title}: {experiment.name}, seed {experiment.seed}", file=sys.stderr)
    with terminal() as progress:
        return run(experiment, out, progress)


def _join_processes() -> None:
    """Under `torchrun`, which sets these variables."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        if torch.cuda.is_available():
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        dist.init_process_group("nccl" if torch.cuda.is_available() else "gloo")


def _photos(dataset: Dataset, splitter: Splitter, options: Namespace, seed: int) -> Dataset:
    """With `--validate`, the test split is replaced by training photos that are not learned."""
    dataset = splitter.tested(dataset)
    if not options.photos:
        return splitter.tested(dataset, options.validate, seed)
    dataset, spare = dataset.thinned(options.photos, seed)
    return (
        Dataset(dataset.train, splitter.apart(spare, dataset.train))
        if options.validate
        else dataset
    )


def _title(options: Namespace) -> str:
    """All that sets these runs apart from others in the same folder, except method and seed."""
    details = [
        f"{options.folder.resolve().name} {options.protocol}",
        options.tasks and f"{options.tasks} {'tasks' if options.protocol == 'vc' else 'groups'}",
        options.stages and "+".join(options.stages),
        options.photos and f"{options.photos} photos each",
        options.order and f"order {Path(options.order).name}",
        options.preset,
        options.validate and "validation",
    ]
    return ", ".join(filter(None, details))
