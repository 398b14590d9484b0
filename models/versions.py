"""Versions on disk, each a folder that never changes, and the ones in use kept in memory."""

import shutil
import threading
import uuid
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import unic
from unic.progress import Progress, quiet

if TYPE_CHECKING:
    from unic.learners.base import Learner

REMEDY = "Make another version active, run `unic train --rebuild`, or restore a backup."


class VersionStore:
    def __init__(self, root: Path, features: Path) -> None:
        self.root, self.features = root, features
        self._shared = lru_cache(maxsize=2)(self._prepared)
        self._loading = threading.Lock()

    def new_folder(self) -> str:
        return uuid.uuid4().hex[:16]

    def path(self, folder: str) -> Path:
        return self.root / folder

    def size(self, folder: str) -> int:
        return sum(file.stat().st_size for file in self.path(folder).rglob("*.*"))

    def is_whole(self, folder: str) -> bool:
        from unic.checkpoint import read_manifest

        try:
            read_manifest(self.path(folder))
        except unic.UnicError:
            return False
        return True

    def save(self, learner: "Learner", references: Mapping[int, list[bytes]] | None = None) -> str:
        from models.bundles import assemble
        from unic.checkpoint import read_manifest

        folder = self.new_folder()
        learner.save(path := self.path(folder))
        if references and any(references.values()):
            assemble(path, path, read_manifest(path), references)
        return folder

    def load(self, folder: str, progress: Progress = quiet) -> "Learner":
        """A copy of one's own, which may go on learning."""
        try:
            learner = unic.load(self.path(folder), progress=progress)
        except unic.UnicError as error:
            if self.is_whole(folder):  # The cause lies elsewhere, such as a missing backbone.
                raise
            raise unic.UnicError(f"This version's files are damaged. {REMEDY}") from error
        learner.encoder.cache = self.features
        return learner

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
