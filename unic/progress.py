"""How long work reports on itself, and how it is stopped."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """`done` of `total` units of one activity. `loss` is set at the end of an epoch."""

    activity: str
    done: int
    total: int
    loss: float | None = None


Progress = Callable[[Step], None]
"""Called at least once a batch. Raising `unic.Cancelled` from it stops the work."""


def quiet(step: Step) -> None:
    """The progress callback that shows nothing."""
