"""What adding a source would do, worked out before anything is stored."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

import unic
from app.display import words
from app.home import Home
from app.records.corrections import known_names
from app.records.names import Names, stage_order
from app.records.queries import active_version, live
from app.records.serving import active_model
from app.records.timeline import Pairs, TaskSummary, summarise, timeline
from storage.schema import Cultivar, Photo, Stage
from unic import intake
from unic.errors import Cancelled, UnicError
from unic.intake import Entry, Intake, LeftOut, Options
from unic.names import name_key, natural_key, some
from unic.progress import Progress, quiet

FEW_PHOTOS = 3
NO_COLLECTION = 0  # The id under which a collection that is yet to be made is previewed.


@dataclass(frozen=True)
class NewTask:
    summary: TaskSummary
    entries: list[Entry]

    @property
    def why(self) -> str:
        names = some(self.summary.cultivars)
        if self.summary.brings == "cultivars":
            return f"the model has not learned {names}"
        if self.summary.brings == "photos":
            return f"the model knows {names} already"
        return f"the model knows {names}, but not at this stage"


@dataclass(frozen=True)
class Preview:
    intake: Intake
    entries: list[Entry]  # Those that the collection lacks.
    tasks: list[NewTask]
    stages: list[str | None]
    left_out: list[LeftOut]
    warnings: list[str] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, list[int]]:
        """For each cultivar, its new photos at each of `stages`."""
        pairs = _pairs(self.entries)
        cultivars = sorted({cultivar for cultivar, _ in pairs}, key=natural_key)
        return {name: [pairs[name, stage] for stage in self.stages] for name in cultivars}

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries)

    @property
    def to_learn(self) -> int:
        return sum(len(task.entries) for task in self.tasks)

    @property
    def samples(self) -> list[Entry]:
        """The new photos, one of each cultivar and stage in turn."""
        turns: Counter[tuple[str, str | None]] = Counter()
        places = {}
        for entry in self.entries:
            turns[entry.cultivar, entry.stage] += 1
            places[entry] = turns[entry.cultivar, entry.stage]
        return sorted(self.entries, key=places.__getitem__)


def read(
    home: Home,
    collection: int,
    source: Path | Mapping[str, Path],
    scratch: Path,
    options: Options,
    progress: Progress = quiet,
) -> Intake:
    """A source's labelled photos, spelled as the collection spells them."""
    with home.db.read() as session:
        known = known_names(session, collection)
    return intake.read(source, scratch, options, known, progress)


def with_conditions(
    home: Home, collection: int, found: Intake, progress: Progress = quiet
) -> Intake:
    """With a note if new cultivars were photographed unlike all that the active version knows."""
    with home.db.read() as session:
        if not (active := active_version(session, collection)):
            return found
        cultivars = Names(session, Cultivar, collection)
        trials = set(session.scalars(select(Photo.trial).where(live(collection)).distinct()))
    known = {cultivars[id] for id in active.cultivars}
    entries = [entry for entry in found.entries if entry.split == "train"]
    if active.recipe["settings"]["features"] != "experts" or all(
        e.cultivar in known for e in entries
    ):
        return found
    from unic.scoring.novelty import unlike_conditions

    photos = [
        unic.Photo(e.path, e.cultivar, checksum=e.checksum, outlines=e.outlines) for e in entries
    ]
    try:
        advice = unlike_conditions(active_model(home, collection).learner, photos, progress)
    except Cancelled:
        raise
    except UnicError:  # Photos can be added to a collection whose model does not load.
        return found
    named = {name_key(e.trial or found.name) for e in entries if e.trial or found.named}
    if advice and named & set(map(name_key, trials)):
        advice += " Give them a trial name of their own: it cannot allow for this within one trial."
    return replace(found, notes=[*found.notes, advice]) if advice else found


def preview(home: Home, collection: int, found: Intake) -> Preview:
    with home.db.read() as session:
        return compare(session, collection, found)


def compare(session: Session, collection: int, found: Intake) -> Preview:
    """Each stage's unknown cultivars make a VC task, and its known ones an HC task."""
    entries, left_out, warnings = _lacking(session, collection, found.entries)
    taught = timeline(session, collection).taught if collection != NO_COLLECTION else {}
    known_before = set(taught)
    names = Names(session, Stage, collection)
    stages = sorted({entry.stage for entry in entries}, key=lambda name: stage_order(names, name))
    tasks = []
    for stage in stages:
        parts: dict[bool, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.stage == stage and entry.split == "train":
                parts[entry.cultivar in taught].append(entry)
        for _, part in sorted(parts.items()):
            tasks.append(NewTask(summarise(_pairs(part), taught), part))
            for entry in part:
                taught.setdefault(entry.cultivar, set()).add(stage)
        if stage and True in parts and (absent := [c for c in taught if stage not in taught[c]]):
            warnings.append(
                f"No photos at “{stage}” of {words.count(len(absent), 'known cultivar')}: "
                f"{some(absent, 10)}. The model will be less sure of them at this stage."
            )
    if tests := sum(entry.split == "test" for entry in entries):
        warnings.append(f"{words.count(tests, 'test photo')}: kept for evaluation, never learned.")
    photos = Counter(entry.cultivar for task in tasks for entry in task.entries)
    if few := [name for name, n in photos.items() if n < FEW_PHOTOS and name not in known_before]:
        warnings.append(
            f"Very few photos (under {FEW_PHOTOS}) of {some(few, 10)}. Five or more leaves, from "
            "several plants, give better answers and a measured accuracy."
        )
    return Preview(found, entries, tasks, stages, found.left_out + left_out, found.notes + warnings)


def _lacking(
    session: Session, collection: int, entries: Sequence[Entry]
) -> tuple[list[Entry], list[LeftOut], list[str]]:
    held = select(Photo.checksum, Cultivar.name).join(Cultivar).where(live(collection))
    labels = dict(session.execute(held).all())
    repeats = [entry for entry in entries if entry.checksum in labels]
    conflicts = [
        LeftOut(e.name, f"conflict: it is in the collection already, as “{labels[e.checksum]}”")
        for e in repeats
        if labels[e.checksum] != e.cultivar
    ]
    warnings = []
    if repeats:
        warnings.append(f"Already in the collection: {words.count(len(repeats), 'photo')}.")
    if conflicts:
        warnings.append(
            f"Conflict: {len(conflicts):,} of those have another cultivar there, which they keep. "
            "To change it, relabel them or apply a corrected sheet."
        )
    return [entry for entry in entries if entry.checksum not in labels], conflicts, warnings


def _pairs(entries: Sequence[Entry]) -> Pairs:
    return Counter((entry.cultivar, entry.stage) for entry in entries)
