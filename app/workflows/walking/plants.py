"""Identifying a plant from a phone. Its shots add up, and are kept in the history."""

from collections.abc import Mapping
from pathlib import Path

from sqlalchemy import select

import unic
from app.home import Home
from app.records.catalogue import Catalogue
from app.records.queries import chosen_outlines, collection_row
from app.workflows.answering import identify
from app.workflows.answering.identify import Identifications
from app.workflows.walking import shots
from app.workflows.walking.leaves import Looked
from storage.schema import Identification
from unic.accessions import Traits
from unic.answers import Answer
from unic.errors import UnicError
from unic.files.photos import checksum
from unic.leaves.decoder import decode
from unic.outlines import Outlines


def field_traits(home: Home, collection: int) -> dict[str, list[str]]:
    """Those that the user has marked as visible in the field, with their values."""
    with home.db.read() as session:
        if not collection_row(session, collection).field_traits:
            return {}
        catalogue = Catalogue.of(session, collection)
    return {name: own for name, own in catalogue.choices.items() if name in catalogue.field_traits}


def add_shot(
    home: Home, collection: int, plant: str, key: str, file: Path, seen: Traits | None = None
) -> tuple[Looked, Answer]:
    """What was seen in this shot, and the answer of all its plant's."""
    shots.require_room(home.root, file.stat().st_size)
    decode(file, cover=32)  # Refuses what is no photo.
    own = checksum(file)
    new = {own: (f"phone/{plant}/{key}.jpg", file)}
    return _of_shot(_answer(home, collection, plant, new, seen or {}), own)


def photo_of(home: Home, collection: int, plant: str, own: str) -> unic.Photo:
    """The plant's shot with this checksum."""
    if all(row.checksum != own for row in _history(home, collection, plant)):
        raise UnicError("This shot is no longer on the laptop.")
    with home.db.read() as session:
        chosen = chosen_outlines(session, collection).get(own)
    return unic.Photo(home.photos.path(own), checksum=own, outlines=chosen)


def choose(
    home: Home,
    collection: int,
    plant: str,
    photo: unic.Photo,
    chosen: Outlines | None,
    seen: Traits | None = None,
) -> tuple[Looked, Answer]:
    """Answer again, with a person's outlines on one shot. With None, those that are found count."""
    found, own = _answer(home, collection, plant, {}, seen or {}), str(photo.checksum)
    return _of_shot(identify.outline(home, collection, found, _row(found, own), chosen), own)


def _history(home: Home, collection: int, plant: str) -> list[Identification]:
    query = select(Identification).filter_by(collection_id=collection).order_by(Identification.id)
    of_the_plant = Identification.name.startswith(f"phone/{plant}/", autoescape=True)
    with home.db.read() as session:
        return list(session.scalars(query.where(of_the_plant)))


def _answer(
    home: Home,
    collection: int,
    plant: str,
    new: dict[str, tuple[str, Path]],
    seen: Mapping[str, str],
) -> Identifications:
    """Of the plant's earlier shots and the `new`, which are names and files by checksum."""
    earlier = _history(home, collection, plant)
    files = {row.checksum: (row.name, home.photos.path(row.checksum)) for row in earlier} | new
    again = {row.checksum: row.id for row in earlier}
    offered = field_traits(home, collection)  # They may have changed while the shot waited.
    where = {trait: state for trait, state in seen.items() if state in offered.get(trait, ())}
    every = list(files.values())
    return identify.identify(
        home, collection, every, one_plant=True, keep=True, again=again, where=where
    )


def _row(found: Identifications, own: str) -> int:
    return [one.photo.checksum for one in found.each].index(own)


def _of_shot(found: Identifications, own: str) -> tuple[Looked, Answer]:
    assert found.together
    answer = found.each[_row(found, own)].answer
    return Looked(own, answer.found, answer.advice), found.together
