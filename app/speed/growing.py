"""What learning costs in a large collection."""

import shutil
from collections.abc import Iterator

from app.speed.collection import NAME, generated
from app.speed.processes import failure, run, settle
from app.workflows import browse
from unic.benchmark.speed.bench import Bench, Figure, interleaved


def learning_it_all(bench: Bench) -> Iterator[Figure]:
    """The features are cached. Computing them is proportional, and would only hide the rest."""
    tenth, whole = generated(bench, tasks=20), generated(bench)
    less, more = tenth.learning.seconds, whole.learning.seconds
    detail = f"{more:.0f} s; {less:.0f} s for {tenth.size}"
    yield Figure(f"Learning and measuring {whole.size}", more / less, "×", detail, most=11)
    yield Figure("The worker's peak memory in that", whole.learning.gigabytes, "GB", most=3)
    version = browse.plan(whole.home, whole.id).active
    assert version
    yield Figure("The size of that version", version.size / 1e6, "MB", most=150)
    [status] = interleaved([lambda: run(whole.home, "status")], bench.count(3))
    yield Figure("`unic status` in that collection", status, "s", most=1)


def adding_a_few(bench: Bench) -> Iterator[Figure]:
    """The last row to use the collection, since it leaves it without its photos."""
    large, count = generated(bench), len(bench.photos("more", 20))
    home, before = large.home, browse.plan(large.home, large.id).active
    shutil.rmtree(home.photos.folder)  # So that no old photo can be read.
    cost = run(home, "add", bench.folder / "more", "--collection", NAME)
    settle(home, large.id)
    after = browse.plan(home, large.id).active
    if not (before and after and after.number > before.number):
        raise failure(home)
    work = f"`unic add`, {count} more photos for {large.size}"
    yield Figure(work, cost.seconds, "s", "to a new active version, with no old photo", most=30)
