"""Finding the stored photos that the rows of a corrected sheet speak of."""

from collections import defaultdict
from collections.abc import Sequence

from app.records.names import Names
from app.records.queries import plant_of
from storage.schema import Cultivar, Photo
from unic.errors import UnicError
from unic.intake import Row
from unic.intake.labels.joins import FileIndex
from unic.intake.paths import portable
from unic.names import name_key, some


class StoredPhotos:
    def __init__(self, photos: Sequence[Photo], cultivars: Names[Cultivar]) -> None:
        self._cultivars = cultivars
        self._by_checksum = {photo.checksum: [photo] for photo in photos}
        self._by_name: dict[str, list[Photo]] = defaultdict(list)
        self._by_plant: dict[str, list[Photo]] = defaultdict(list)
        for photo in photos:
            self._by_name[photo.name].append(photo)
            self._by_plant[name_key(photo.plant or "")].append(photo)
        self._names = FileIndex(list(self._by_name))

    def named_by(self, row: Row) -> list[Photo]:
        """By checksum, else by file name, else by plant."""
        if row.checksum:
            return self._by_checksum.get(row.checksum.lower(), [])
        if row.file:
            names = self._names.find(portable(row.file))
            found = [photo for name in names for photo in self._by_name[name]]
        else:
            found = self._by_plant[name_key(row.plant)] if row.plant else []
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
