"""What a model's card says in its metadata, so that the Hub's list can describe the model."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from unic.checkpoint.manifest import Manifest
from unic.scoring.evidence.calibration import TestedOn

TAG = "unic-cultivar-model"  # Other projects are called Unic too.
KEY = "unic"  # Of the card's metadata.
EXAMPLES = 5
LONGEST = 60  # characters of a name

Count = Annotated[int, Field(ge=0, le=10**13)]
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Figures:
    """How held-out plants of taught cultivars fared, each judged from so many leaves."""

    leaves: Count
    named: Share
    misnamed: Share
    photos: Count  # that were held out,
    cultivars: Count  # of this many
    tested_on: TestedOn


@dataclass(frozen=True)
class Listing:
    crop: str
    cultivars: Count
    examples: list[str]  # The first few cultivars.
    size: Count  # bytes
    figures: Figures | None  # None if it could not test itself.

    def as_yaml(self) -> str:
        """JSON is YAML too, and in one line no name can end the card's metadata."""
        return json.dumps(asdict(_plain(self)), ensure_ascii=False)


_LISTING = TypeAdapter(Listing)


def listing_of(manifest: Manifest, size: int, crop: str) -> Listing:
    calibration, figures = manifest.calibration, None
    if calibration.abilities and calibration.usual:
        fewest = calibration.abilities[0]
        figures = Figures(
            leaves=fewest.leaves,
            named=round(fewest.named, 3),
            misnamed=round(fewest.misnamed, 3),
            photos=calibration.photos,
            cultivars=len(calibration.covered),
            tested_on=calibration.usual.tested_on,
        )
    return Listing(crop, len(manifest.cultivars), manifest.cultivars, size, figures)


def read(metadata: object) -> Listing | None:
    """From a stranger's card. None unless it is all as a card of ours would have it."""
    if not isinstance(metadata, dict):
        return None
    try:
        return _plain(_LISTING.validate_python(metadata.get(KEY)))
    except ValidationError:
        return None


def _plain(listing: Listing) -> Listing:
    """Short enough for a list, and with no character that steers the text around it."""
    examples = [_line(name) for name in listing.examples[:EXAMPLES]]
    return replace(listing, crop=_line(listing.crop), examples=examples)


def _line(text: str) -> str:
    line = "".join(character if character.isprintable() else " " for character in text).strip()
    return line if len(line) <= LONGEST else f"{line[: LONGEST - 1]}…"
