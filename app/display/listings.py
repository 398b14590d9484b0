"""Published models as the rows of a table, for the page and the terminal."""

from typing import TYPE_CHECKING

from app.display import words

if TYPE_CHECKING:
    from models.published import Published
    from unic.checkpoint.listing import Figures

HEADER = ["Model", "Crop", "Cultivars", "Size", "Its own test"]
NONE = "The Hugging Face Hub lists no Unic model yet."
CAVEAT = "These are the publishers' own words and figures. Test a model on your own leaves."
_HELD_OUT = {
    "views": "degraded views",
    "leaves": "single leaves, which flatters",
    "plants": "whole plants",
    "trials": "whole trials",
}


def row(model: "Published") -> list[str]:
    if not (listing := model.listing):
        return [model.address, "–", "–", "–", "Its card cannot be read."]
    more = ", …" if listing.cultivars > len(listing.examples) else ""
    return [
        model.address,
        listing.crop or "not stated",
        f"{listing.cultivars:,}: {', '.join(listing.examples)}{more}",
        words.size(listing.size),
        _tested(listing.figures, listing.cultivars) if listing.figures else "Not measured.",
    ]


def _tested(figures: "Figures", cultivars: int) -> str:
    leaves = "one leaf" if figures.leaves == 1 else f"{figures.leaves} leaves"
    photos = words.count(figures.photos, "photo") + words.covering(figures.cultivars, cultivars)
    return (
        f"From {leaves} it names {figures.named:.0%} and misnames {figures.misnamed:.0%} "
        f"({photos}, holding out {_HELD_OUT[figures.tested_on]})."
    )
