"""A run's training as it goes: a line for each epoch, and the losses for its result."""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from tqdm import tqdm

from unic.backbone.devices import place
from unic.files.staging import staged
from unic.progress import Progress, Step

PACE_EPOCHS = 5  # The time left follows the latest few.


def say(line: str) -> None:
    """On standard error, above any progress bar, and from one process only."""
    if place()[0] == 0:
        tqdm.write(line, file=sys.stderr)


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s"


class History:
    """Every epoch's loss and time. It is kept in `file`, so that a resumed run has them all."""

    def __init__(self, file: Path, photos: Sequence[int]) -> None:
        """`photos` counts those of each task."""
        self._file, self._photos = file, photos
        self.epochs: list[dict[str, Any]] = json.loads(file.read_bytes()) if file.exists() else []

    def watching(self, task: int, progress: Progress) -> Progress:
        """`progress`, which now also records and shows the epochs of a task, counted from 1."""
        began: float | None = None

        def watch(step: Step) -> None:
            nonlocal began
            if step.epochs and began is None:
                began = time.perf_counter()
            if began is not None and step.loss is not None:
                self._record(task, step, time.perf_counter() - began)
                began = None
            progress(step)

        return watch

    def _record(self, task: int, step: Step, seconds: float) -> None:
        epoch = {"task": task, "epoch": step.epoch, "loss": step.loss, "seconds": seconds}
        self.epochs.append(epoch)
        if place()[0] == 0:
            with staged(self._file) as draft:
                draft.write_text(json.dumps(self.epochs))
        say(
            f"Task {task}/{len(self._photos)}, epoch {step.epoch}/{step.epochs}: "
            f"loss {step.loss:.4f}, about {duration(self._left(task, step))} of training left"
        )

    def _left(self, task: int, step: Step) -> float:
        """Seconds for the rest of this task, and for the later ones at the same pace a photo."""
        own = [epoch["seconds"] for epoch in self.epochs if epoch["task"] == task]
        later_tasks = sum(self._photos[task:]) / self._photos[task - 1]
        return fmean(own[-PACE_EPOCHS:]) * (step.epochs - step.epoch + later_tasks * step.epochs)
