"""Slow work that a drawing does not wait for."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

Result = TypeVar("Result")
_WORKER = ThreadPoolExecutor(1)


class Sequel(Generic[Result]):
    """It starts once the browser has the drawing, so as not to take the processor from that."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work
        self._future: Future[Result] | None = None

    def start(self) -> None:
        self._future = self._future or _WORKER.submit(self._work)

    def cancel(self) -> None:
        if self._future:
            self._future.cancel()

    @property
    def is_done(self) -> bool:
        return bool(self._future and self._future.done())

    def result(self) -> Result:
        """Raises what the work raised."""
        assert self._future
        return self._future.result()
