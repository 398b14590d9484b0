"""Looking at what a collection holds."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import func, select

from app.home import Home
from app.records import accessions, varieties
from app.records.catalogue import Catalogue
from app.records.names import Names, stage_order
from app.records.plan import Plan, make_plan
from app.records.queries import collection_row, cultivars_in_use, find_version, live
from app.records.timeline import TaskSummary, timeline
from storage.schema import Cultivar, Photo, Result, Stage
from unic.accessions import Accession
from unic.names import name_key, natural_key

GALLERY_PAGE = 24


@dataclass(frozen=True)
class CultivarSummary:
    name: str
    photos: list[int]  # At each of the overview's stages.
    right: int
    tested: int


@dataclass(frozen=True)
class Overview:
    name: str
    generated: bool
    plan: Plan
    stages: list[str | None]
    cultivars: list[CultivarSummary]
    tasks: list[TaskSummary]

    @property
    def photos(self) -> int:
        return sum(sum(cultivar.photos) for cultivar in self.cultivars)

    @property
    def test_photos(self) -> int:
        return self.photos - sum(task.photos for task in self.tasks)

    def search(self, text: str, recorded: Collection[str] = ()) -> list[CultivarSummary]:
        """Those that were found by their `recorded` values, even with no photos; then by name."""
        held = {one.name: one for one in self.cultivars}
        named = (name for name in held if name_key(text) in name_key(name))
        no_photos = [0] * len(self.stages)
        return [
            held.get(name) or CultivarSummary(name, no_photos, right=0, tested=0)
            for name in dict.fromkeys([*recorded, *named])
        ]


@dataclass(frozen=True)
class Cell:
    photos: int
    checksum: str  # Of the first.
    trials: list[str]  # In the order that they came.


@dataclass(frozen=True)
class Coverage:
    """Only a stage can be lacking. No cultivar is due in every trial, and any import may be one."""

    stages: list[str | None]
    cells: dict[tuple[str, str | None], Cell]  # By cultivar and stage.
    has_several_trials: bool


def plan(home: Home, collection: int) -> Plan:
    with home.db.read() as session:
        return make_plan(session, collection)


def overview(home: Home, collection: int) -> Overview:
    with home.db.read() as session:
        row, line = collection_row(session, collection), timeline(session, collection)
        plan, stages = make_plan(session, collection), Names(session, Stage, collection)
        columns = Cultivar.name, Photo.stage_id
        held = select(*columns, func.count()).join_from(Photo, Cultivar).where(live(collection))
        counts = Counter(
            {(c, stages.get(s)): n for c, s, n in session.execute(held.group_by(*columns))}
        )
        tested = (
            select(Cultivar.name, func.count().filter(varieties.is_right()), func.count())
            .join(Result, Result.cultivar_id == Cultivar.id)
            .where(Result.version_id == (plan.active and plan.active.id))
        )
        scores = {name: rest for name, *rest in session.execute(tested.group_by(Cultivar.name))}
    in_use = {stage for _, stage in counts}.union(*line.taught.values())
    order = sorted(in_use, key=lambda name: stage_order(stages, name))
    cultivars = [
        CultivarSummary(name, [counts[name, stage] for stage in order], *scores.get(name, (0, 0)))
        for name in sorted({name for name, _ in counts} | set(line.taught), key=natural_key)
    ]
    return Overview(row.name, row.generated, plan, order, cultivars, line.tasks)


def coverage(home: Home, collection: int) -> Coverage:
    keys, first = (Cultivar.name, Photo.stage_id, Photo.trial), func.min(Photo.id)
    query = select(*keys, func.count(), first, Photo.checksum).select_from(Photo)
    with home.db.read() as session:
        stages = Names(session, Stage, collection)
        # Beside min(), SQLite gives the other columns of that very row.
        query = query.join(Cultivar).where(live(collection)).group_by(*keys).order_by(first)
        rows = session.execute(query).all()
    cells: dict[tuple[str, str | None], Cell] = {}
    for name, stage, trial, photos, _, checksum in rows:
        place = name, stages.get(stage)
        before = cells.get(place) or Cell(0, checksum, [])
        cells[place] = Cell(before.photos + photos, before.checksum, [*before.trials, trial])
    order = sorted({stage for _, stage in cells}, key=lambda name: stage_order(stages, name))
    return Coverage(order, cells, has_several_trials=len({row.trial for row in rows}) > 1)


def gallery(home: Home, collection: int, cultivar: str) -> list[tuple[Photo, str | None]]:
    """A cultivar's photos, each with its stage."""
    if not cultivar:
        return []
    with home.db.read() as session:
        id = Names(session, Cultivar, collection).find(cultivar)
        query = select(Photo, Stage.name).outerjoin(Stage).where(live(collection))
        rows = session.execute(query.where(Photo.cultivar_id == id).order_by(Photo.id))
        return [(photo, stage) for photo, stage in rows]


def names(home: Home, collection: int) -> list[str]:
    """The present names of the cultivars that have photos or that the model knows."""
    query = select(Cultivar.id, Cultivar.name).filter_by(collection_id=collection, alias_of=None)
    with home.db.read() as session:
        in_use = cultivars_in_use(session, collection)
        return sorted(
            (name for id, name in session.execute(query) if id in in_use), key=natural_key
        )


def learned_names(home: Home, collection: int) -> list[str]:
    """The cultivars that the active version can answer with."""
    query = select(Cultivar.id, Cultivar.name).filter_by(collection_id=collection)
    with home.db.read() as session:
        names, version = dict(session.execute(query).all()), find_version(session, collection)
    return sorted((names[id] for id in version.cultivars), key=natural_key)


def old_names(home: Home, collection: int) -> dict[str, dict[str, str]]:
    """For cultivars and for stages, each old name that still works, with the present one."""
    with home.db.read() as session:
        cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    return {"cultivars": cultivars.old, "stages": stages.old}


def catalogue(home: Home, collection: int) -> Catalogue:
    with home.db.read() as session:
        return Catalogue.of(session, collection)


def record(home: Home, collection: int, cultivar: str) -> tuple[str, Accession]:
    """Its present name, and its record."""
    with home.db.read() as session:
        names = Names(session, Cultivar, collection)
        name = names[names.require(cultivar)]
        return name, accessions.every(session, collection)[name]


def variety_groups(home: Home, collection: int) -> list[list[str]]:
    with home.db.read() as session:
        return [list(group.values()) for group in varieties.groups(session, collection)]
