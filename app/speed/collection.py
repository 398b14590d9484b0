"""A large collection in minutes: real records and a real training job, on generated features."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import torch

import unic
from app import pictures, queue
from app.home import Home
from app.intake import Entry
from app.recipes import Recipe
from app.speed.processes import Cost, failure, run, settings_of
from app.workflows import browse, collections, teach
from storage.schema import Task
from unic.benchmark.speed.bench import Bench
from unic.progress import quiet
from unic.samples import cultivar_name

NAME = "Large"
CULTIVARS, PLANTS, LEAVES = 10, 4, 3  # To a task, to a cultivar, and to a plant.
SPREAD = 0.15  # Of the cultivars, beside their photos' 1: some answers are wrong, as in life.


@dataclass(frozen=True)
class Generated:
    home: Home
    id: int
    tasks: int
    leaf: Path  # A photo that the first cultivar's features resemble.
    learning: Cost  # Of the worker: every task, then the full report.

    @property
    def size(self) -> str:
        cultivars = self.tasks * CULTIVARS
        return f"{cultivars:,} cultivars and {cultivars * PLANTS * LEAVES:,} photos"


_made: dict[Path, Generated] = {}


def generated(bench: Bench, tasks: int = 200) -> Generated:
    """Made once for all the rows that use it."""
    root = bench.folder / f"home-{tasks}-tasks"
    if root not in _made:
        _made[root] = _generate(bench, Home(root), bench.count(tasks))
    return _made[root]


def _generate(bench: Bench, home: Home, tasks: int) -> Generated:
    recipe = Recipe.make(None, settings_of(bench))
    id, encoder = collections.create(home, NAME, recipe), recipe.create(quiet).encoder
    [leaf] = bench.photos("small", 1)
    [real] = encoder.specimens([leaf], encoder.teaching)
    picture, shape = pictures.picture(leaf.path) or b"", real.features.shape
    encoder.cache = home.features
    torch.manual_seed(0)

    def entries(cultivar: int) -> list[Entry]:
        centre = SPREAD * torch.randn(shape[-1]) if cultivar else real.features
        name, own = cultivar_name(cultivar), []
        for number in range(PLANTS * LEAVES):
            file, plant = f"{name}/{number}.jpg", f"{name}-{number // LEAVES}"
            content = picture + file.encode()  # Decoders ignore what follows a JPEG's end.
            checksum = hashlib.sha256(content).hexdigest()
            for path in (home.thumbnails.path(checksum), home.photos.path(checksum)):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            features = (centre + torch.randn(shape[-1])).expand(shape).contiguous()
            encoder.remember(unic.Photo(path, checksum=checksum), features)
            own.append(Entry(file, path, checksum, len(content), name, None, plant, None, "train"))
        return own

    with home.db.write() as session:
        for number in range(tasks):
            session.add(task := Task(collection_id=id, name=f"Trial {number + 1}"))
            session.flush()
            cultivars = range(number * CULTIVARS, (number + 1) * CULTIVARS)
            teach.record(
                session, id, [e for c in cultivars for e in entries(c)], task.id, task.name
            )
        queue.enqueue(session, id, "train", rebuild=False)
    cost = run(home, home.root, module="app.worker")
    if not ((version := browse.plan(home, id).active) and version.measured):
        raise failure(home)
    return Generated(home, id, tasks, leaf.path, cost)
