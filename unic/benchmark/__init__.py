"""Reproduce and compare continual learners: `run`, or `python -m unic.benchmark --help`."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unic.benchmark.study import Data, Study
from unic.files.staging import scratch

if TYPE_CHECKING:
    from unic.learners.base import Learner

__all__ = ["load", "run"]


def run(
    data: Data,
    methods: str | type | Sequence[str | type],
    *,
    out: str | Path | None = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """Teach methods task by task, and return a result for each method and seed.

    `options` are the flags of `unic bench run`, and any settings. With `out`, the results and
    the models are kept there, and reused for as long as the code, settings and photos are the same.
    """
    from unic.benchmark.compare import conduct

    flags = {one.name: options.pop(one.name) for one in fields(Study) if one.name in options}
    settings = {**flags.pop("settings", {}), **options}
    study = Study(
        data, [methods] if isinstance(methods, str | type) else methods, settings, **flags
    )
    with scratch() as folder:
        return conduct(study, Path(out or folder))


def load(folder: str | Path) -> "Learner":
    """The model that a run kept, whatever its method. `folder` is `out / result["model"]`."""
    from unic.benchmark import kept

    return kept.load(Path(folder))
