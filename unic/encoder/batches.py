"""Long sequences, loaded in threads and a little at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import torch

Item = TypeVar("Item")
T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, size)), [])


def in_turns(load: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
    """Loads only while the caller waits: one busy core would hold up all of the model's threads."""
    threads = torch.get_num_threads()
    with ThreadPoolExecutor(threads) as pool:
        for some in batched(items, 8 * threads):
            yield from list(pool.map(load, some))


def ahead(load: Callable[[Item], T], items: Iterable[Item], depth: int) -> Iterator[T]:
    """Loads while the caller works, but holds only `depth` results, so that memory stays flat."""
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        waiting: deque[Future[T]] = deque()
        for item in items:
            waiting.append(pool.submit(load, item))
            if len(waiting) > depth:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
