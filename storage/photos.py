"""The photo store: each original once, byte for byte, under its checksum."""

import hashlib
import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import IO

from storage.errors import StorageError


class PhotoStore:
    def __init__(self, folder: Path, rename: Callable[[Path, Path], None] = os.replace) -> None:
        self.folder, self._rename = folder, rename

    def path(self, checksum: str) -> Path:
        return self.folder / checksum[:2] / checksum

    def checksums(self) -> set[str]:
        """Of the files that are here, whether or not they are whole."""
        return {path.name for path in self.folder.glob("??/*") if len(path.name) == 64}

    def drafts(self) -> list[Path]:
        """What is being written, or was when its process was killed."""
        return list(self.folder.glob(f"??/{'[0-9a-f]' * 32}.part"))

    def holds(self, checksum: str) -> bool:
        """Whether the photo is here and undamaged."""
        if not self.path(checksum).is_file():
            return False
        with self.path(checksum).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == checksum

    def put(self, source: Path, checksum: str) -> None:
        if not self.holds(checksum):
            with source.open("rb") as stream:
                self.write(stream, checksum, source.name)

    def write(self, stream: IO[bytes], checksum: str, name: str) -> None:
        """The photo is on the disk, whole, when this returns, or it is not there at all."""
        target = self.path(checksum)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f"{uuid.uuid4().hex}.part")
        digest = hashlib.sha256()
        try:
            with draft.open("wb") as copy:
                while block := stream.read(2**20):
                    digest.update(block)
                    copy.write(block)
                copy.flush()
                os.fsync(copy.fileno())
            if digest.hexdigest() != checksum:
                raise StorageError(f"{name} has changed since it was read. Add it again.")
            self._rename(draft, target)
        finally:
            draft.unlink(missing_ok=True)
