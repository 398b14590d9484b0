"""Versions on disk, each a folder that never changes, and the ones in use kept in memory."""

import shutil
import threading
import uuid
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import unic
from unic.encoder.cache import FeatureCache
from unic.files.staging import staged
from unic.progress import Progress, quiet

if TYPE_CHECKING:
    from unic.learners.base import Learner


class VersionStore:
    def __init__(self, root: Path, features: FeatureCache) -> None:
        self.root, self.features = root, features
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

    def digests(self, folder: str) -> set[str]:
        """Of the photos that a version has learned; none if it is damaged."""
        from unic.checkpoint import read_manifest

        try:
            lessons = read_manifest(self.path(folder)).lessons
        except unic.UnicError:
            return set()
        return {digest for lesson in lessons for digest in lesson.photos}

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

    def _prepared(self, folder: str) -> "Learner":
        learner = self.load(folder)
        learner.prepare()
        return learner
