"""Correcting names and labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import select, update

from app.display import words
from app.home import Home
from app.records import accessions, imported
from app.records.corrections import Desk, correction, known_names
from app.records.names import Names
from app.records.plan import make_plan
from app.records.queries import collection_row, live, owned, photos_where, plant_of, touch
from app.records.stored_photos import StoredPhotos
from storage.schema import Cultivar, Photo, Stage, Task, TrialSheet, Version
from unic import intake
from unic.errors import UnicError
from unic.intake import Entry, Options, Row
from unic.intake.records import NO_OPTIONS, Remarks
from unic.names import clean_name, name_key, some

Table = type[Cultivar] | type[Stage]


@correction
def rename(desk: Desk, table: Table, old: str, new: str) -> str:
    """No model changes. The old name stays as a synonym for later imports."""
    names, new = _names(desk, table), clean_name(new)
    row = names.rows[names.require(old)]
    holder = names.by_key.get(name_key(new))
    if holder and names.present(holder.id) != row.id:
        _take_name(desk, table, holder.id, row.id)
    elif holder and holder is not row:
        names.release(holder.id)
    former = row.name
    row.name, row.key = new, name_key(new)
    desk.session.flush()
    if name_key(former) != row.key:
        synonym = table(collection_id=desk.collection, name=former, key=name_key(former))
        synonym.alias_of = row.id
        desk.session.add(synonym)
        desk.notes.append(f"“{former}” still works in imports, as an old name.")
    photos = words.count(len(_labelled(desk, table, row.id)), "photo")
    return f"Rename “{former}” to “{new}”, on {photos}."


@correction
def forget_name(desk: Desk, table: Table, name: str) -> str:
    """An old name stops standing for the present one."""
    names = _names(desk, table)
    present = names[names.require(name)]
    if not (row := names.by_key[name_key(name)]).alias_of:
        raise UnicError(f"“{present}” is a present name. Only an old one can be removed.")
    description = f"Remove “{row.name}” as an old name of “{present}”. No photo changes."
    names.release(row.id)
    return description


@correction
def merge(desk: Desk, name: str, into: str) -> str:
    """Make two cultivars one. `name` stays as a synonym."""
    names = desk.cultivars
    lost, kept = names.require(name), names.require(into)
    if lost == kept:
        raise UnicError(f"“{name}” and “{into}” are the same cultivar already.")
    moved, staying = (
        words.count(len(_labelled(desk, Cultivar, id)), "photo") for id in (lost, kept)
    )
    absorb(desk, lost, kept)
    return f"Merge “{names[lost]}” ({moved}) into “{names[kept]}” ({staying})."


def absorb(desk: Desk, lost: int, kept: int) -> None:
    """One cultivar's photos, record and names become another's."""
    names, session = desk.cultivars, desk.session
    base = make_plan(session, desk.collection).base
    if base and {lost, kept} <= {names.present(id) for id in base.cultivars}:
        raise UnicError(
            "Both cultivars come from an imported model, and cannot be merged without its photos."
        )
    rows = photos_where(session, Photo.cultivar_id == lost)
    for row in rows:
        row.cultivar_id = kept
    gone, stays = names.rows[lost], names.rows[kept]
    stays.variety = stays.variety or gone.variety
    gone.variety = None
    desk.notes += accessions.inherit(stays, gone)
    its_names = (Cultivar.id == lost) | (Cultivar.alias_of == lost)
    session.execute(update(Cultivar).where(its_names).values(alias_of=kept))
    touch(session, desk.collection, (row.task_id for row in rows))


def _names(desk: Desk, table: Table) -> Names[Any]:
    return desk.cultivars if table is Cultivar else desk.stages


def _labelled(desk: Desk, table: Table, id: int) -> list[Photo]:
    column = Photo.cultivar_id if table is Cultivar else Photo.stage_id
    return photos_where(desk.session, live(desk.collection), column == id)


def _take_name(desk: Desk, table: Table, id: int, taker: int) -> None:
    """An old name can be given to another, and so can one that no photo or version has.

    Plots and walks that have such a name keep it, unless a sheet tells the two cultivars apart.
    """
    names = _names(desk, table)
    name, present = names[id], names.present(id)
    sheets = [tags for tags in _tags_by_sheet(desk) if table is Cultivar and id in tags]
    if present != id:
        desk.notes.append(f"“{name}” stops being an old name of “{names[present]}”.")
    elif is_needed(desk, table, id) or any(taker in tags for tags in sheets):
        merge_them = " If they are one cultivar, merge them." if table is Cultivar else ""
        raise UnicError(
            f"The name “{name}” is taken. To free it, rename “{name}” first.{merge_them}"
        )
    elif sheets or table is Stage or names.rows[id].traits:
        if table is Cultivar:  # It may have come from a passport sheet.
            desk.notes += accessions.inherit(names.rows[taker], names.rows[id])
        for row in names.rows.values():
            if id in (row.id, row.alias_of):
                row.alias_of = taker
        if sheets:
            desk.notes.append(f"The plots that are tagged “{name}” become this cultivar's.")
    names.release(id)


def _tags_by_sheet(desk: Desk) -> list[set[int]]:
    query = select(TrialSheet.plots).filter_by(collection_id=desk.collection)
    return [
        {desk.cultivars.present(plot["cultivar"]) for plot in plots}
        for plots in desk.session.scalars(query)
    ]


def is_needed(desk: Desk, table: Table, id: int) -> bool:
    """Whether a photo has this cultivar or stage, or a version that is kept knows it."""
    kept = select(Version.cultivars).filter_by(collection_id=desk.collection)
    known: set[int] = set()
    for stages_by_cultivar in desk.session.scalars(kept.where(Version.folder.is_not(None))):
        for cultivar, stages in stages_by_cultivar.items():
            known.update([cultivar] if table is Cultivar else filter(None, stages))
    column = Photo.cultivar_id if table is Cultivar else Photo.stage_id
    pictured = desk.session.scalar(select(Photo.id).where(column == id).limit(1))
    return bool(pictured) or id in map(_names(desk, table).present, known)


@correction
def order_stages(desk: Desk, order: Sequence[str]) -> str:
    for position, name in enumerate(order):
        desk.stages.rows[desk.stages.require(name)].position = position
    return f"Put the stages in the order {some(order, 10)}."


def cultivar_called(home: Home, collection: int, name: str) -> int:
    """Its id, which stays its own while names change hands."""
    with home.db.read() as session:
        return Names(session, Cultivar, collection).require(name)


def present_name(home: Home, collection: int, cultivar: int) -> str:
    with home.db.read() as session:
        row = owned(session, Cultivar, collection, cultivar)
        return session.get_one(Cultivar, row.alias_of or row.id).name


def whole_plots(home: Home, collection: int, photos: Sequence[int]) -> list[int]:
    """These photos, and all others of their plants or plots."""
    with home.db.read() as session:
        rows = [owned(session, Photo, collection, id) for id in photos]
        plants = set(map(plant_of, rows)) - {None}
        kin = Photo.cultivar_id.in_({row.cultivar_id for row in rows})
        mates = [
            row for row in photos_where(session, live(collection), kin) if plant_of(row) in plants
        ]
        return list(dict.fromkeys(row.id for row in rows + mates))


@correction
def relabel(desk: Desk, photos: Sequence[int], cultivar: str = "", stage: str = "") -> str:
    """Give photos another cultivar, another stage, or both."""
    if not photos or not (cultivar.strip() or stage.strip()):
        raise UnicError("Choose some photos, and give their right cultivar or stage.")
    rows = [owned(desk.session, Photo, desk.collection, id) for id in photos]
    return correct(desk, dict.fromkeys(rows, Row(cultivar=cultivar.strip(), stage=stage.strip())))


@correction
def apply_sheet(desk: Desk, sheet: Path, options: Options = NO_OPTIONS) -> str:
    """Take the labels of a corrected sheet, all or nothing. An empty cell changes nothing."""
    photos = photos_where(desk.session, live(desk.collection))
    index, known = StoredPhotos(photos, desk.cultivars), known_names(desk.session, desk.collection)
    files = {photo.name for photo in photos}
    plants = {photo.plant or "" for photo in photos}
    corrections: dict[Photo, Row] = {}
    unmatched = []
    remarks = Remarks(notes=desk.notes)
    rows = intake.read_labels(sheet, options, known, files, plants, remarks)
    collection_row(desk.session, desk.collection).readings = {**known.readings, **remarks.readings}
    for row in rows:
        if not (matches := index.named_by(row)):
            unmatched.append(str(row.number))
        for photo in matches:
            if (first := corrections.setdefault(photo, row)) != row:
                raise UnicError(
                    f"Rows {first.number} and {row.number} both label {photo.name}, "
                    "differently. Nothing was changed."
                )
    if not corrections:
        raise UnicError(f"No row of “{sheet.name}” names a photo or plot of this collection.")
    if unmatched:
        desk.notes.append(f"These rows match no photo: {some(unmatched, 10)}.")
    return correct(desk, corrections)


@correction
def apply_import(desk: Desk, entries: Sequence[Entry]) -> str:
    """Give photos that are here already the stage, plant and trial that they now come with."""
    photos = {photo.checksum: photo for photo in photos_where(desk.session, live(desk.collection))}
    rows = ((e.checksum, Row(stage=e.stage, plant=e.plant, trial=e.trial)) for e in entries)
    return correct(desk, {photos[key]: row for key, row in rows if key in photos})


def correct(desk: Desk, corrections: Mapping[Photo, Row]) -> str:
    """Give each photo the labels that its row has, and say what has changed, if anything."""
    rows = corrections.values()
    desk.check_spelling(
        [clean_name(row.cultivar) for row in rows if row.cultivar],
        [clean_name(row.stage) for row in rows if row.stage],
    )
    moves: Counter[str] = Counter()
    earlier_tasks = {photo: photo.task_id for photo in corrections}
    earlier_cultivars = {photo: photo.cultivar_id for photo in corrections}
    changed = []
    for photo, row in corrections.items():
        before = _labels(desk, photo)
        _apply(desk, row, photo)
        after = _labels(desk, photo)
        moves.update(
            _move(key, before[key], after[key]) for key in after if before[key] != after[key]
        )
        if before != after:
            changed.append(photo)
    _follow_splits(desk, changed)
    tasks = [earlier_tasks[photo] for photo in changed] + [photo.task_id for photo in changed]
    touch(desk.session, desk.collection, tasks)
    relabelled = [photo for photo in changed if photo.cultivar_id != earlier_cultivars[photo]]
    desk.notes += imported.review(desk.home, desk.session, desk.collection, relabelled)
    each = words.listing([f"{number:,} {move}" for move, number in moves.most_common()])
    return f"Relabel {words.count(len(changed), 'photo')}: {each}." if changed else ""


def _apply(desk: Desk, row: Row, photo: Photo) -> None:
    """What the row leaves empty stays as it is."""
    if row.cultivar:
        photo.cultivar_id = desk.cultivars.ensure(row.cultivar)
    if row.stage:
        photo.stage_id = desk.stages.ensure(row.stage)
    if row.plant:
        photo.plant = clean_name(row.plant)
    if row.trial:
        photo.trial = clean_name(row.trial)
    if row.scale:
        photo.scale = row.scale
    if row.split:
        photo.split = row.split


def _follow_splits(desk: Desk, photos: Sequence[Photo]) -> None:
    """A test photo belongs to no task, and those that are now to be learned make a new one."""
    for photo in photos:
        if photo.split == "test":
            photo.task_id = None
    if joining := [photo for photo in photos if photo.split == "train" and not photo.task_id]:
        desk.session.add(task := Task(collection_id=desk.collection, name="From the test split"))
        desk.session.flush()
        for photo in joining:
            photo.task_id = task.id


def _labels(desk: Desk, photo: Photo) -> dict[str, str | None]:
    return {
        "cultivar": desk.cultivars[photo.cultivar_id],
        "stage": desk.stages.get(photo.stage_id),
        "plant": photo.plant,
        "trial": photo.trial,
        "scale": f"{photo.scale:g} px/cm" if photo.scale else None,
        "split": photo.split,
    }


def _move(label: str, old: str | None, new: str | None) -> str:
    return f"from “{old}” to “{new}”" if label == "cultivar" else f"to the {label} “{new}”"
