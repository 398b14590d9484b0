"""Showing the leaves that were found in a photo, and letting the user have the last word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import unic
from app.display.pictures import picture
from app.home import Home
from app.records.boundary import for_learning
from app.records.corrections import Desk, correction
from app.records.queries import owned, touch
from app.records.recipes import Recipe
from storage.schema import Photo
from unic.intake import Entry
from unic.outlines import Outlines
from unic.progress import Progress, Step

if TYPE_CHECKING:
    from unic.encoder.outliner import Outliner

MOST_EXAMINED, MOST_SEGMENTED = 120, 24  # So that a preview takes seconds, however large it is.


@dataclass(frozen=True)
class Outlined:
    picture: bytes | None
    outlines: Outlines


def outliner(home: Home, recipe: Recipe) -> "Outliner":
    from unic.backbone.devices import choose
    from unic.encoder.outliner import Outliner

    return Outliner(recipe.pipeline, home.features, choose())


def outlined(finder: "Outliner", photo: unic.Photo, side: int, progress: Progress) -> Outlined:
    if not photo.path.is_file():
        return Outlined(None, Outlines())
    outlines = finder.outlines(photo, progress)
    return Outlined(picture(photo.path, side, outlines.polygons), outlines)


def photo_of(entry: Entry) -> unic.Photo:
    return unic.Photo(entry.path, checksum=entry.checksum, outlines=entry.outlines)


def stored(home: Home, collection: int, photo: int) -> unic.Photo:
    with home.db.read() as session:
        return for_learning(home, owned(session, Photo, collection, photo))


def doubtful_first(finder: "Outliner", entries: Sequence[Entry], progress: Progress) -> list[Entry]:
    """As many of the first entries as can be examined at once."""
    examined: dict[Entry, Outlines] = {}
    for entry in (some := entries[:MOST_EXAMINED] if finder.segments else entries[:8]):
        if sum(one.source == "segmenter" for one in examined.values()) < MOST_SEGMENTED:
            progress(Step("Finding leaves", len(examined), len(some)))
            examined[entry] = finder.outlines(photo_of(entry), progress)
    return sorted(examined, key=lambda entry: not examined[entry].needs_a_look)


@correction
def choose(desk: Desk, photo: int, outlines: Outlines | None) -> str:
    """Keep the user's outlines with a stored photo. With None, those that are found count."""
    row = owned(desk.session, Photo, desk.collection, photo)
    row.outlines = outlines.as_json() if outlines else None
    touch(desk.session, desk.collection, [row.task_id])
    return f"Change the outline on 1 photo, {row.name}."
