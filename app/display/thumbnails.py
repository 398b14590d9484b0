"""The small picture that is kept of each stored photo."""

from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from storage.photos import PhotoStore
from unic.files.staging import staged

_JPEG_END = b"\xff\xd9"


class Thumbnails:
    def __init__(self, folder: Path, photos: PhotoStore) -> None:
        self.folder, self.photos = folder, photos

    def path(self, checksum: str) -> Path:
        return self.folder / checksum[:2] / f"{checksum}.jpg"

    def get(self, checksum: str) -> bytes | None:
        """A stored photo's thumbnail, made on first use. None if the photo is lost."""
        from app.display.pictures import picture

        path = self.path(checksum)
        with suppress(OSError):
            if (kept := path.read_bytes()).endswith(_JPEG_END):
                return kept
        if made := picture(self.photos.path(checksum)):
            with suppress(OSError), staged(path, durable=False) as draft:
                draft.write_bytes(made)
        return made

    def folders(self) -> Iterator[Path]:
        return self.folder.glob("*")

    def keep_only(self, checksums: Container[str]) -> None:
        for file in self.folder.glob("*/*.jpg"):
            if file.stem not in checksums:
                file.unlink(missing_ok=True)
