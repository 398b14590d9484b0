"""Models going out and coming in, as bundles or through the Hub."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.orm import Session

from app import lineage, sweeping
from app.damage import require_records
from app.home import Home
from app.recipes import Recipe
from app.records import Names, collection_row, find_version, live, photos_where
from app.serving import REFERENCES, brought, whole
from app.workflows import collections, versions
from models import bundles
from storage.schema import Cultivar, Photo, Stage
from unic import checkpoint
from unic.checkpoint import Manifest
from unic.errors import UnicError
from unic.files import scratch
from unic.learners import load
from unic.progress import Progress, quiet

DISCLOSED = (
    "A model holds the names of its cultivars and stages, and its photos' checksums. It holds no "
    "photos unless you add thumbnails."
)


@dataclass(frozen=True)
class Packing:
    """Which version goes out, and what goes with it."""

    version: str | None = None
    thumbnails: bool = False
    backbone: bool = False


@contextmanager
def packed(home: Home, collection: int, packing: Packing) -> Iterator[Path]:
    """A temporary folder with the version as it travels."""
    from unic import weights

    with home.db.read() as session:
        version = versions.kept(find_version(session, collection, packing.version))
        cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
        shown = Photo.task_id.in_(map(int, version.tasks) if packing.thumbnails else [])
        rows = photos_where(session, live(collection), shown)
    with whole(home, version) as stored:
        manifest = checkpoint.read_manifest(source := home.versions.path(stored))
    labels = {int(id): label for label, id in enumerate(manifest.cultivars)}
    references: dict[int, list[bytes]] = {label: [] for label in labels.values()}
    for row in (row for row in rows if row.cultivar_id in labels):
        own = references[labels[row.cultivar_id]]
        if len(own) < REFERENCES and (thumbnail := home.thumbnails.get(row.checksum)):
            own.append(thumbnail)
    for id, paths in brought(home, version, labels if packing.thumbnails else []).items():
        references[labels[id]] = references[labels[id]] or [path.read_bytes() for path in paths]
    named = manifest.renamed(
        {id: cultivars[id] for id in manifest.cultivars}, {id: stages[id] for id in manifest.stages}
    )
    origin = manifest.backbone
    backbone = weights.fetch(origin["name"], origin["sha256"]) if packing.backbone else None
    with scratch() as folder:
        bundles.assemble(source, folder / "model", named, references, backbone)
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
    with checkpoint.opened(source, progress) as folder:
        learner = load(folder, progress=progress)
        learner.prove()
        manifest = checkpoint.read_manifest(folder)
        settings = vars(learner.settings)
        chosen = {key: value for key, value in settings.items() if key != "backbone"}
        recipe = Recipe(manifest.method, settings, manifest.backbone, chosen)
        references = bundles.references_in(folder, manifest)
        require_records(home)
        with home.db.write() as session:  # A rehearsal.
            collection = collections.ensure(session, name, recipe).id
            localised(session, collection, manifest)
            warning = lineage.warning(session, collection, manifest.cultivars)
            session.rollback()
        if warning:
            warn(warning)
        with home.files_lock(), sweeping.new_versions(home, 1) as (session, [stored]):
            collection = collections.ensure(session, name, recipe).id
            manifest = localised(session, collection, manifest)
            bundles.assemble(folder, home.versions.path(stored), manifest, references)
            version = lineage.record(
                session,
                collection,
                recipe,
                folder=stored,
                size=home.versions.size(stored),
                tasks={},
                cultivars=lineage.taught(manifest.cultivars, manifest.lessons),
                measured=True,
                note=f"Imported from {source if isinstance(source, str) else source.name}.",
            )
            version.base_id = version.id
            collection_row(session, collection).recipe = version.recipe
            lineage.make_active(session, version)
            lineage.prune(session, collection)
    return collection


def localised(session: Session, collection: int, manifest: Manifest) -> Manifest:
    """The manifest with the collection's ids in place of names."""
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    ids = {name: str(cultivars.ensure(name)) for name in manifest.cultivars}
    first: dict[str, str] = {}
    for name, id in ids.items():
        if first.setdefault(id, name) != name:
            raise UnicError(
                f"The model tells “{first[id]}” from “{name}”, which are one cultivar here."
            )
    return manifest.renamed(ids, {name: str(stages.ensure(name)) for name in manifest.stages})
