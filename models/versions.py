"""Versions on disk, each a folder that never changes, and the ones in use kept in memory."""

import shutil
import threading
import uuid
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import unic
from unic.encoder.cache import FeatureCache
from unic.files.staging import staged
from unic.progress import Progress, quiet

if TYPE_CHECKING:
    from pydantic import TypeAdapter

    from unic.checkpoint import Manifest
    from unic.learners.base import Learner
    from unic.scoring.evidence.calibration import Calibration


class VersionStore:
    def __init__(self, root: Path, features: FeatureCache, calibrations: Path) -> None:
        self.root, self.features, self._calibrations = root, features, calibrations
        self._shared = lru_cache(maxsize=2)(self._prepared)
        self._loading = threading.Lock()

    def new_folder(self) -> str:
        return uuid.uuid4().hex[:16]

    def path(self, folder: str) -> Path:
        return self.root / folder

    def size(self, folder: str) -> int:
        return sum(file.stat().st_size for file in self.path(folder).rglob("*.*"))

    def folders(self) -> set[str]:
        """Those that are here, whether or not they are whole."""
        return {path.name for path in self.root.glob("[0-9a-f]" * 16)}

    def is_whole(self, folder: str) -> bool:
        from unic.checkpoint import read_manifest, read_tensors

        try:
            read_tensors(self.path(folder), read_manifest(self.path(folder)))
        except (unic.UnicError, OSError):
            return False
        return True

    def labels(self, folder: str) -> dict[str, int]:
        """Of the photos that a version has learned, by digest; none if it is damaged."""
        manifest = self._description(folder)
        lessons = manifest.lessons if manifest else []
        return {digest: label for lesson in lessons for digest, label in lesson.photos.items()}

    def save(
        self, folder: str, learner: "Learner", references: Mapping[int, list[bytes]] | None = None
    ) -> None:
        from models.bundles import add_references

        with staged(self.path(folder)) as draft:
            learner.save(draft)
            add_references(draft, references or {})

    def load(self, folder: str, progress: Progress = quiet) -> "Learner":
        """A copy of one's own, which may go on learning."""
        return unic.load(self.path(folder), progress=progress, cache=self.features)

    def shared(self, folder: str) -> "Learner":
        """The copy that answers. Nobody may teach it."""
        with self._loading:
            return self._shared(folder)

    def delete(self, folder: str) -> None:
        shutil.rmtree(self.path(folder), ignore_errors=True)
        for file in self._calibrations.glob(f"{folder}-*.json"):
            file.unlink(missing_ok=True)

    def calibration(self, folder: str) -> "Calibration | None":
        """A version's own; None if it is damaged."""
        manifest = self._description(folder)
        return manifest.calibration if manifest else None

    def renewed_calibration(self, folder: str, key: str) -> "Calibration | None":
        """One that was fitted after the version was written. It is a cache, and may be lost."""
        with suppress(OSError, ValueError):
            return _calibrations().validate_json(self._renewed(folder, key).read_bytes())
        return None

    def keep_calibration(self, folder: str, key: str, calibration: "Calibration") -> None:
        with suppress(OSError), staged(self._renewed(folder, key)) as draft:
            draft.write_bytes(_calibrations().dump_json(calibration))

    def _description(self, folder: str) -> "Manifest | None":
        """Without loading or checking the tensors."""
        from unic.checkpoint.manifest import MANIFEST, parse

        with suppress(unic.UnicError, OSError):
            return parse((self.path(folder) / MANIFEST).read_bytes())
        return None

    def _renewed(self, folder: str, key: str) -> Path:
        return self._calibrations / f"{folder}-{key}.json"

    def _prepared(self, folder: str) -> "Learner":
        learner = self.load(folder)
        learner.prepare()
        return learner


@cache
def _calibrations() -> "TypeAdapter[Calibration]":
    from pydantic import TypeAdapter

    from unic.scoring.evidence.calibration import Calibration

    return TypeAdapter(Calibration)
