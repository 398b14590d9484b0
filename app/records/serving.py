"""The active version, ready to answer under its cultivars' names."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select

from app.display.pictures import picture
from app.home import Home
from app.records import calibrations, leaf_pictures, varieties
from app.records.boundary import for_learning, to_answer
from app.records.damage import remedy
from app.records.queries import find_version, live, photos_where
from models import bundles
from storage.schema import Cultivar, Photo, Version
from unic.errors import UnicError
from unic.task import Photo as LearnerPhoto

if TYPE_CHECKING:
    from unic.learners.base import Learner

REFERENCES = 3
SEARCHED = 40  # Of a cultivar's photos, so that an answer takes no longer as it gets more.


@dataclass(frozen=True)
class Model:
    home: Home
    version: Version
    learner: "Learner"
    ids: dict[str, int]  # Of each name.

    def taught(self, cultivar: str, besides: LearnerPhoto | None, most: int) -> list[LearnerPhoto]:
        """An even sample of a cultivar's learned photos."""
        with self.home.db.read() as session:
            own = (Photo.cultivar_id == self.ids.get(cultivar)) & Photo.task_id.is_not(None)
            rows = photos_where(session, live(self.version.collection_id), own)
        others = [row for row in rows if not besides or row.checksum != besides.checksum]
        return [for_learning(self.home, row) for row in others[:: len(others) // (most + 1) + 1]]

    def references(
        self, cultivar: str, like: LearnerPhoto | None = None, most: int = REFERENCES
    ) -> list[bytes]:
        """Pictures of the cultivar's learned leaves nearest to a photo, or its first."""
        home, id = self.home, self.ids.get(cultivar)
        photos = self.taught(cultivar, like, SEARCHED)
        nearest = self.learner.encoder.by_likeness(photos, like) if like else photos
        outliner = self.learner.encoder.outliner
        found = [leaf_pictures.of_stored(home, outliner, photo) for photo in nearest[:most]]
        if not found and id:
            found = [picture(path) for path in brought(home, self.version, [id])[id][:most]]
        return list(filter(None, found))


def brought(home: Home, version: Version, cultivars: Iterable[int]) -> dict[int, list[Path]]:
    """Each cultivar's thumbnails that came with the imported model which `version` grew from."""
    with home.db.read() as session:
        base = session.get(Version, version.base_id or 0)
    found: dict[int, list[Path]] = {id: [] for id in cultivars}
    if base and base.folder:
        for label, id in enumerate(base.cultivars):
            if id in found:
                found[id] = bundles.references_of(home.versions.path(base.folder), label)
    return found


@contextmanager
def whole(home: Home, version: Version) -> Iterator[str]:
    """A version's folder. If using it fails because it is damaged, the error says what to do."""
    folder = str(version.folder)
    try:
        yield folder
    except UnicError as error:
        if home.versions.is_whole(folder):  # The cause lies elsewhere, such as a missing backbone.
            raise
        raise UnicError(f"{version.name} is damaged. {remedy(home, version)}") from error


def active_model(home: Home, collection: int) -> Model:
    with home.db.read() as session:
        version = find_version(session, collection)
        query = select(Cultivar.id, Cultivar.name).filter_by(collection_id=collection)
        names, groups = dict(session.execute(query).all()), varieties.groups(session, collection)
    with whole(home, version) as folder:
        learner = to_answer(home.versions.shared(folder), names)
    learner.calibration = calibrations.current(home, version, learner.calibration)
    learner = learner.grouped([list(group.values()) for group in groups])
    _spare_the_collector()
    return Model(home, version, learner, {names[id]: id for id in version.cultivars})


@cache
def _spare_the_collector() -> None:
    """Once torch is imported, each full collection would stall a page to walk all its objects."""
    gc.freeze()
