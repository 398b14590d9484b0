"""How a data set becomes a sequence of tasks."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from unic.benchmark.datasets import Dataset, read_dataset
from unic.benchmark.study import PROTOCOLS
from unic.errors import UnicError

_SHAPES = {"SoyGene-C": (1110, 5), "SoyGlobal-C": (1938, 9)}  # cultivars, tasks
_AGEING = ["R1", "R3", "R4", "R5", "R6"]


def read_for(protocol: str, folder: Path) -> Dataset:
    """UniUFG-C draws on two data sets, which lie in `SoyGene` and `SoyAgeing` under `folder`."""
    if not protocol.endswith("-C"):  # A paper's own split stays as it was published.
        return read_dataset(folder).without_copies()
    if protocol != "UniUFG-C":
        return read_dataset(folder)
    there = {set_key(one.name): one for one in folder.glob("*")}
    folders = {name: there.get(set_key(name), folder / name) for name in ("SoyGene", "SoyAgeing")}
    return united({name: read_dataset(own) for name, own in folders.items()})


def set_key(name: str) -> str:
    """A data set's folder may differ from its name in case and punctuation."""
    return re.sub(r"[\W_]", "", name).casefold()


def united(sets: Mapping[str, Dataset]) -> Dataset:
    """Each cultivar takes its set's name as a prefix, since every set counts from 1."""
    parts = [dataset.prefixed(name) for name, dataset in sets.items()]
    train = [photo for part in parts for photo in part.train]
    return Dataset(train, [photo for part in parts for photo in part.test])


def class_order(dataset: Dataset, order: str | None) -> list[str]:
    """By name; shuffled by a seed, as FACET's code base does with 1993; or from a file."""
    names = dataset.cultivars
    if order is None:
        return names
    if order.isdecimal():
        return [names[i] for i in np.random.RandomState(int(order)).permutation(len(names))]
    if not Path(order).is_file():
        raise UnicError(f"--order takes a seed or a file of names, and there is no file {order}.")
    lines = Path(order).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    listed = [line.strip() for line in lines if line.strip()]
    if sorted(listed) != sorted(names):
        odd = sorted(set(listed) ^ set(names)) or ["a repeated name"]
        raise UnicError(
            f"{order} must list each cultivar once, one a line, in UTF-8. Check {odd[0]}."
        )
    return listed


def sequence(
    protocol: str,
    dataset: Dataset,
    order: list[str],
    count: int | None = None,
    stages: list[str] | None = None,
    first: int | None = None,
) -> list[Dataset]:
    """The tasks, each with its training and test photos. The `first` may have more cultivars."""
    if protocol not in PROTOCOLS:
        raise UnicError(f"There is no protocol {protocol!r}. There are: {', '.join(PROTOCOLS)}.")
    if first is not None and protocol != "vc":
        raise UnicError("--first is for the protocol vc.")
    if count is not None and protocol not in ("vc", "unified"):
        raise UnicError("--tasks is for the protocols vc and unified.")
    if stages and protocol not in ("hc", "unified"):
        raise UnicError("--stages is for the protocols hc and unified.")
    if protocol == "UniUFG-C":
        gene = _first_three_of("SoyGene", dataset, order)
        ageing = _first_three_of("SoyAgeing", dataset, order)
        return [task for pair in zip(gene, ageing, strict=True) for task in pair]
    if protocol in _SHAPES:
        expected, count = _SHAPES[protocol]
        if len(order) != expected:
            raise UnicError(f"{protocol} has {expected} cultivars; this folder has {len(order)}.")
        size = math.ceil(expected / count)
        tasks = [dataset.only(order[start : start + size]) for start in range(0, expected, size)]
    elif protocol == "vc":
        tasks = [dataset.only(group) for group in _groups(order, count or 5, first)]
    else:
        stages = _AGEING if protocol == "SoyAgeing-C" else stages or dataset.stages
        if not stages or not set(stages) <= set(dataset.stages):
            found, needed = ", ".join(dataset.stages) or "none", ", ".join(stages) or "stages"
            raise UnicError(f"{protocol} needs {needed}. This folder's stages: {found}.")
        groups = _groups(order, (count or 2) if protocol == "unified" else 1)
        tasks = [dataset.only(group, stage) for stage in stages for group in groups]
    for number, task in enumerate(tasks, 1):
        if not task.train or not task.test:
            raise UnicError(f"Task {number} has no {'test' if task.train else 'training'} photos.")
    return tasks


def _first_three_of(name: str, dataset: Dataset, order: list[str]) -> list[Dataset]:
    own = [cultivar for cultivar in order if cultivar.startswith(name)]
    return sequence(f"{name}-C", dataset.only(own), own)[:3]


def _groups(order: list[str], count: int, first: int | None = None) -> list[list[str]]:
    if first is not None:
        if count < 2 or not 0 < first <= len(order) - count + 1:
            raise UnicError(
                f"{len(order)} cultivars cannot make {count} tasks with {first} in the first. "
                "Change --first or --tasks."
            )
        return [order[:first], *_groups(order[first:], count - 1)]
    if not 0 < count <= len(order):
        raise UnicError(f"{len(order)} cultivars cannot make {count} tasks. Change --tasks.")
    return [[order[i] for i in part] for part in np.array_split(np.arange(len(order)), count)]
