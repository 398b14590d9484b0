"""Bytes to text, for sheets and for the names in archives."""

import re
from typing import NamedTuple

from charset_normalizer import from_bytes

from unic.intake.records import Remarks
from unic.names import some


class Encodings(NamedTuple):
    """The candidates, and what to do about a wrong guess."""

    names: list[str]
    remedy: str


# A few names among file names are too little to tell many code pages apart, and every further
# one (cp1251, cp932, cp949, gbk) gets some valid UTF-8 mistaken for it. The Turkish pages, cp1254
# and cp857, have the Western European letters in their usual places.
_UNICODE = ["ascii", "utf_8", "utf_16"]
SHEET = Encodings([*_UNICODE, "cp1254", "gb2312"], "save it as .xlsx or CSV UTF-8")
ZIP = Encodings(["utf_8", "cp857", "gb2312"], "unpack it and add the folder")


def as_text(data: bytes, encodings: Encodings, name: str, remarks: Remarks) -> str | None:
    """The text, or None if no encoding fits. A code page is a guess, so the user is told."""
    # Names such as Öküzgözü look like noise to the default threshold.
    match = from_bytes(data, cp_isolation=encodings.names, threshold=1).best()
    if match is None:
        return None
    text = str(match)
    if match.encoding not in _UNICODE:
        words = dict.fromkeys(w for w in re.split(r'[\s,;/\\"]+', text) if not w.isascii())
        remarks.notes.append(
            f"“{name}” does not state its encoding, and is read as having {some(words)}. "
            f"If that looks wrong, {encodings.remedy}."
        )
    return text
