"""Models going out and coming in, as bundles or through the Hub."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from app.home import Home
from app.records import boundary, calibrations, leftovers, lineage
from app.records.catalogue import Catalogue
from app.records.damage import require_records
from app.records.queries import collection_row, find_version, live, photos_where
from app.records.recipes import Recipe
from app.records.serving import REFERENCES, brought, whole
from app.workflows import collections
from app.workflows.keeping import versions
from models import bundles
from storage.schema import Photo
from unic import checkpoint
from unic.files.staging import scratch
from unic.learners import load
from unic.progress import Progress, quiet

if TYPE_CHECKING:
    from models.published import Published

DISCLOSED = (
    "A model holds the names of its cultivars and stages, the cultivars' synonyms, old names and "
    "“one variety” marks, and its photos' checksums. It holds no photos unless you add thumbnails, "
    "and no traits but those that you choose."
)


@dataclass(frozen=True)
class Packing:
    """Which version goes out, and what goes with it."""

    version: str | None = None
    thumbnails: bool = False
    backbone: bool = False
    traits: Sequence[str] = ()  # Of the accessions' records.
    crop: str = ""  # For its card, and so for the Hub's list.


@contextmanager
def packed(home: Home, collection: int, packing: Packing) -> Iterator[Path]:
    """A temporary folder with the version as it travels."""
    from unic.backbone import weights

    with home.db.read() as session:
        version = versions.kept(find_version(session, collection, packing.version))
        shown = Photo.task_id.in_(version.tasks if packing.thumbnails else [])
        rows = photos_where(session, live(collection), shown)
    with whole(home, version) as stored:
        manifest = checkpoint.read_manifest(source := home.versions.path(stored))
    labels = {id: label for label, id in enumerate(version.cultivars)}
    references: dict[int, list[bytes]] = {label: [] for label in labels.values()}
    for row in (row for row in rows if row.cultivar_id in labels):
        own = references[labels[row.cultivar_id]]
        if len(own) < REFERENCES and (thumbnail := home.thumbnails.get(row.checksum)):
            own.append(thumbnail)
    for id, paths in brought(home, version, labels if packing.thumbnails else []).items():
        references[labels[id]] = references[labels[id]] or [path.read_bytes() for path in paths]
    manifest = replace(
        manifest, calibration=calibrations.current(home, version, manifest.calibration)
    )
    with home.db.read() as session:
        traits = list(map(Catalogue.of(session, collection).heading, packing.traits))
        named = boundary.outgoing(session, collection, manifest, traits)
    needed = Recipe(**version.recipe).pipeline.networks if packing.backbone else []
    networks = {origin.name: weights.fetch(origin.name, origin.sha256) for origin in needed}
    with scratch() as folder:
        bundles.assemble(source, folder / "model", named, references, networks, packing.crop)
        yield folder / "model"


def export(home: Home, collection: int, file: Path, packing: Packing) -> None:
    home.check_export(file)
    with packed(home, collection, packing) as folder:
        bundles.pack(folder, file)


def outgoing(home: Home, collection: int, packing: Packing) -> dict[str, int]:
    """The name and size of each file that `push` would send."""
    with packed(home, collection, packing) as folder:
        return bundles.contents(folder)


def push(home: Home, collection: int, repository: str, packing: Packing, private: bool) -> str:
    from models.publishing import publish

    with packed(home, collection, packing) as folder:
        return publish(folder, repository, private)


def crop_of(home: Home, collection: int) -> str:
    """Unless the publisher says otherwise, a collection is named after its crop."""
    name = collections.get(home, collection).name
    return "" if name == collections.DEFAULT_NAME else name


def published() -> "list[Published]":
    from models.published import every

    return every()


def on_the_hub(address: str) -> str:
    return f"hf://{address.strip().removeprefix('hf://')}"


def bring_in(
    home: Home,
    name: str,
    source: str | Path,
    progress: Progress = quiet,
    warn: Callable[[str], None] = lambda warning: None,
) -> int:
    """Make a model the active version of the named collection, which is made if need be.

    The collection takes the model's settings, and its own tasks are learned on top of it.
    `warn` hears of cultivars that will be dropped, before anything changes, and may raise.
    """
    from unic.checkpoint.saving import prove

    with checkpoint.opened(source, progress) as folder:
        learner = load(folder, progress=progress)
        prove(learner)
        manifest = checkpoint.read_manifest(folder)
        settings = vars(learner.settings)
        chosen = {key: value for key, value in settings.items() if key != "backbone"}
        recipe = Recipe(manifest.method, settings, vars(manifest.backbone), chosen)
        references = bundles.references_in(folder, manifest)
        require_records(home)
        with home.db.write() as session:  # A rehearsal.
            collection = collections.ensure(session, name, recipe).id
            boundary.incoming(session, collection, manifest)
            warning = lineage.warning(session, collection, manifest.cultivars)
            session.rollback()
        if warning:
            warn(warning)
        with home.files_lock(), leftovers.new_versions(home, 1) as (session, [stored]):
            collection = collections.ensure(session, name, recipe).id
            manifest = boundary.incoming(session, collection, manifest)
            bundles.assemble(folder, home.versions.path(stored), manifest, references)
            version = lineage.record(
                session,
                collection,
                recipe,
                folder=stored,
                size=home.versions.size(stored),
                tasks={},
                cultivars=boundary.taught(manifest.cultivars, manifest.lessons),
                measured=True,
                note=f"Imported from {source if isinstance(source, str) else source.name}.",
            )
            version.base_id = version.id
            collection_row(session, collection).recipe = version.recipe
            lineage.make_active(session, version)
            lineage.prune(session, collection)
    return collection
