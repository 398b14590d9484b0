"""The home folder: where everything that Unic keeps lies."""

from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock

from app.display.thumbnails import Thumbnails
from app.home import location
from models.versions import VersionStore
from storage.database import Database
from storage.photos import PhotoStore
from unic.encoder.cache import FeatureCache
from unic.errors import UnicError
from unic.files.staging import rename

_FOLDERS = ("photos", "versions", "calibrations", "features", "outlines", "thumbnails", "training")
_FILES = (
    *("unic.db*", "unic.log", "unic-format-*", "*.lock", "app-address.txt", "phone.json"),
    *("before-restore-*", "set-aside-*"),
)


class Home:
    def __init__(self, root: Path | None = None) -> None:
        self.root = (root or location.chosen_root()).expanduser().resolve()
        location.require_safe(self.root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.db = Database(self.root / "unic.db")
        self.photos = PhotoStore(self.root / "photos", rename)
        self.thumbnails = Thumbnails(self.root / "thumbnails", self.photos)
        self.features = FeatureCache(self.root / "features", self.root / "outlines")
        self.versions = VersionStore(
            self.root / "versions", self.features, self.root / "calibrations"
        )
        self.training = self.root / "training"
        self.log = self.root / "unic.log"

    def check_export(self, target: Path) -> None:
        """Refuse to write over the home's own files, or among them."""
        place = _plain(target)
        owned = [_plain(self.root / name) for name in (*_FOLDERS, "unic.db")]
        first = next((p.name for p in (place, *place.parents) if p.parent == _plain(self.root)), "")
        if any(map(place.is_relative_to, owned)) or any(fnmatch(first, name) for name in _FILES):
            raise UnicError(f"“{target}” is among Unic's own files. Save it somewhere else.")

    def files_lock(self) -> FileLock:
        """Held from writing a file until it is recorded, so that nobody sweeps it away."""
        return FileLock(self.root / "files.lock")

    def worker_lock(self) -> FileLock:
        """Held by the one worker for as long as it lives."""
        return FileLock(self.root / "worker.lock", thread_local=False)


def _plain(path: Path) -> Path:
    """Without links, and without letter case, which most disks ignore."""
    return Path(str(path.resolve()).casefold())
