"""Adding the leaves that an undecided lot has asked for. Its other plants stay as they were."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import get_args

from app.home import Home
from app.records.saved_parts import SavedFile, SavedLeftOut
from app.records.serving import Model, active_model
from app.workflows import saved_results
from app.workflows.answering import claims
from app.workflows.inspecting.purity import Lot, Lots, Specimen, lot_of, specimen
from app.workflows.saved_results import Album
from app.workflows.teaching import preview
from unic.errors import UnicError
from unic.intake import Entry, Intake, Options
from unic.names import name_key, some
from unic.progress import Progress, quiet
from unic.purity import Ranked, Standard, Status
from unic.verification import verify

AGAIN = "Count the lot again, from all of its photos."
_ANY = "any"  # In place of a cultivar, where several lots have a plant of one name.


def reopen(home: Home, collection: int, id: int) -> Lots:
    if not isinstance(result := saved_results.reopen(home, collection, id), Lots):
        raise UnicError(f"Result {id} is no count of off-types.")
    return result


def read(
    home: Home,
    collection: int,
    earlier: Lots,
    plant: str | None,
    source: Path | Mapping[str, Path],
    scratch: Path,
    options: Options,
    progress: Progress = quiet,
) -> Intake:
    """Where the plant is named, or there is one lot, the photos need not name the cultivar."""
    if not options.cultivar and (plant or len(earlier.lots) == 1):
        owners = [lot for lot in earlier.lots if _named(lot, plant or "")] or earlier.lots
        options = replace(options, cultivar=owners[0].claimed if len(owners) == 1 else _ANY)
    return preview.read(home, collection, source, scratch, options, progress)


def add_leaves(
    home: Home,
    collection: int,
    earlier: Lots,
    found: Intake,
    plant: str | None = None,
    lot: str | None = None,
    progress: Progress = quiet,
) -> Lots:
    """A new result, kept beside the earlier one. All the photos are of `plant`, if one is named."""
    model = active_model(home, collection)
    if model.version.name != earlier.model:
        raise UnicError(f"Another version of the model has become active since. {AGAIN}")
    possible = [one for one in earlier.lots if lot in (None, one.name)]
    added: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    owners = {
        file.checksum: (one.name, old.name)
        for one in earlier.lots
        for old in one.plants
        for file in old.files
    }
    for entry in found.entries:
        place = _place_of(entry, plant or entry.plant, possible)
        if owners.get(entry.checksum, place) != place:
            raise UnicError(f"{entry.name} is a photo of {owners[entry.checksum][1]} already.")
        added[place].append(entry)

    album, lots = Album(earlier.pictures), []
    for one in earlier.lots:
        plants = [
            _judged_again(model, one, old, added[one.name, old.name], album, progress)
            if (one.name, old.name) in added
            else old
            for old in one.plants
        ]
        plants.sort(key=lambda plant: (get_args(Status).index(plant.status), -plant.distance))
        standard = Standard(one.population, one.acceptance)
        lots.append(lot_of(one.claimed, one.trial, plants, standard))
    result = Lots(
        title=earlier.title,
        model=earlier.model,
        lots=lots,
        pictures=album,
        notes=earlier.notes,
        left_out=[*earlier.left_out, *SavedLeftOut.each(found.left_out)],
    )
    return saved_results.keep(home, collection, result)


def _place_of(entry: Entry, plant: str | None, lots: Sequence[Lot]) -> tuple[str, str]:
    """The names of its lot and its plant."""
    if not plant:
        raise UnicError(f"Nothing says which plant {entry.name} is of. Give --plant, or a sheet.")
    places = [(lot, one) for lot in lots for one in _named(lot, plant)]
    if len(places) > 1:
        places = [
            (lot, one)
            for lot, one in places
            if lot.claimed == entry.cultivar and entry.trial in (None, lot.trial)
        ] or places
    if not places:
        raise UnicError(f"This result has no plant “{plant}”.")
    if len(places) > 1:
        raise UnicError(
            f"“{plant}” is a plant of {some(lot.name for lot, _ in places)}. Give its cultivar, "
            "and its trial."
        )
    return places[0][0].name, places[0][1].name


def _named(lot: Lot, name: str) -> list[Specimen]:
    """A plant that had no name is known by that of its first photo."""
    return [
        plant
        for plant in lot.plants
        if name_key(name) in (name_key(plant.name), name_key(PurePath(plant.name).stem))
    ]


def _judged_again(
    model: Model, lot: Lot, old: Specimen, new: list[Entry], album: Album, progress: Progress
) -> Specimen:
    """The earlier photos were not stored, but the cache has their features."""
    had = {file.checksum for file in old.files}
    new = [entry for entry in new if entry.checksum not in had]
    if not new:
        return old
    entries = [
        replace(entry, cultivar=lot.claimed, trial=lot.trial, plant=old.name, stage=old.stage)
        for entry in new
    ]
    entries += [
        replace(
            entries[0],
            path=model.home.photos.path(checksum),
            checksum=checksum,
            scale=scale,
            outlines=None,
        )
        for checksum, scale in old.counted.items()
    ]
    [case] = claims.cases(model, [entries])
    try:
        [finding] = verify(model.learner, [case], progress)
    except UnicError as error:
        raise UnicError(f"The earlier photos of {old.name} are no longer here. {AGAIN}") from error
    ranked = Ranked(0, old.distance, old.from_lot, old.from_cultivar, finding)
    judged = specimen(model, entries, case, ranked, album)
    files = [*map(SavedFile.of, new), *(file for file in old.files if file.checksum in old.counted)]
    poor = [file for file in old.files if file.checksum not in old.counted]
    return replace(judged, files=files + poor, pictures=[*old.pictures, *judged.pictures])
