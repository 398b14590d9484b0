"""The pretrained weights that the collections need, for a computer that is about to go offline."""

from app.home import Home
from app.records.recipes import Recipe
from app.workflows import collections
from unic.backbone import weights
from unic.backbone.weights import Origin
from unic.progress import Progress, quiet


def needed(home: Home) -> list[Origin]:
    """Those that can be pinned. timm fetches its own."""
    recipes = [Recipe(**one.recipe) for one in collections.every(home)]
    origins = {origin for recipe in recipes for origin in recipe.pipeline.networks if origin.sha256}
    return sorted(origins, key=lambda origin: origin.name)


def fetch(home: Home, progress: Progress = quiet) -> str:
    """Also those of a new collection."""
    origins = dict.fromkeys([*map(weights.pinned, weights.DEFAULTS), *needed(home)])
    for origin in origins:
        weights.fetch(origin.name, origin.sha256, progress)
    return f"Ready to work offline, with {', '.join(origin.name for origin in origins)}."
