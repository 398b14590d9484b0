"""A source's photos as plants with claimed names, which verification and purity judge alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from app.records.boundary import alias, for_learning
from app.records.names import Names
from app.records.queries import chosen_outlines, live, photos_where
from app.records.serving import Model
from storage.schema import Photo as StoredPhoto
from storage.schema import Stage
from unic.intake import Entry, Intake, Row
from unic.intake.labels.joins import FileIndex
from unic.intake.paths import portable
from unic.task import Photo, PlantKey, plant_key

if TYPE_CHECKING:
    from unic.evaluation.holdout import Case


def plants_of(entries: Iterable[Entry]) -> list[list[Entry]]:
    """A photo with no plant named is a plant of its own."""
    groups: dict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[plant_key(entry.trial, entry.cultivar, entry.plant) or entry].append(entry)
    return list(groups.values())


def absent(found: Intake) -> Iterator[Row]:
    """A row for each plant or plot that is listed, and has no usable photo."""
    there: set[object] = {plant_key(e.trial, e.cultivar, e.plant) for e in found.entries}
    files = FileIndex([entry.name for entry in found.entries])
    for row in found.absent:
        key = plant_key(row.trial, row.cultivar or "", row.plant) or str(row.file)
        if key not in there and (row.plant or not files.find(portable(str(row.file)))):
            there.add(key)
            yield row


def cases(model: Model, groups: Sequence[list[Entry]]) -> list["Case"]:
    """Each plant's photos under its claim, and the photos of it that the model has learned."""
    from unic.evaluation.holdout import Case, learned

    collection, seen = model.version.collection_id, learned(model.learner)
    with model.home.db.read() as session:
        chosen = chosen_outlines(session, collection)
        stages = Names(session, Stage, collection)
        rows = photos_where(session, live(collection), StoredPhoto.task_id.is_not(None))
    known = [for_learning(model.home, row) for row in rows]
    known = [replace(photo, cultivar=seen[photo.digest]) for photo in known if photo.digest in seen]
    by_checksum = {photo.checksum: photo for photo in known}
    cut_from: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        if row.scan:
            cut_from[row.scan].append(row.checksum)
    by_plant: dict[PlantKey | None, list[Photo]] = defaultdict(list)
    for photo in known:
        by_plant[photo.plant_key].append(photo)
    trials = {photo.trial for photo in known}

    def stage_of(entry: Entry) -> str | None:
        """No stage has the id 0, so one that is new here is new to the model too."""
        return alias(stages.find(entry.stage) or 0) if entry.stage else None

    def forms_of(entry: Entry) -> list[str]:
        """Its leaves may have been learned in their scan, or one by one."""
        scan = [entry.scan.checksum] if entry.scan else []
        return [entry.checksum, *scan, *cut_from.get(entry.checksum, [])]

    def case(entries: list[Entry]) -> "Case":
        first = entries[0]
        own = [
            by_checksum[key] for entry in entries for key in forms_of(entry) if key in by_checksum
        ]
        plants = [photo.plant_key for photo in own]
        # With no trial named, it may be the plant of that name and cultivar in any of them.
        possible = [first.trial] if first.trial else trials
        plants += [plant_key(trial, first.cultivar, first.plant) for trial in possible]
        own += [photo for plant in filter(None, plants) for photo in by_plant.get(plant, [])]
        photos = [
            Photo(
                e.path,
                e.cultivar,
                stage_of(e),
                checksum=e.checksum,
                outlines=e.outlines or chosen.get(e.checksum),
                scale=e.scale,
            )
            for e in entries
        ]
        return Case(photos, list(dict.fromkeys(own)))

    return [case(entries) for entries in groups]
