"""`bench speed` and `bench gpu`: run rows, and print their figures as one table."""

import os
import pkgutil
import platform
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import torch

from unic.backbone.devices import choose, describe
from unic.benchmark.results import markdown
from unic.benchmark.speed import ROWS
from unic.benchmark.speed.bench import Bench, Figure, Row
from unic.benchmark.speed.checks import checks
from unic.benchmark.speed.library import at_the_papers_recipe
from unic.errors import UnicError
from unic.files.staging import scratch
from unic.learners import LEARNERS, learner_class


def measure(
    names: Collection[str],
    scale: float,
    settings: Mapping[str, str],
    *,
    photos: Path | None,
    leaves: Path | None,
) -> None:
    if photos and "finding" not in names:
        raise UnicError("--photos is for the row finding.")
    if leaves and "finetune" not in names:
        raise UnicError("--leaves is for the row finetune.")
    rows = [pkgutil.resolve_name(f"{__package__}.{ROWS[name]}") for name in ROWS if name in names]
    _run(rows, scale, settings, photos=photos, leaves=leaves)


def gpu(scale: float, settings: Mapping[str, str], *, on_cpu: bool) -> None:
    """A failed check is an error. A missed speed is not: that depends on the card."""
    if not (torch.cuda.is_available() or on_cpu):
        raise UnicError("PyTorch finds no CUDA device here. To rehearse without one, add --on-cpu.")
    checked, _ = _run([checks, at_the_papers_recipe], scale, settings)
    if failed := [figure.work for figure in checked if figure.missed]:
        raise UnicError(f"These checks failed: {'; '.join(failed)}.")


def _run(
    rows: Sequence[Row],
    scale: float,
    settings: Mapping[str, str],
    *,
    photos: Path | None = None,
    leaves: Path | None = None,
) -> list[list[Figure]]:
    for key in settings:
        if not any(hasattr(learner_class(method).Settings, key) for method in LEARNERS):
            raise UnicError(f"No method has a setting {key!r}.")
    if not 0 < scale <= 100:
        raise UnicError("--scale must be above 0, and at most 100.")
    results: list[list[Figure]] = []
    with scratch() as folder:
        bench = Bench(folder, scale, settings, real_photos=photos, real_leaves=leaves)
        for row in rows:
            results.append([])
            for figure in row(bench):
                print(" | ".join(figure.cells()), file=sys.stderr)
                results[-1].append(figure)
    print(
        f"{describe(choose())}; {os.cpu_count()} cores; {platform.system()} "
        f"{platform.machine()}; Python {platform.python_version()}; torch {torch.__version__}\n"
    )
    cells = (figure.cells() for figures in results for figure in figures)
    print(markdown(["Work", "Measured", "Target", "Met", "Detail"], cells))
    return results
