"""How good a version is, on photos that it was not allowed to know."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session, defer

from app.display import words
from app.home import Home
from app.jobs.queue import UNFINISHED
from app.jobs.work import BACKGROUND
from app.records import calibrations, scans, varieties
from app.records.names import Names, stage_order
from app.records.queries import collection_row, find_version, live
from app.records.timeline import timeline
from app.workflows.keeping.versions import kept
from app.workflows.reporting.comparison import Comparison, last_comparison
from app.workflows.reporting.next_photos import NextPhotos, next_photos
from app.workflows.reporting.scores import Score
from storage.schema import Cultivar, Job, Photo, Result, Stage, Task, Version
from unic.names import natural_key
from unic.task import CORRECTIONS

LISTED = 8
FLATTERS = (
    "For {count} of these photos the plant is not known, or is its cultivar's only one, so single "
    "leaves were held out. Leaves of one plant are alike, so the figure flatters."
)


class Tested(NamedTuple):
    """One photo that the version was tested on."""

    name: str
    checksum: str
    split: str
    stage: str | None
    cultivar: str
    answer: str
    probability: float
    rank: int
    whole_plant: bool


@dataclass(frozen=True)
class Report:
    collection: str
    generated: bool
    version: Version
    parent: str | None
    before: list[tuple[str, Score]]  # Tasks as they were scored before they were learned.
    tested: list[Tested]
    cultivars: list[str]
    stages: list[str]
    over_time: dict[str, list[tuple[int, float]]]  # By task: version number and accuracy.
    changes: dict[str, tuple[Score, Score]]  # By cultivar, on the same photos: parent, then this.
    good_for: dict[str, str]  # Sentences by heading.
    comparison: Comparison | None = None
    next: NextPhotos = field(default_factory=NextPhotos)
    sharing_light: int = 0  # Tested leaves whose scans' other leaves were learned.
    listed = LISTED

    @property
    def overall(self) -> Score:
        return Score(sum(one.rank == 1 for one in self.tested), len(self.tested))

    @property
    def measured(self) -> int:
        """How many cultivars the figures speak for."""
        return sum(score.total > 0 for score in self.by_cultivar.values())

    @property
    def covers(self) -> str:
        return words.covering(self.measured, len(self.cultivars))

    @property
    def has_top5(self) -> bool:
        return len(self.cultivars) > 5

    @property
    def top5(self) -> Score:
        return Score(sum(one.rank <= 5 for one in self.tested), len(self.tested))

    @property
    def by_split(self) -> dict[str, Score]:
        scores = self._by(lambda one: one.split, ["train", "test"])
        names = {"train": "Held out from the taught photos", "test": "Test split, never learned"}
        return {names[split]: score for split, score in scores.items() if score.total}

    @cached_property
    def by_cultivar(self) -> dict[str, Score]:
        return self._by(lambda one: one.cultivar, self.cultivars)

    @property
    def by_stage(self) -> dict[str, Score]:
        return self._by(lambda one: one.stage, self.stages)

    @cached_property
    def mistakes(self) -> list[Tested]:
        """The most confident first."""
        return sorted((one for one in self.tested if one.rank > 1), key=lambda t: -t.probability)

    @property
    def confusions(self) -> list[tuple[str, str, int]]:
        pairs = Counter(tuple(sorted((one.cultivar, one.answer))) for one in self.mistakes)
        return [(a, b, times) for (a, b), times in pairs.most_common(LISTED)]

    @property
    def worse(self) -> dict[str, tuple[Score, Score]]:
        fallen = [
            (name, pair) for name, pair in self.changes.items() if pair[1].right < pair[0].right
        ]
        return dict(sorted(fallen, key=lambda item: item[1][1].right - item[1][0].right))

    @property
    def change(self) -> tuple[Score, Score]:
        total = sum(before.total for before, _ in self.changes.values())
        before, after = (sum(pair[i].right for pair in self.changes.values()) for i in (0, 1))
        return Score(before, total), Score(after, total)

    @property
    def notes(self) -> list[str]:
        leaves = sum(not one.whole_plant for one in self.tested)
        notes = {
            "These leaves are generated: the figures say nothing of real ones.": self.generated,
            "The full report is not ready yet: this is a sample.": not self.version.measured,
            FLATTERS.format(count=f"{leaves:,}"): leaves,
            words.sharing_light(self.sharing_light): self.sharing_light,
            "The imported model's photos are not here, so these counts leave them out.": (
                self.version.base_id
            ),
        }
        return [note for note, applies in notes.items() if applies]

    def example(self, cultivar: str) -> Tested | None:
        """A leaf of the cultivar, if possible one that was identified rightly."""
        return self._examples.get(cultivar)

    @cached_property
    def _examples(self) -> dict[str, Tested]:
        best_last = sorted(self.tested, key=lambda one: one.rank)[::-1]
        return {one.cultivar: one for one in best_last}

    def _by(self, key: Callable[[Tested], str | None], names: Iterable[str]) -> dict[str, Score]:
        total = Counter(map(key, self.tested))
        right = Counter(key(one) for one in self.tested if one.rank == 1)
        return {name: Score(right[name], total[name]) for name in names}


def about_to_complete(home: Home, collection: int, name: str | None, photos: int) -> int | None:
    """The job that measures a version, unless a training or more than `photos` would delay it."""
    with home.db.read() as session:
        version = kept(find_version(session, collection, name))
        jobs = list(session.scalars(select(Job).where(UNFINISHED)))
        count = session.scalar(select(func.count(Photo.id)).where(live(collection))) or 0
    if count > photos or any(job.kind != BACKGROUND for job in jobs):
        return None
    return next((job.id for job in jobs if job.arguments["version"] == version.id), None)


def report(home: Home, collection: int, version_name: str | None = None) -> Report:
    with home.db.read() as session:
        row = collection_row(session, collection)
        version = kept(find_version(session, collection, version_name))
        cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
        tasks = {
            task.id: f"{number}. {task.heading} ({task.name})"
            for number, task in enumerate(timeline(session, collection).tasks, 1)
            if task.id in version.tasks
        }
        scored = select(Task).where(Task.id.in_(tasks), Task.before_total > 0).order_by(Task.id)
        before = [
            (tasks[task.id], Score(task.before_right, task.before_total))
            for task in session.scalars(scored.where(Task.name != CORRECTIONS))
        ]
        tested = _tested(session, version, cultivars, stages)
        line = _ancestry(session, version)
        parent = line[-2] if len(line) > 1 else None
        earlier = _tested(session, parent, cultivars, stages) if parent else []
    over_time = {
        name: [
            (one.number, 100 * right / total)
            for one in line
            for right, total in filter(None, [one.accuracy.get(str(id))])
        ]
        for id, name in tasks.items()
    }
    found = Report(
        row.name,
        row.generated,
        version,
        parent.name if parent else None,
        before,
        tested,
        sorted((cultivars[id] for id in version.cultivars), key=natural_key),
        sorted({t.stage for t in tested if t.stage}, key=lambda name: stage_order(stages, name)),
        {name: points for name, points in over_time.items() if points},
        _changes(earlier, tested),
        _good_for(home, version),
        last_comparison(home, collection),
    )
    with home.db.read() as session:
        ahead = next_photos(session, version, found.by_cultivar)
        shared = scans.sharing_light(session, collection) & {one.checksum for one in tested}
    return replace(found, next=ahead, sharing_light=len(shared))


def _good_for(home: Home, version: Version) -> dict[str, str]:
    from unic.scoring.evidence.summary import good_for

    if not (stored := home.versions.calibration(str(version.folder))):
        return {}
    return good_for(calibrations.current(home, version, stored), len(version.cultivars))


def _tested(
    session: Session, version: Version, cultivars: Names[Cultivar], stages: Names[Stage]
) -> list[Tested]:
    if len(version.cultivars) == 1:  # It could not go wrong.
        return []
    rank = case((varieties.is_right(), 1), else_=Result.rank)
    query = (
        select(Photo.name, Photo.checksum, Photo.split, Photo.stage_id, Result.cultivar_id)
        .add_columns(Result.predicted_id, Result.probability, rank, Result.whole_plant)
        .join(Photo)
        .where(Result.version_id == version.id, live(version.collection_id))
    )
    names = {id: row.name for id, row in cultivars.rows.items()}
    return [
        Tested(name, checksum, split, stages.get(stage), names[truth], names[answer], *rest)
        for name, checksum, split, stage, truth, answer, *rest in session.execute(query)
    ]


def _ancestry(session: Session, version: Version) -> list[Version]:
    """The versions that led to this one, and itself last."""
    query = select(Version).filter_by(collection_id=version.collection_id)
    rows = {row.id: row for row in session.scalars(query.options(defer(Version.cultivars)))}
    line = [rows[version.id]]
    while line[0].parent_id:
        line.insert(0, rows[line[0].parent_id])
    return line


def _changes(earlier: list[Tested], later: list[Tested]) -> dict[str, tuple[Score, Score]]:
    before = {(one.checksum, one.cultivar): one.rank == 1 for one in earlier}
    pairs: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for one in later:
        if (key := (one.checksum, one.cultivar)) in before:
            pairs[one.cultivar].append((before[key], one.rank == 1))
    return {
        name: (Score(sum(a for a, _ in own), len(own)), Score(sum(b for _, b in own), len(own)))
        for name, own in pairs.items()
    }
