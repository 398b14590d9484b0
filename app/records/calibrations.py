"""Testing a stored version anew, if it is of an earlier release or has been merged since its test.

A version never changes, so the new calibration is kept beside it.
"""

import copy
import threading
from typing import TYPE_CHECKING

from app.home import Home
from app.records.boundary import for_learning
from app.records.queries import live, photos_where
from storage.schema import Photo, Version
from unic.errors import UnicError

if TYPE_CHECKING:
    from unic.scoring.evidence.calibration import Calibration

_RENEWING = threading.Lock()


def current(home: Home, version: Version, stored: "Calibration") -> "Calibration":
    """The one to judge by. `stored` is the version's own."""
    if not stored.is_behind(len(version.cultivars)) or not version.tasks:
        return stored
    folder = str(version.folder)
    with _RENEWING:
        if renewed := home.versions.renewed_calibration(folder):
            return renewed
        try:
            renewed = _tested(home, version)
        except UnicError:  # A file is damaged. Until it is mended, the model claims less.
            return stored
        home.versions.keep_calibration(folder, renewed)
        return renewed


def _tested(home: Home, version: Version) -> "Calibration":
    learner = copy.copy(home.versions.shared(str(version.folder)))
    with home.db.read() as session:
        rows = photos_where(session, live(version.collection_id), Photo.task_id.in_(version.tasks))
    photos = [for_learning(home, row) for row in rows]
    learner.calibrate([photo for photo in photos if photo.path.exists()])
    return learner.calibration
