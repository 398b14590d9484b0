"""How long work reports on itself, and how it is stopped."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """`done` of `total` units of one activity. `loss` is set at the end of an epoch."""

    activity: str
    done: int
    total: int
    loss: float | None = None
    epoch: int = 0  # In training: which of the `epochs`, counted from 1.
    epochs: int = 0


Progress = Callable[[Step], None]
"""Called at least once a batch. Raising `unic.Cancelled` from it stops the work."""


def quiet(step: Step) -> None:
    """The progress callback that shows nothing."""


@contextmanager
def terminal() -> Iterator[Progress]:
    """Progress on standard error: a bar on a terminal, a line for each activity in a log."""
    from tqdm import tqdm

    with tqdm(leave=False, disable=None, bar_format="{l_bar}{bar}| {remaining} left") as bar:
        last = Step("", 0, 0)

        def show(step: Step) -> None:
            nonlocal last
            if bar.disable and step.activity != last.activity:
                print(step.activity, file=sys.stderr)
            if (step.activity, step.total) != (last.activity, last.total) or step.done < last.done:
                bar.desc = step.activity
                bar.reset(step.total)
            bar.update(step.done - bar.n)
            last = step

        yield show
