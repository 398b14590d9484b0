"""Testing a stored version anew, where its own test is out of date.

It is after an earlier release, after a merge, and once accessions are marked as one variety, which
then are no strangers to each other. A version never changes, so the result is kept beside it.
"""

import hashlib
import threading
from typing import TYPE_CHECKING

from app.home import Home
from app.records import varieties
from app.records.boundary import for_learning, with_varieties
from app.records.queries import live, photos_where
from storage.schema import Photo, Version
from unic.errors import UnicError

if TYPE_CHECKING:
    from unic.scoring.evidence.calibration import Calibration

_RENEWING = threading.Lock()


def current(home: Home, version: Version, stored: "Calibration") -> "Calibration":
    """The one to judge by. `stored` is the version's own."""
    with home.db.read() as session:
        groups = sorted(sorted(group) for group in varieties.groups(session, version.collection_id))
    if not version.tasks or not (groups or stored.is_behind(len(version.cultivars))):
        return stored
    folder, key = str(version.folder), hashlib.sha256(repr(groups).encode()).hexdigest()[:8]
    with _RENEWING:
        if renewed := home.versions.renewed_calibration(folder, key):
            return renewed
        try:
            renewed = _tested(home, version, groups)
        except UnicError:  # A file is damaged. Until it is mended, the model claims less.
            return stored
        home.versions.keep_calibration(folder, key, renewed)
        return renewed


def _tested(home: Home, version: Version, groups: list[list[int]]) -> "Calibration":
    learner = with_varieties(home.versions.shared(str(version.folder)), groups)  # A copy.
    with home.db.read() as session:
        rows = photos_where(session, live(version.collection_id), Photo.task_id.in_(version.tasks))
    photos = [for_learning(home, row) for row in rows]
    learner.calibrate([photo for photo in photos if photo.path.exists()])
    return learner.calibration
