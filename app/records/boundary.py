"""Between the records, which know cultivars and stages by id, and the library, which takes names.

A stored version is taught the ids in place of names, so that renaming touches no model. Nothing
else turns the one into the other.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

import unic
from app.home import Home
from app.records import accessions
from app.records.names import Names
from storage.schema import Cultivar, Photo, Stage
from unic.errors import UnicError
from unic.outlines import Outlines
from unic.task import Lesson

if TYPE_CHECKING:
    from unic.checkpoint import Manifest
    from unic.learners.base import Learner


def alias(id: int) -> str:
    """What a stored version calls a cultivar or stage."""
    return str(id)


def id_of(alias: str) -> int:
    return int(alias)


def for_learning(home: Home, row: Photo) -> unic.Photo:
    stage = None if row.stage_id is None else alias(row.stage_id)
    path = home.photos.path(row.checksum)
    outlines = Outlines(**row.outlines) if row.outlines else None
    return unic.Photo(
        path,
        cultivar=alias(row.cultivar_id),
        stage=stage,
        plant=row.plant,
        trial=row.trial,
        checksum=row.checksum,
        outlines=outlines,
        scale=row.scale,
    )


def taught(cultivars: list[str], lessons: Iterable[Lesson]) -> dict[int, list[int | None]]:
    """A stored version's cultivars in its own order, each with the stages it was taught at."""
    stages: dict[int, list[int | None]] = {id_of(name): [] for name in cultivars}
    pairs = ((label, stage) for lesson in lessons for label, stage in lesson.taught)
    for label, stage in dict.fromkeys(pairs):
        stages[id_of(cultivars[label])].append(id_of(stage) if stage else None)
    return stages


def after_merges(learner: "Learner", cultivars: Names[Cultivar]) -> "Learner":
    """A stored version, in which a cultivar that was merged since is the one it went into."""
    return learner.renamed({one: alias(cultivars.present(id_of(one))) for one in learner.cultivars})


def with_varieties(learner: "Learner", groups: Iterable[Iterable[int]]) -> "Learner":
    """A stored version, to which each group of cultivars is one."""
    return learner.grouped([list(map(alias, group)) for group in groups])


def to_answer(learner: "Learner", names: dict[int, str]) -> "Learner":
    """A stored version under its cultivars' names."""
    return learner.renamed({one: names[id_of(one)] for one in learner.cultivars})


def outgoing(
    session: Session, collection: int, manifest: "Manifest", traits: Collection[str] = ()
) -> "Manifest":
    """A stored version's manifest, with the present names, synonyms, marks and these `traits`."""
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    named = manifest.renamed(
        {one: cultivars[id_of(one)] for one in manifest.cultivars},
        {one: stages[id_of(one)] for one in manifest.stages},
    )
    return replace(
        named, accessions=accessions.to_send(session, collection, named.cultivars, traits)
    )


def incoming(session: Session, collection: int, manifest: "Manifest") -> "Manifest":
    """Another's manifest, as a version of this collection. Its names and records are entered."""
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    ids = {name: cultivars.ensure(name) for name in manifest.cultivars}
    first: dict[int, str] = {}
    for name, id in ids.items():
        if first.setdefault(id, name) != name:
            raise UnicError(
                f"The model tells “{first[id]}” from “{name}”, which are one cultivar here."
            )
    accessions.Register(session, collection).enter(manifest.accessions)
    return replace(manifest, accessions={}).renamed(
        {name: alias(id) for name, id in ids.items()},
        {name: alias(stages.ensure(name)) for name in manifest.stages},
    )
