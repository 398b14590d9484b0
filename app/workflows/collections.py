"""Making, finding and setting up collections."""

import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from app.home import Home
from app.records import leftovers
from app.records.damage import require_records
from app.records.plan import Plan, make_plan
from app.records.queries import collection_row, live
from app.records.recipes import Recipe
from storage.schema import Collection, Identification, Photo, Shot, Version
from unic.errors import UnicError
from unic.learners import forms
from unic.names import clean_name, name_key, some

DEFAULT_NAME = "My collection"


@dataclass(frozen=True)
class Offer:
    """A method in a user's words, with how long it would take here."""

    method: str
    title: str
    summary: str
    seconds: float


def every(home: Home) -> list[Collection]:
    with home.db.read() as session:
        return list(session.scalars(select(Collection).order_by(Collection.id)))


def get(home: Home, collection: int) -> Collection:
    with home.db.read() as session:
        return collection_row(session, collection)


def find(home: Home, name: str | None) -> Collection | None:
    """The named collection, or else the only one of real leaves. None if there is no such."""
    require_records(home)
    if name is not None:
        return next((one for one in every(home) if one.key == name_key(name)), None)
    real = [one for one in every(home) if not one.generated]
    if len(real) > 1:
        names = some((one.name for one in real), most=10)
        raise UnicError(f"There are several collections: {names}. Name one with --collection.")
    return next(iter(real), None)


def require(home: Home, name: str | None) -> Collection:
    known = every(home)
    if found := find(home, name) or (known[0] if known and name is None else None):
        return found
    if not known:
        raise UnicError("There is no collection yet. Start one with `unic add FOLDER`.")
    names = some((one.name for one in known), most=10)
    raise UnicError(f"There is no collection “{name}”. There are: {names}.")


def create(home: Home, name: str, recipe: Recipe, generated: bool = False) -> int:
    with home.db.write() as session:
        if session.scalar(select(Collection).filter_by(key=name_key(name))):
            raise UnicError(f"There is already a collection called “{name}”.")
        return ensure(session, name, recipe, generated).id


def ensure(session: Session, name: str, recipe: Recipe, generated: bool = False) -> Collection:
    """The collection of this name, made with `recipe` if there is none."""
    name = clean_name(name)
    if not (row := session.scalar(select(Collection).filter_by(key=name_key(name)))):
        row = Collection(name=name, key=name_key(name), recipe=asdict(recipe), generated=generated)
        session.add(row)
        session.flush()
    return row


def rename(home: Home, collection: int, name: str) -> None:
    name = clean_name(name)
    with home.db.write() as session:
        row = collection_row(session, collection)
        if session.scalar(select(Collection).filter_by(key=name_key(name))) not in (None, row):
            raise UnicError(f"There is already a collection called “{name}”.")
        row.name, row.key = name, name_key(name)


def remove(home: Home, collection: int) -> None:
    """Delete a collection with its photos, models and history, for good."""
    with home.files_lock():  # A backup may be reading them.
        with home.db.write() as session:
            row = collection_row(session, collection)
            # These go before the names that they refer to.
            leftovers.delete_photos(session, Photo.collection_id == collection)
            for table in (Identification, Shot):
                gone = delete(table).filter_by(collection_id=collection).returning(table.checksum)
                leftovers.let_go(session, "photo", session.scalars(gone))
            versions = delete(Version).filter_by(collection_id=collection)
            folders = session.scalars(versions.returning(Version.folder)).all()
            leftovers.let_go(session, "version", folders)
            session.delete(row)
        for folder in filter(None, folders):
            home.versions.delete(folder)
        shutil.rmtree(home.training / str(collection), ignore_errors=True)
        leftovers.sweep_photos(home)


def offers(recipe: Recipe, photos: int, **values: Any) -> list[Offer]:
    """Every method, with the time that `photos` would take at the recipe's other settings."""
    return [
        Offer(name, form.title, form.summary, recipe.changed(name, values).seconds(photos))
        for name, form in forms.every().items()
    ]


def photos_to_learn(home: Home, collection: int, plan: Plan) -> int:
    """In a rebuild."""
    query = select(func.count()).where(live(collection), Photo.task_id.in_(plan.tasks))
    with home.db.read() as session:
        return session.scalar(query) or 0


def device() -> str:
    from unic.backbone import devices

    return devices.describe(devices.choose())


def propose(
    home: Home, collection: int, method: str | None, values: Mapping[str, Any]
) -> tuple[Recipe, float | None]:
    """The changed recipe and the seconds that its rebuild would take; None if nothing changes."""
    with home.db.read() as session:
        plan = make_plan(session, collection)
    photos = photos_to_learn(home, collection, plan)
    recipe = plan.recipe.changed(method, values)
    if recipe == plan.recipe:
        return recipe, None
    if plan.base:
        raise UnicError(
            "This collection grew from an imported model, which fixes its method and settings: "
            "they cannot change without that model's photos."
        )
    cached = photos if plan.active and not recipe.pipeline.differences(plan.recipe.pipeline) else 0
    return recipe, recipe.seconds(photos, cached)


def configure(home: Home, collection: int, method: str | None, values: Mapping[str, Any]) -> None:
    """Change the method or settings. The active version is out of date until it is rebuilt."""
    recipe, _ = propose(home, collection, method, values)
    with home.db.write() as session:
        collection_row(session, collection).recipe = asdict(recipe)
