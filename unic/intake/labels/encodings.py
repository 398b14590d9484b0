"""No name is stored on the strength of a guessed encoding."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from unic.intake.labels.columns import Sheet
from unic.intake.labels.headings import headed
from unic.intake.labels.joins import FileIndex
from unic.intake.paths import portable
from unic.intake.questions import Question
from unic.intake.records import Known
from unic.intake.sources.listing import Listing
from unic.names import name_key


def confirm_archive(listing: Listing, known: Known) -> None:
    """Raises `Question` if a photo's path was guessed, unless the collection knows the names."""
    if listing.guess:
        parts = (part for name in listing.photos() for part in name.split("/"))
        if guessed := [part for part in parts if _is_unconfirmed(part, known)]:
            raise listing.guess.question(guessed)


def confirm_sheet(
    sheet: Sheet, known: Known, roles: Mapping[str, str], photos: FileIndex | None = None
) -> None:
    """Raises `Question` if a label was guessed, or a heading that may be a label's.

    `roles` are the columns' final ones, where they are not those in the sheet.
    """
    if not sheet.guess:
        return
    guessed = []
    for column in sheet.columns:
        role = roles.get(column.name, column.role)
        if role == "file" and photos:
            guessed += [v for v in column.distinct if not (v.isascii() or photos.find(portable(v)))]
        elif role != "none" or headed(column.name) == "synonyms":
            guessed += [value for value in column.distinct if _is_unconfirmed(value, known)]
    for heading in (one.name for one in sheet.columns if not headed(one.name)):
        if any(map(headed, sheet.guess.spellings(heading))):
            guessed.append(heading)
    if guessed:
        raise sheet.guess.question(guessed)


@contextmanager
def asked_first(
    sheets: list[Sheet], known: Known, photos: FileIndex | None = None
) -> Iterator[None]:
    """A wrong encoding may be the cause of any other question, and would garble it."""
    try:
        yield
    except Question:
        for sheet in sheets:
            confirm_sheet(sheet, known, {}, photos)
            headings = [one.name for one in sheet.columns if not headed(one.name)]
            if sheet.guess and (guessed := [one for one in headings if not one.isascii()]):
                raise sheet.guess.question(guessed) from None
        raise


def _is_unconfirmed(name: str, known: Known) -> bool:
    key = name_key(name)
    return not (name.isascii() or key in known.cultivars or key in known.stages)
