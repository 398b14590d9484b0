"""Correcting names and labels."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app import intake, words
from app.home import Home
from app.intake import Row
from app.plan import make_plan
from app.records import Named, Names, live, owned, photos_where, touch
from storage.schema import Cultivar, Photo, Stage
from unic.errors import UnicError
from unic.names import clean_name, name_key, some


def rename(home: Home, collection: int, table: type[Named], old: str, new: str) -> None:
    """No model changes. The old name stays as a synonym for later imports."""
    new = clean_name(new)
    with home.db.write() as session:
        names = Names(session, table, collection)
        row = names.rows[names.require(old)]
        if names.find(new) not in (None, row.id):
            merge_them = " If they are one cultivar, merge them." if table is Cultivar else ""
            raise UnicError(f"The name “{new}” is taken.{merge_them}")
        former = row.name, row.key
        names.ensure(new)
        if (synonym := names.by_key[name_key(new)]) is not row:
            synonym.key = ""  # Keys are unique at every step of the exchange.
            session.flush()
        row.name, row.key = new, name_key(new)
        session.flush()
        if synonym is not row:
            (synonym.name, synonym.key), synonym.alias_of = former, row.id


def merge(home: Home, collection: int, name: str, into: str) -> None:
    """Make two cultivars one. `name` stays as a synonym."""
    with home.db.write() as session:
        names = Names(session, Cultivar, collection)
        lost, kept = names.require(name), names.require(into)
        if lost == kept:
            raise UnicError(f"“{name}” and “{into}” are the same cultivar already.")
        base = make_plan(session, collection).base
        if base and {lost, kept} <= {names.present(id) for id in base.cultivars}:
            raise UnicError(
                "Both cultivars come from an imported model, and cannot be merged without its "
                "photos."
            )
        rows = photos_where(session, Photo.cultivar_id == lost)
        for row in rows:
            row.cultivar_id = kept
        its_names = (Cultivar.id == lost) | (Cultivar.alias_of == lost)
        session.execute(update(Cultivar).where(its_names).values(alias_of=kept))
        touch(session, collection, (row.task_id for row in rows))


def order_stages(home: Home, collection: int, order: Sequence[str]) -> None:
    with home.db.write() as session:
        stages = Names(session, Stage, collection)
        for position, name in enumerate(order):
            stages.rows[stages.require(name)].position = position


def whole_plots(home: Home, collection: int, photos: Sequence[int]) -> list[int]:
    """These photos, and all others of their plants or plots."""
    with home.db.read() as session:
        rows = [owned(session, Photo, collection, id) for id in photos]
        ids = dict.fromkeys(photos)
        for trial, plant in {(row.trial, row.plant) for row in rows if row.plant}:
            mates = select(Photo.id).where(live(collection)).filter_by(trial=trial, plant=plant)
            ids |= dict.fromkeys(session.scalars(mates))
    return list(ids)


def relabel(
    home: Home, collection: int, photos: Sequence[int], cultivar: str = "", stage: str = ""
) -> None:
    """Give photos another cultivar, another stage, or both."""
    if not photos or not (cultivar.strip() or stage.strip()):
        raise UnicError("Choose some photos, and give their right cultivar or stage.")
    labels = Row(cultivar=cultivar.strip(), stage=stage.strip())
    with home.db.write() as session:
        rows = [owned(session, Photo, collection, id) for id in photos]
        _correct(session, collection, dict.fromkeys(rows, labels))


def apply_sheet(home: Home, collection: int, sheet: Path) -> str:
    """Take the labels of a corrected sheet, all or nothing. An empty cell changes nothing."""
    rows = intake.read_labels(sheet)
    with home.db.write() as session:
        index = _index(photos_where(session, live(collection)))
        corrections: dict[Photo, Row] = {}
        unmatched = []
        for row in rows:
            if not (matches := _matches(index, row)):
                unmatched.append(str(row.number))
            for photo in matches:
                if (first := corrections.setdefault(photo, row)) != row:
                    raise UnicError(
                        f"Rows {first.number} and {row.number} both label {photo.name}, "
                        "differently. Nothing was changed."
                    )
        if not corrections:
            raise UnicError(f"No row of “{sheet.name}” names a photo or plot of this collection.")
        changed = _correct(session, collection, corrections)
    skipped = f" These rows match no photo: {some(unmatched, 10)}." if unmatched else ""
    return f"Corrected {words.count(changed, 'photo')}.{skipped}"


def _correct(session: Session, collection: int, corrections: dict[Photo, Row]) -> int:
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    changed = []
    for photo, row in corrections.items():
        labels = {
            "cultivar_id": row.cultivar and cultivars.ensure(row.cultivar),
            "stage_id": row.stage and stages.ensure(row.stage),
            "plant": row.plant and clean_name(row.plant),
            "trial": row.trial and clean_name(row.trial),
        }
        news = {key: new for key, new in labels.items() if new and new != getattr(photo, key)}
        for key, new in news.items():
            setattr(photo, key, new)
        changed += [photo] if news else []
    touch(session, collection, (photo.task_id for photo in changed))
    return len(changed)


def _index(photos: Sequence[Photo]) -> dict[tuple[str, str], list[Photo]]:
    index = defaultdict(list)
    for photo in photos:
        index["checksum", photo.checksum].append(photo)
        for ending in _endings(photo.name):
            index["file", ending].append(photo)
        index["plant", name_key(photo.plant or "")].append(photo)
    return index


def _matches(index: dict[tuple[str, str], list[Photo]], row: Row) -> list[Photo]:
    """The photos that a row points at: by checksum, else by file name, else by plant."""
    if row.checksum:
        return index.get(("checksum", row.checksum.lower()), [])
    if row.file:
        found = next(filter(None, (index.get(("file", end)) for end in _endings(row.file))), [])
    else:
        found = index.get(("plant", name_key(row.plant)), []) if row.plant else []
    if row.trial and (len(found) > 1 or not row.file):
        found = [photo for photo in found if name_key(photo.trial) == name_key(row.trial)]
    if len(found if row.file else {photo.trial for photo in found}) > 1:
        raise UnicError(
            f"Row {row.number} is ambiguous: “{row.file or row.plant}” could be "
            f"{some(f'{photo.name} in {photo.trial}' for photo in found)}. Give its folder, "
            "trial or checksum. Nothing was changed."
        )
    return found


def _endings(name: str) -> list[str]:
    """A path, then the same with fewer and fewer of its folders."""
    parts = PurePosixPath(name_key(name).replace("\\", "/")).parts
    return ["/".join(parts[start:]) for start in range(len(parts))]
