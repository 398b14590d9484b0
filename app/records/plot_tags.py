"""What the plot of an approved shot was tagged with: ids, since a name can change hands."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from storage.schema import Change, Photo, Shot, TrialSheet, Walk

Tags = dict[str, dict[str, int | None]]  # By the photo's id, those of its "cultivar" and "stage".


def since(session: Session, change: Change) -> Tags:
    """Of the photos that came after a correction, whether or not their shots are still here."""
    kept: Tags = change.before.get("tags", {})
    return kept | _after(change, _of_shots(session, change.collection_id))


def keep(session: Session, collection: int, shots: Collection[int]) -> None:
    """Before these shots are deleted, hand their tags to each correction whose undo needs them."""
    tags = _of_shots(session, collection, Shot.id.in_(shots))
    for change in session.scalars(select(Change).filter_by(collection_id=collection)):
        changes_names = change.before["rows"].keys() & {"cultivars", "stages"}
        if changes_names and (later := _after(change, tags)):
            change.before = change.before | {"tags": change.before.get("tags", {}) | later}


def _after(change: Change, tags: Tags) -> Tags:
    last = change.before["last"]["photos"]
    return {photo: own for photo, own in tags.items() if int(photo) > last}


def _of_shots(session: Session, collection: int, *conditions: Any) -> Tags:
    sheets = select(TrialSheet.id, TrialSheet.plots).filter_by(collection_id=collection)
    plots = dict(session.execute(sheets).all())
    is_its_photo = (Photo.checksum == Shot.checksum) & (Photo.collection_id == collection)
    approved = (
        select(Photo.id, Shot.plot, Walk.sheet_id, Walk.stage_id)
        .join_from(Shot, Walk)
        .join(Photo, is_its_photo)
        .where(Shot.collection_id == collection, Shot.reviewed, *conditions)
    )
    tags: Tags = {}
    for photo, place, sheet, stage in session.execute(approved):
        assert place is not None, "a shot of a walk has a place"
        plot = plots[sheet][place]
        tags[str(photo)] = {"cultivar": plot["cultivar"], "stage": stage or plot["stage"]}
    return tags
