"""What a job is given to work with, and to report through."""

import threading
import time
from collections.abc import Callable
from typing import Any

from sqlalchemy.orm import Session

from app.home import Home
from storage.schema import Job
from unic.errors import Cancelled
from unic.progress import Progress, Step

BACKGROUND = "measure"  # Makes way for any other kind.

Finish = Callable[[Session], str]
"""Records a job's results, in the transaction that ends it, and returns the outcome in words."""


class Work:
    """A running job, and how far it has come."""

    def __init__(self, home: Home, job: Job) -> None:
        self.home = home
        self.job = job
        self.collection = job.collection_id
        self.stop = threading.Event()
        self.losses = job.losses  # An interrupted job goes on where it was.
        self.result: dict[str, Any] = {}
        self._heading, self._later = "", 0.0
        self._first = self._step = Step("Starting", 0, 0)
        self._since = time.monotonic()
        self._advanced = False

    def progress(self, heading: str = "", later: float = 0) -> Progress:
        """The callback for one part of the job, after which about `later` seconds remain."""

        def report(step: Step) -> None:
            if self.stop.is_set():
                raise Cancelled
            last = self._step
            if (heading, step.activity) != (self._heading, last.activity) or step.done < last.done:
                self._first, self._since = step, time.monotonic()
            self._heading = heading
            self._later = later
            self._step = step
            self._advanced |= step.loss is not None or time.monotonic() - self._since > 10
            if step.loss is not None:
                self.losses = [*self.losses, step.loss]

        return report

    def status(self) -> dict[str, Any]:
        """The job's columns as they stand."""
        step, elapsed = self._step, time.monotonic() - self._since
        done = step.done - self._first.done
        left = elapsed / done * (step.total - step.done) + self._later if done > 0 else None
        return {
            "heading": self._heading,
            "activity": step.activity,
            "done": step.done,
            "total": step.total,
            "seconds_left": left,
            "losses": self.losses,
            "interruptions": 0 if self._advanced else self.job.interruptions,
        }
