"""How names were compared and ordered."""

import re
import unicodedata

_BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200e\u200f\u2060\ufeff"


def name_key(text: str) -> str:
    folded = unicodedata.normalize("NFD", text).casefold()
    return unicodedata.normalize("NFC", folded).replace("\u00a0", " ").strip(_BLANKS)


def natural_key(text: str) -> tuple[list[object], str]:
    pieces: list[object] = []
    for place, piece in enumerate(re.split(r"([0-9]+)", name_key(text))):
        digits = piece.lstrip("0")
        pieces.append((len(digits), digits) if place % 2 else piece)
    return pieces, text
