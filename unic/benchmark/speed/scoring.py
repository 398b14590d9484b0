"""Whether identifying slows down as a model learns more."""

from collections.abc import Iterator
from functools import partial

from unic.benchmark.speed.bench import Bench, Figure, interleaved
from unic.benchmark.speed.pretence import EACH, pretend

METHODS = ("instant", "unic-hybrid", "unic-paper", "facet-hybrid", "facet-paper")


def at_scale(bench: Bench) -> Iterator[Figure]:
    [photo], tasks = bench.photos("small", 1), bench.count(200, least=2)
    for name in METHODS:
        small, large = bench.learner(name), bench.learner(name)
        pretend(small, 2)
        pretend(large, tasks)
        identifying = (partial(learner.identify, [photo.path]) for learner in (small, large))
        few, many = interleaved(identifying, bench.count(11))
        yield Figure(
            f"Identifying with `{name}` at {tasks * EACH:,} cultivars and {tasks} tasks",
            many / few,
            "×",
            f"{many * 1000:.0f} ms; {few * 1000:.0f} ms at {2 * EACH} and 2",
            most=1.3,
        )
