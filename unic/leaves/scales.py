"""A photo's scale, in pixels a centimetre, as people state it."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from unic.errors import UnicError

FROM_FILE = "file"
_CENTIMETRES = {"dpi": 2.54, "ppi": 2.54, "px/cm": 1, "px/mm": 0.1}  # in each unit's length
LEAST_SCANNED = 100  # dpi. Cameras and screens write 72 or 96, whatever the distance.


@dataclass(frozen=True)
class Scale:
    """One for all photos, or with `from_file` what each file states, or none."""

    per_centimetre: float | None = None
    from_file: bool = False

    @classmethod
    def parse(cls, given: str | float | None) -> Self:
        """A number is in pixels a centimetre. Text must have a unit, or be "file"."""
        if isinstance(given, int | float):
            return cls(checked(given))
        if (text := "".join((given or "").lower().split())) in ("", FROM_FILE):
            return cls(from_file=bool(text))
        # A comma before three digits could be a thousands' separator.
        if found := re.fullmatch(
            rf"(\d+(?:\.\d+|,\d\d?|,\d{{4,}})?)({'|'.join(_CENTIMETRES)})", text
        ):
            return cls(checked(float(found[1].replace(",", ".")) / _CENTIMETRES[found[2]]))
        raise UnicError(
            f"“{given}” is no scale. Write it as 300 dpi, 28.4 px/cm or 2.84 px/mm, or write "
            f"“{FROM_FILE}” to take a scanner's own dpi from each file."
        )

    def of(self, path: Path) -> float | None:
        if not self.from_file:
            return self.per_centimetre
        return dpi / 2.54 if (dpi := scanned_dpi(path)) else None


def scanned_dpi(path: Path) -> float | None:
    """What a file states, unless that is a camera's."""
    from unic.leaves.decoder import stated_dpi

    dpi = stated_dpi(path)
    return dpi if dpi and dpi >= LEAST_SCANNED else None


def checked(scale: float) -> float:
    if not (math.isfinite(scale) and 0.1 <= scale <= 10_000):
        raise UnicError(f"A scale must be from 0.1 to 10,000 pixels a centimetre, not {scale:g}.")
    return float(scale)
