"""The leaves that would be found in photos, drawn on them."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.display.pictures import picture
from app.records.recipes import Recipe
from unic.intake import Entry


@dataclass(frozen=True)
class Outlined:
    entry: Entry
    picture: bytes | None
    leaves: int  # 0 if the whole photo would be used.


def outline(entries: Sequence[Entry], recipe: Recipe) -> list[Outlined]:
    from unic.leaves.cutouts import cut_out

    found = [cut_out(entry.path, 32, recipe.settings["find_leaves"]).outlines for entry in entries]
    return [
        Outlined(entry, picture(entry.path, outlines=outlines), len(outlines))
        for entry, outlines in zip(entries, found, strict=True)
    ]
