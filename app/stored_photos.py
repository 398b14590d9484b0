"""Finding the stored photos that the rows of a corrected sheet speak of."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from app.intake import Row
from app.records import Names, plant_of
from storage.schema import Cultivar, Photo
from unic.errors import UnicError
from unic.names import name_key, some


class StoredPhotos:
    def __init__(self, photos: Sequence[Photo], cultivars: Names[Cultivar]) -> None:
        self._cultivars = cultivars
        self._index: dict[tuple[str, str], list[Photo]] = defaultdict(list)
        for photo in photos:
            self._index["checksum", photo.checksum].append(photo)
            for ending in _endings(photo.name):
                self._index["file", ending].append(photo)
            self._index["plant", name_key(photo.plant or "")].append(photo)

    def named_by(self, row: Row) -> list[Photo]:
        """By checksum, else by file name, else by plant."""
        index = self._index
        if row.checksum:
            return index.get(("checksum", row.checksum.lower()), [])
        if row.file:
            found = next(filter(None, (index.get(("file", end)) for end in _endings(row.file))), [])
        else:
            found = index.get(("plant", name_key(row.plant)), []) if row.plant else []
        if row.trial and (len(found) > 1 or not row.file):
            found = [photo for photo in found if name_key(photo.trial) == name_key(row.trial)]
        meanings = found if row.file else list({plant_of(photo): photo for photo in found}.values())
        if len(meanings) > 1:
            each = (f"{p.name} of {self._cultivars[p.cultivar_id]} in {p.trial}" for p in meanings)
            raise UnicError(
                f"Row {row.number} is ambiguous: “{row.file or row.plant}” could be {some(each)}. "
                "Give its file with its folder, its trial or its checksum. Nothing was changed."
            )
        return found


def _endings(name: str) -> list[str]:
    """A path, then the same with fewer and fewer of its folders."""
    parts = PurePosixPath(name_key(name).replace("\\", "/")).parts
    return ["/".join(parts[start:]) for start in range(len(parts))]
