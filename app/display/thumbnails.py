"""The pictures that are kept of each stored photo: a small one, and its leaf's large one."""

from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from pathlib import Path

from storage.photos import PhotoStore
from unic.files.staging import staged

_JPEG_END = b"\xff\xd9"


class Thumbnails:
    def __init__(self, folder: Path, photos: PhotoStore) -> None:
        self.folder, self.photos = folder, photos

    def path(self, checksum: str, variant: str = "") -> Path:
        name = f"{checksum}.{variant}" if variant else checksum
        return self.folder / checksum[:2] / f"{name}.jpg"

    def get(self, checksum: str) -> bytes | None:
        """A stored photo's thumbnail. None if the photo is lost."""
        from app.display.pictures import picture

        return self.kept(self.path(checksum), lambda: picture(self.photos.path(checksum)))

    def kept(self, path: Path, make: Callable[[], bytes | None]) -> bytes | None:
        """The JPEG at one of its paths, which is made on first use."""
        with suppress(OSError):
            if (kept := path.read_bytes()).endswith(_JPEG_END):
                return kept
        if made := make():
            with suppress(OSError), staged(path, durable=False) as draft:
                draft.write_bytes(made)
        return made

    def folders(self) -> Iterator[Path]:
        return self.folder.glob("*")

    def keep_only(self, checksums: Container[str]) -> None:
        for file in self.folder.glob("*/*.jpg"):
            if file.name.partition(".")[0] not in checksums:
                file.unlink(missing_ok=True)
