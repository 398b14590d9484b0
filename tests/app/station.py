"""A station that uses Unic through its workflows, with the test's own process as the worker."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from app.home import Home
from app.jobs import queue, worker
from app.records.queries import collection_row, live, photos_where
from app.records.serving import active_model
from app.workflows import browse, collections
from app.workflows.answering import identify
from app.workflows.keeping import versions
from app.workflows.teaching import preview, teach
from storage.schema import Job
from unic.intake import Options

A, B, C, D, E, F = (f"Generated {letter}" for letter in "ABCDEF")
AWKWARD = ["007", "NA", "1-2", "=B73", "<b>", "A/B", "中黄13"]


class Station:
    """One collection in a home. The first `add` makes it, with `settings`."""

    def __init__(self, home, settings, name=collections.DEFAULT_NAME):
        self.home, self.settings, self.name = home, settings, name

    def copy(self, root):
        shutil.copytree(self.home.root, root, dirs_exist_ok=True)
        return Station(Home(root), self.settings, self.name)

    @property
    def id(self):
        return collections.require(self.home, self.name).id

    @property
    def at(self):
        """The first two arguments of most workflows."""
        return self.home, self.id

    @property
    def overview(self):
        return browse.overview(*self.at)

    @property
    def plan(self):
        return browse.plan(*self.at)

    @property
    def counts(self):
        return {one.name: sum(one.photos) for one in self.overview.cultivars}

    @property
    def tasks(self):
        return [(task.kind, task.state) for task in self.overview.tasks]

    @property
    def versions(self):
        return [version.name for version in versions.every(*self.at)]

    @property
    def learner(self):
        return active_model(*self.at).learner

    def photos(self, cultivar=None):
        if cultivar:
            return [photo for photo, _ in browse.gallery(*self.at, cultivar)]
        with self.home.db.read() as session:
            return photos_where(session, live(self.id))

    def read(self, source, **options):
        known = collections.find(self.home, self.name)
        id = known.id if known else preview.NO_COLLECTION
        scratch = Path(tempfile.gettempdir())  # Only a ZIP would use it.
        return preview.read(self.home, id, source, scratch, Options(**options))

    def add(self, source, method=None, values=None, **options):
        new = not collections.find(self.home, self.name)
        values = (self.settings if new else {}) | (values or {})
        target = teach.target(self.home, self.name, method, values)
        return teach.add(self.home, target, self.read(source, **options))[1]

    @contextmanager
    def working(self):
        """Jobs queued in the block run at its end. With the lock held, no worker is started."""
        with self.home.worker_lock():
            yield
            worker.run_all(self.home)

    def run(self, start, *arguments):
        """The job that a workflow starts, once it is done. Raises if it failed."""
        with self.working():
            job = start(*self.at, *arguments)
        return job and queue.wait(self.home, job)

    def job(self, id):
        with self.home.db.read() as session:
            return session.get(Job, id)

    def train(self, rebuild=False):
        return self.run(teach.train, rebuild)

    def teach(self, source, method=None, values=None, **options):
        self.add(source, method, values, **options)
        return self.train()

    def teach_as_released(self, source):
        """With preprocessing 1, which the first release had without anyone's choosing it."""
        self.teach(source, values={"quality": "quick", "preprocessing": 1})
        with self.home.db.write() as session:
            row = collection_row(session, self.id)
            row.recipe = row.recipe | {"chosen": {"quality": "quick", "image_size": 32}}

    def identify(self, folder, **options):
        return identify.identify(*self.at, identify.search([folder]), **options)

    def names(self, folder):
        """The best candidate for each photo."""
        return [one.answer.cultivar for one in self.identify(folder).each]

    def scores(self, folder):
        """Each photo's score for each cultivar, by name, so that two models can be compared."""
        import unic

        learner = self.learner
        photos = [unic.Photo(path) for _, path in identify.search([folder])]
        return {
            (number, name): float(score)
            for number, scored in enumerate(learner.score(photos))
            for name, score in zip(learner.cultivars, scored.scores.mean(axis=0), strict=True)
        }


def write_sheet(path, header, rows):
    lines = [header, *(",".join(f'"{cell}"' for cell in row) for row in rows)]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def files_in(folder):
    """Every file's name and bytes."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
