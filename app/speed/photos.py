"""Starting the command, and taking photos in."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, median

from PIL import Image

from app.home import Home
from app.recipes import Recipe
from app.speed.processes import flags, run, settings_of
from app.workflows import collections
from unic.benchmark.speed.bench import Bench, Figure, bare_forward, interleaved
from unic.cutouts import SEARCH_COVER, cut_out
from unic.finder import find_leaves
from unic.images import decode
from unic.photo_files import find_photos


def starting(bench: Bench) -> Iterator[Figure]:
    home = _empty(bench, "start")
    bench.photos("few", 4, each=2)
    run(home, "add", bench.folder / "few", "--no-train")
    verbs = "--help", "status"
    times = interleaved((partial(run, home, verb) for verb in verbs), bench.count(5))
    for verb, seconds in zip(verbs, times, strict=True):
        yield Figure(f"`unic {verb}`", seconds, "s", most=1)


def importing(bench: Bench) -> Iterator[Figure]:
    count = len(bench.photos("small", bench.count(1000, least=20)))
    cost = run(_empty(bench, "import"), "add", bench.folder / "small", "--no-train")
    work = f"`unic add --no-train`, {count:,} photos of 0.3 megapixels"
    yield Figure(work, count / cost.seconds, "photos/s", f"{cost.seconds:.1f} s", least=100)


def finding(bench: Bench) -> Iterator[Figure]:
    """From the file, so decoding is included."""
    paths = [photo.path for photo in bench.photos("medium", bench.count(12), 1, megapixels=3)]
    if bench.real_photos and (real := find_photos(bench.real_photos)):
        paths = [bench.folder / f"real-{number}.jpg" for number in range(len(real))]
        for source, path in zip(real, paths, strict=True):
            image = decode(source)
            zoom = (3e6 / image.width / image.height) ** 0.5
            size = round(image.width * zoom), round(image.height * zoom)
            image.resize(size, Image.Resampling.BICUBIC).save(path, quality=92)
    side = bench.learner("instant").encoder.size

    def figure(work: str, do: Callable[[Path], object], most: float = math.inf) -> Figure:
        times = interleaved((partial(do, path) for path in paths), bench.count(3))
        detail = f"the median of {len(times)} photos; the slowest {1000 * max(times):.0f} ms"
        return Figure(work, 1000 * median(times), "ms", detail, most=most)

    work = "Finding the leaves of a 3-megapixel photo"
    yield figure(work, lambda path: find_leaves(decode(path, cover=SEARCH_COVER)), most=100)
    yield figure("The same, then aligning and cutting out", lambda path: cut_out(path, side, True))


def adding_small(bench: Bench) -> Iterator[Figure]:
    yield _adding(bench, "small", bench.count(1000, least=20), megapixels=0.3, most=1.25)


def adding_large(bench: Bench) -> Iterator[Figure]:
    yield _adding(bench, "large", bench.count(1000, least=2), megapixels=12, most=1.6)


def _adding(bench: Bench, name: str, count: int, megapixels: float, most: float) -> Figure:
    bench.photos(name, count, megapixels=megapixels)
    learner = bench.learner("instant")
    forward = bare_forward(learner, len(learner.encoder.teaching))
    sample = partial(interleaved, [forward], bench.count(25, least=10))
    before = sample()
    cost = run(Home(bench.folder / f"home-{name}"), "add", bench.folder / name, *flags(bench))
    bare = count * fmean(before + sample())
    work = f"`unic add`, {count:,} photos of {megapixels} megapixels"
    detail = f"{cost.seconds:.0f} s; the bare forward {bare:.0f} s"
    return Figure(work, cost.seconds / bare, "×", detail, most=most)


def _empty(bench: Bench, name: str) -> Home:
    home = Home(bench.folder / f"home-{name}")
    collections.create(home, name, Recipe.make(None, settings_of(bench)))
    return home
