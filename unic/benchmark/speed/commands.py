"""The `unic` command, run as a user would run it, in homes of its own."""

import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from unic.benchmark.speed.bench import (
    SMALLEST,
    Bench,
    Figure,
    bare_pass,
    interleaved,
    seconds,
    unseen,
)
from unic.errors import UnicError
from unic.settings import Settings
from unic.task import Photo

CULTIVARS, LEAVES = 10, 12  # To a task, and to a cultivar.


def start(home: Path, *arguments: object) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "app", *map(str, arguments)],
        env=os.environ | {"UNIC_HOME": str(home), "UNIC_PASSWORD": ""},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def run(home: Path, *arguments: object) -> float:
    """How many seconds it took."""

    def finish() -> None:
        output, _ = (process := start(home, *arguments)).communicate()
        if process.returncode:
            raise UnicError(f"A timed command failed:\n{output[-2000:]}")

    return seconds(finish)


def add(bench: Bench, home: Path, source: str | Path, *flags: str, **settings: object) -> float:
    own = {key: value for key, value in bench.settings.items() if hasattr(Settings, key)}
    assignments = [f"--set={key}={value}" for key, value in (settings | own).items()]
    return run(home, "add", bench.folder / source, *flags, *assignments)


def sheet_of(photos: Sequence[Photo], to_a_task: int) -> Path:
    """A label sheet beside their cultivars' folders. Each stage makes a task."""
    rows = [
        f"{photo.path},{photo.cultivar},{number // to_a_task},{number // 3}"
        for number, photo in enumerate(photos)
    ]
    sheet = photos[0].path.parents[1] / "labels.csv"
    sheet.write_text("\n".join(["file,cultivar,stage,plant", *rows]), encoding="utf-8")
    return sheet


def many(bench: Bench) -> tuple[Path, str]:
    """A home with a large collection, which is made once, and its size in words."""
    home, cultivars = bench.folder / "home-many", bench.count(200) * CULTIVARS
    if not home.exists():
        photos = bench.photos("many", cultivars * LEAVES, LEAVES, megapixels=0.004)
        add(bench, home, sheet_of(photos, LEAVES * CULTIVARS), **SMALLEST)
        run(home, "train")  # Waits for the report.
    return home, f"{cultivars:,} cultivars and {cultivars * LEAVES:,} photos"


def small(bench: Bench, name: str) -> tuple[Path, Path]:
    """A home that has learned a few cultivars, and one of their photos."""
    leaf = bench.photos("taught", bench.count(40, least=4), bench.count(10, least=2))[0].path
    add(bench, home := bench.folder / f"home-{name}", "taught")
    return home, leaf


def begun(bench: Bench, name: str) -> Path:
    """A home whose collection exists. Making one imports torch, to resolve its settings."""
    bench.photos("few", 4, each=2, megapixels=0.05)
    add(bench, home := bench.folder / f"home-{name}", "few", "--no-train")
    return home


def starting(bench: Bench) -> Iterator[Figure]:
    home = begun(bench, "start")
    for verb in ("--help", "status"):
        [time] = interleaved([partial(run, home, verb)], bench.count(5))
        yield Figure(f"`unic {verb}`", time, "s")


def identifying(bench: Bench) -> Iterator[Figure]:
    home, leaf = small(bench, "cold")

    def identify() -> None:
        name, content = unseen(leaf)
        (bench.folder / name).write_bytes(content)
        run(home, "identify", bench.folder / name)

    importing = partial(subprocess.run, [sys.executable, "-P", "-c", "import torch"], check=True)
    ours, bare = interleaved([identify, importing], bench.count(7))
    work = "`unic identify` from cold, against `import torch`"
    yield Figure(work, ours / bare, "×", f"{ours:.2f} s; {bare:.2f} s", most=1.6)


def importing(bench: Bench) -> Iterator[Figure]:
    count = len(bench.photos("small", bench.count(1000, least=20)))
    time = run(begun(bench, "import"), "add", bench.folder / "small", "--no-train")
    work = f"`unic add --no-train`, {count:,} photos of 0.3 megapixels"
    yield Figure(work, count / time, "photos/s", f"{time:.1f} s")


def adding(name: str, megapixels: float, most: float, bench: Bench) -> Iterator[Figure]:
    count = len(bench.photos(name, bench.count(1000, least=2), megapixels=megapixels))
    bare = partial(bare_pass, bench.count(25, least=10))
    before, time, after = bare(), add(bench, bench.folder / f"home-{name}", name), bare()
    work = f"`unic add`, each of {count:,} photos of {megapixels} megapixels"
    passes = time / count / ((before + after) / 2)
    yield Figure(work, passes, "bare passes", f"{time:.0f} s in all", most=most)


adding_small = partial(adding, "small", 0.3, 3.0)
adding_large = partial(adding, "large", 12, math.inf)


def adding_task_after_task(bench: Bench) -> Iterator[Figure]:
    """Each task is a new cultivar. The last few before either number are timed, in turns."""
    rounds, numbers = bench.count(3), (bench.count(10, least=3), bench.count(200, least=4))
    photos = bench.photos("tasks", 3 * numbers[1], each=3)
    homes = [bench.folder / f"home-tasks-{number}" for number in numbers]
    for home, number in zip(homes, numbers, strict=True):
        add(bench, home, sheet := sheet_of(photos[: 3 * (number - rounds)], 3))
        sheet.unlink()
        run(home, "train")
    times: list[list[float]] = [[], []]
    for left in range(rounds, 0, -1):
        for home, number, own in zip(homes, numbers, times, strict=True):
            photo = photos[3 * (number - left)]
            own.append(run(home, "add", photo.path.parent, "--cultivar", photo.cultivar))
            run(home, "train")  # Waits for the report, which would slow the other's turn.
    early, late = map(median, times)
    work = f"`unic add` of 3 photos as task {numbers[1]}, against task {numbers[0]}"
    yield Figure(work, late / early, "×", f"{late:.1f} s; {early:.1f} s", most=1.5)


def learning_many(bench: Bench) -> Iterator[Figure]:
    home, size = many(bench)
    time = run(home, "train", "--rebuild") + run(home, "train")
    yield Figure(f"Learning and measuring {size} from cached features", time, "s")
    run(home, "export", bundle := bench.folder / "many.unic")
    yield Figure("The size of that version", bundle.stat().st_size / 1e6, "MB")
    [status] = interleaved([partial(run, home, "status")], bench.count(3))
    yield Figure("`unic status` in that collection", status, "s")
    yield Figure("`unic similar` in it", run(home, "similar"), "s")


def adding_a_few(bench: Bench) -> Iterator[Figure]:
    """The last row to use the collection, since it leaves it without its photos."""
    (home, size), count = many(bench), len(bench.photos("more", 20))
    shutil.rmtree(home / "photos")
    time = run(home, "add", bench.folder / "more")
    run(home, "train")
    work = f"`unic add`, {count} more photos for {size}"
    yield Figure(work, time, "s", "to a new active version, with no old photo")
