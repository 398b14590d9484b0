"""Noticing a labelling tool's file. Its labels are not read, but it speaks against the folders."""

import re
from pathlib import Path, PurePosixPath

from unic.intake.sources.listing import Listing

_USUAL_NAME = re.compile("annot|label|class|coco|instances|export|project|via_|^data(set)?$")
_USUAL_KEY = re.compile(rb"(?i)annot|label|class|categor|choice|\btags?\b|cultivar|variety")
_AROUND_NAMES = re.compile(rb"""["'<>/\\\n]|: """)
_MOST_FILES, _MOST_BYTES = 10, 2**18  # That are looked into, for a name that tells nothing.


def annotation_among(listing: Listing, photos: list[str]) -> str | None:
    """A file in which a labelling tool has written what the photos show."""
    stems = {PurePosixPath(photo).stem for photo in photos}
    annotations = listing.annotations()
    for name in annotations:
        stem = PurePosixPath(name).stem
        if stem in stems or _USUAL_NAME.search(stem.lower()):
            return name
    for text in (PurePosixPath(name) for name in listing.sheets() if name.endswith(".txt")):
        if text.stem in stems and "labels" in text.parts:
            return str(text)
    outermost = sorted(annotations, key=lambda name: name.count("/"))[:_MOST_FILES]
    names = {PurePosixPath(photo).name.encode() for photo in photos}
    return next((name for name in outermost if _labels_some(listing.files[name], names)), None)


def _labels_some(file: Path, names: set[bytes]) -> bool:
    """Whether it speaks of labels, and has several of these photos' names."""
    if not file.is_file():  # Opening a pipe would never end.
        return False
    try:
        with file.open("rb") as opened:
            start = opened.read(_MOST_BYTES)
    except OSError:
        return False
    written = {text.strip() for text in _AROUND_NAMES.split(start)}
    uploaded = {text.partition(b"-")[2] for text in written}  # Label Studio puts a code in front.
    return bool(_USUAL_KEY.search(start)) and len(names & (written | uploaded)) > 1
