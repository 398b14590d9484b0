"""How quickly the running app answers, in a large collection."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from statistics import median
from typing import TYPE_CHECKING

from app import queue
from app.home import Home
from app.recipes import Recipe
from app.speed.collection import Generated, generated
from app.speed.processes import failure, peak_of, run, settings_of, settle
from app.ui.tabs import TABS
from app.workflows import collections, teach
from unic.benchmark.speed.bench import Bench, Figure, bare_forward, seconds

if TYPE_CHECKING:
    from app.speed.browser import Visitor


def in_a_browser(bench: Bench) -> Iterator[Figure]:
    if not find_spec("playwright"):
        yield Figure("The running app", math.nan, "", "it needs Playwright and Chromium")
        return
    from app.speed.browser import visiting

    large = generated(bench)
    with visiting(large.home, large.id) as visitor:
        visitor.arrive()
        visitor.identify(large.leaf)  # Waits for the model, which loads in the background.
        yield Figure("Loading the whole page", visitor.arrive(), "s")
        yield from _tabs(visitor, large)
        yield from _identifying(visitor, large, bench)
        yield Figure("The app's peak memory in that", peak_of(visitor.server), "GB", most=3)


def _tabs(visitor: "Visitor", large: Generated) -> Iterator[Figure]:
    first, *others = TABS
    times = {tab: visitor.open(tab) for tab in (*others, first)}
    detail = ", ".join(f"{tab.title()} {time:.2f}" for tab, time in times.items())
    yield Figure(f"The slowest tab at {large.size}", max(times.values()), "s", detail, most=1)


def _identifying(visitor: "Visitor", large: Generated, bench: Bench) -> Iterator[Figure]:
    learner, rounds = bench.learner("instant"), range(bench.count(15))
    forward = bare_forward(learner, len(learner.encoder.identifying))
    turns = []
    for _ in rounds:
        forward()  # Untimed: the browser is still drawing, and torch's threads are asleep.
        turns.append((seconds(forward), visitor.identify(large.leaf)))
    bare, idle = (1000 * median(column) for column in zip(*turns, strict=True))
    work, allowed = "Identifying a photo there, to its references on the page", round(bare) + 100
    yield Figure(work, idle, "ms", f"the bare forward {bare:.0f} ms", most=allowed)
    with _training(large.home, bench):
        busy = 1000 * median(visitor.identify(large.leaf) for _ in rounds)
    yield Figure("The same while a job trains", busy, "ms", most=round(2.5 * allowed))


@contextmanager
def _training(home: Home, bench: Bench) -> Iterator[None]:
    """The worker takes gradient steps for another collection, until it is cancelled."""
    recipe = Recipe.make("unic", settings_of(bench) | {"epochs": 10_000, "holdout": 0})
    id = collections.create(home, "Busy", recipe)
    bench.photos("busy", 16, each=8)
    run(home, "add", bench.folder / "busy", "--no-train", "--collection", "Busy")
    teach.train(home, id)
    try:
        while (jobs := queue.unfinished(home, id)) and jobs[0].activity != "Training":
            time.sleep(0.2)
        yield
        if not queue.unfinished(home, id):
            raise failure(home)
    finally:
        settle(home, id)
