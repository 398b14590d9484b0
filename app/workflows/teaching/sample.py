"""A collection of generated leaves, for trying Unic without any photos."""

from pathlib import Path

from sqlalchemy import select

from app.home import Home
from app.records.queries import live
from app.records.recipes import Recipe
from app.workflows import collections
from app.workflows.teaching import preview, teach
from storage.schema import Photo
from unic.files.staging import scratch
from unic.intake import Options
from unic.progress import Progress, Step, quiet

NAME = "Sample (generated leaves)"
CULTIVARS = range(4)
STAGES = ("V3", "R1")
LEAVES = {"train": range(6), "test": range(6, 7)}


def create(home: Home, progress: Progress = quiet) -> int:
    """Make the sample, or complete it, and start its training."""
    from unic.samples import write_leaves

    found = next((one for one in collections.every(home) if one.generated), None)
    recipe = Recipe(**found.recipe) if found else Recipe.make(None, {"quality": "quick"})
    collection = found.id if found else collections.create(home, NAME, recipe, generated=True)
    with scratch() as temporary:
        for number, stage in enumerate(STAGES):
            progress(Step("Drawing leaves", number, len(STAGES)))
            folder = Path(temporary, stage, "Generated leaves")
            for split, leaves in LEAVES.items():
                write_leaves(folder / split, CULTIVARS, leaves, number)
            leaves_found = preview.read(home, collection, folder, folder, Options(stage=stage))
            teach.add(
                home, teach.Target(found.name if found else NAME, recipe, collection), leaves_found
            )
    teach.train(home, collection)
    return collection


def kept_aside(home: Home, collection: int) -> list[tuple[str, Path]]:
    """The leaves that the sample's model never learns."""
    query = select(Photo).where(live(collection), Photo.split == "test")
    with home.db.read() as session:
        return [(row.name, home.photos.path(row.checksum)) for row in session.scalars(query)]
