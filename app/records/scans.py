"""What follows from the stored leaves that were cut from one scan."""

from sqlalchemy import or_, select
from sqlalchemy.orm import Session, aliased

from app.records.queries import live
from storage.schema import Photo


def sharing_light(session: Session, collection: int) -> set[str]:
    """The checksums of leaves whose scan also taught their cultivar, by another plant's leaf."""
    other = aliased(Photo)
    same_scan = (other.scan == Photo.scan) & (other.collection_id == Photo.collection_id)
    query = select(Photo.checksum).join(other, same_scan & (other.id != Photo.id))
    query = query.where(
        live(collection),
        other.removal_id.is_(None),
        other.split == "train",
        other.cultivar_id == Photo.cultivar_id,
        or_(Photo.plant.is_(None), other.plant.is_distinct_from(Photo.plant)),
    )
    return set(session.scalars(query))
