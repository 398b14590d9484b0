"""Bytes to text, for sheets and for the names in archives."""

import re
from contextlib import suppress

from charset_normalizer import from_bytes

from unic.errors import UnicError
from unic.intake.records import Question, Remarks
from unic.names import some

# A few names among file names are too little to tell many code pages apart. The Turkish pages,
# cp1254 and cp857, have the Western European letters in their usual places.
SHEET, ZIP = ["utf_16", "cp1254", "gb2312"], ["cp857", "gb2312"]


def as_text(
    data: bytes, guesses: list[str], chosen: str | None, name: str, remarks: Remarks
) -> str:
    """UTF-8 if it is that, or else in the `chosen` encoding. A guess is shown to the user."""
    with suppress(UnicodeError):
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    try:
        # Names such as Öküzgözü look like noise to the default threshold.
        match = from_bytes(data, cp_isolation=guesses, threshold=1).best()
        if chosen and not (match and match.encoding == "utf_16"):
            return data.decode(chosen)
    except (UnicodeError, LookupError) as error:
        raise UnicError(f"“{name}” cannot be read in the encoding {chosen!r}.") from error
    if match is None:
        raise Question(f"“{name}” does not state its encoding.", flags="--encoding, such as cp1251")
    if match.encoding != "utf_16":
        words = dict.fromkeys(w for w in re.split(r'[\s,;/\\"]+', str(match)) if not w.isascii())
        remarks.notes.append(
            f"“{name}” does not state its encoding, and is read as having {some(words)}. "
            "If that looks wrong, choose another (--encoding)."
        )
    return str(match)
