"""How names are cleaned, compared and ordered."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from unic.errors import UnicError

MAX_NAME = 200

NaturalKey = tuple[tuple[str | tuple[int, str], ...], str]

_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"  # come along with text pasted from a web page
_BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + _INVISIBLE
_STAGE_CODE = re.compile(r"(v|r|bbch|gs|z|zadoks|feekes)[ _-]?([0-9]{1,3}(?:\.[0-9]+)?)")
_STAGE_PLACES: dict[str, tuple[str, float]] = {
    "ve": ("v", -2),
    "vc": ("v", -1),
    "vt": ("v", 1000),
    **{
        word: ("word", place)
        for place, words in enumerate(
            ("seedling", "vegetative", "base early young", "mid middle", "tip late", "flowering")
        )
        for word in words.split()
    },
    "mature": ("word", 10),
    "maturity": ("word", 10),
}
_SCALES = ("v", "r", "bbch", "gs", "z", "zadoks", "feekes", "word")


def trim(text: str) -> str:
    """The text in NFC, with ordinary spaces for no-break ones, and nothing invisible around it."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").strip(_BLANKS)


def clean_name(text: str) -> str:
    """A name as it is kept. Raises `UnicError` for one that cannot be."""
    name = trim(text)
    if not name:
        raise UnicError("A name cannot be empty.")
    if len(name) > MAX_NAME:
        raise UnicError(f"The name starting {name[:30]!r} has more than {MAX_NAME} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        raise UnicError(f"The name {name!r} has a line break, a tab or another control character.")
    return name


def name_key(text: str) -> str:
    """Equal for names that differ only in letter case, Unicode form or the space around them."""
    return trim(unicodedata.normalize("NFD", text).casefold())


@lru_cache(maxsize=2**14)  # Every page sorts the same thousands of cultivars.
def natural_key(text: str) -> NaturalKey:
    """Sorts numbers by value: `leaf2` comes before `leaf10`."""
    pieces = re.split(r"([0-9]+)", name_key(text))  # text at even places, digits at odd ones
    return (
        tuple(
            (len(piece.lstrip("0")), piece.lstrip("0")) if place % 2 else piece
            for place, piece in enumerate(pieces)
        ),
        text,
    )


def stage_key(text: str) -> tuple[int, float, NaturalKey]:
    """Sorts stages as plants grow: `VE`, `VC`, `V3`, `R1`, `R5.5`, `R10`; other names go last."""
    if place := _stage_place(text):
        return _SCALES.index(place[0]), place[1], natural_key(text)
    return len(_SCALES), 0, natural_key(text)


def looks_like_stage(text: str) -> bool:
    return _stage_place(text) is not None


def shortened(name: str, longest: int = 26) -> str:
    """A long name loses its middle, since names often differ only at the end."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}"


def variety_name(accessions: Iterable[str]) -> str:
    """Of accessions that are one variety."""
    return " = ".join(sorted(accessions, key=natural_key))


def some(names: Iterable[str], most: int = 3) -> str:
    """The first few names, quoted, for a message."""
    quoted = [f"“{name}”" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def _stage_place(text: str) -> tuple[str, float] | None:
    key = name_key(text)
    if code := _STAGE_CODE.fullmatch(key):
        return code[1], float(code[2])
    return _STAGE_PLACES.get(key)
