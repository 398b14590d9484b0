"""How large each of some leaves is drawn beside the others.

A leaf's JPEG says in its comment how long its longer side really is, if that is known. So the size
goes wherever the picture does: into the cache, and into saved results.
"""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PIL import Image

_SIZE = re.compile(rb"(\d+\.\d+) cm")


@dataclass(frozen=True)
class Drawn:
    """Its sides are shares of the longest side among all the leaves."""

    jpeg: bytes
    width: float
    height: float


@dataclass(frozen=True)
class SideBySide:
    groups: list[tuple[str, list[Drawn]]]  # Each with its caption.
    centimetres: float | None  # That longest side, if all are at one scale.

    @property
    def widest(self) -> float:
        return max((leaf.width for _, own in self.groups for leaf in own), default=1)


def size_comment(centimetres: float | None) -> bytes:
    return f"{centimetres:.3f} cm".encode() if centimetres else b""


def side_by_side(groups: Iterable[tuple[str, Sequence[bytes]]]) -> SideBySide:
    """At one scale if every leaf's size is known, and else all equally long."""
    groups = list(groups)
    images = {jpeg: Image.open(io.BytesIO(jpeg)) for _, own in groups for jpeg in own}
    stated = {jpeg: _SIZE.fullmatch(one.info.get("comment", b"")) for jpeg, one in images.items()}
    lengths = {jpeg: float(found[1]) for jpeg, found in stated.items() if found}
    longest = max(lengths.values()) if lengths and len(lengths) == len(images) else None

    def drawn(jpeg: bytes) -> Drawn:
        width, height = images[jpeg].size
        share = lengths[jpeg] / longest if longest else 1
        per_pixel = share / max(width, height)
        return Drawn(jpeg, width * per_pixel, height * per_pixel)

    return SideBySide([(caption, list(map(drawn, own))) for caption, own in groups], longest)
