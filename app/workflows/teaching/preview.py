"""What adding a source would do, worked out before anything is stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

import unic
from app.display import words
from app.home import Home
from app.records import accessions, namesakes
from app.records.corrections import known_names
from app.records.names import Names, stage_order
from app.records.queries import active_version, collection_row, live
from app.records.serving import active_model
from app.records.timeline import Pairs, TaskSummary, summarise, timeline
from app.workflows.correcting import trash
from storage.schema import Cultivar, Photo, Stage
from unic import intake
from unic.errors import Cancelled, UnicError
from unic.intake import Entry, Intake, LeftOut, Options, Scan
from unic.names import name_key, natural_key, some
from unic.progress import Progress, quiet

FEW_PHOTOS = 3
MANY_CULTIVARS = 20
TOLD_APART = 0.8  # A model that names fewer photos rightly has look-alikes.
NO_COLLECTION = 0  # The id under which a collection that is yet to be made is previewed.


@dataclass(frozen=True)
class NewTask:
    summary: TaskSummary
    entries: list[Entry]
    unlearned: list[str]  # Its cultivars that the active version does not know.

    @property
    def why(self) -> str:
        names = some(self.summary.cultivars)
        if self.summary.brings == "cultivars":
            return f"the model has not learned {names}"
        if self.unlearned:
            return f"an earlier task, which is not learned yet, has {some(self.unlearned)}"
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
    updates: list[Entry] = field(default_factory=list)  # Here already, with other labels.
    waiting: int = 0  # Photos that were added earlier, and that no job is learning.

    @property
    def counts(self) -> dict[str, list[int]]:
        """For each cultivar, its new photos at each of `stages`."""
        pairs = _pairs(self.entries)
        cultivars = sorted({cultivar for cultivar, _ in pairs}, key=natural_key)
        return {name: [pairs[name, stage] for stage in self.stages] for name in cultivars}

    @property
    def size(self) -> int:
        scans = sum(scan.size for scan in scans_of(self.entries))
        return sum(entry.size for entry in self.entries) + scans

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
    cultivars = Names(session, Cultivar, collection)
    found = _without_namesakes(cultivars, found)
    entries = _as_named_now(session, collection, found.entries)
    entries, updates, left_out, warnings = _lacking(session, collection, entries)
    entries, twice = _without_known_scans(session, collection, entries)
    if held_back := [scan.name for scan in found.scans if scan.held_back]:
        warnings.append(
            f"Held back, as the leaves and the rows do not pair up: {some(held_back, 10)}. Correct "
            "the sheet, or the outlines under Teach in the app."
        )
    taught = timeline(session, collection).taught if collection != NO_COLLECTION else {}
    active = active_version(session, collection)
    learned = {cultivars[cultivars.present(id)] for id in (active.cultivars if active else ())}
    known_before = set(taught)
    names = Names(session, Stage, collection)
    stages = sorted({entry.stage for entry in entries}, key=lambda name: stage_order(names, name))
    tasks = []
    for stage in stages:
        to_learn = [entry for entry in entries if entry.stage == stage and entry.split == "train"]
        of_new = [entry for entry in to_learn if entry.cultivar not in taught]
        of_known = [entry for entry in to_learn if entry.cultivar in taught]
        for part in (of_new, of_known):
            if not part:
                continue
            summary = summarise(_pairs(part), taught)
            tasks.append(NewTask(summary, part, [c for c in summary.cultivars if c not in learned]))
            for entry in part:
                taught.setdefault(entry.cultivar, set()).add(stage)
        absent = [cultivar for cultivar in taught if stage not in taught[cultivar]]
        if stage and of_known and absent:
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
    if taught.keys() - known_before and _wants_detail(session, collection, len(taught)):
        warnings.append(
            f"With {len(taught):,} cultivars, some may differ only in fine detail. The thorough "
            "quality sees more of it, and takes about three times as long: set quality=thorough "
            "under Advanced, or with `unic configure`."
        )
    if found.accessions:
        warnings += accessions.objections(session, collection, found.accessions)
    waiting = len(trash.waiting(session, collection)) if collection != NO_COLLECTION else 0
    return Preview(
        intake=found,
        entries=entries,
        tasks=tasks,
        stages=stages,
        left_out=found.left_out + left_out + twice,
        warnings=found.notes + warnings,
        updates=updates,
        waiting=waiting,
    )


def _without_namesakes(cultivars: Names[Cultivar], found: Intake) -> Intake:
    """Their photos would teach two accessions as one."""
    if not (others := namesakes.among(cultivars, found.accessions)):
        return found
    held_back = [entry for entry in found.entries if entry.cultivar in others]
    left_out = [LeftOut(one.name, f"held back: {others[one.cultivar]}") for one in held_back]
    note = (
        f"Held back, since another accession number is on record: {some(others, 10)}. Give another "
        "accession a name of its own. If it is the same, add the new number to its synonyms."
    )
    return replace(
        found,
        entries=[entry for entry in found.entries if entry.cultivar not in others],
        accessions={name: one for name, one in found.accessions.items() if name not in others},
        left_out=[*found.left_out, *left_out],
        notes=[*found.notes, note],
    )


def _as_named_now(session: Session, collection: int, entries: Sequence[Entry]) -> list[Entry]:
    """A name may have been corrected, or a correction undone, since the source was read."""
    cultivars = Names(session, Cultivar, collection).spellings
    stages = Names(session, Stage, collection).spellings

    def now(read_as: str, given: str | None, spellings: Mapping[str, str]) -> str:
        meant = spellings.get(name_key(given), given) if given else read_as
        return read_as if name_key(meant) == name_key(read_as) else meant

    return [
        replace(
            entry,
            cultivar=now(entry.cultivar, entry.given_cultivar, cultivars),
            stage=entry.stage and now(entry.stage, entry.given_stage, stages),
        )
        for entry in entries
    ]


def _wants_detail(session: Session, collection: int, cultivars: int) -> bool:
    """Whether the cultivars are many, and no model has shown that they are easily told apart."""
    if cultivars < MANY_CULTIVARS:
        return False
    if collection == NO_COLLECTION:
        return True
    settings = collection_row(session, collection).recipe["settings"]
    if (settings["quality"], settings["features"]) != ("quick", "experts"):
        return False
    if not (active := active_version(session, collection)):
        return True
    right = sum(own for own, _ in active.accuracy.values())
    tested = sum(own for _, own in active.accuracy.values())
    told_apart = tested and right >= TOLD_APART * tested and len(active.cultivars) >= cultivars / 2
    return not (told_apart or active.base_id)  # An imported model fixes the settings.


def _lacking(
    session: Session, collection: int, entries: Sequence[Entry]
) -> tuple[list[Entry], list[Entry], list[LeftOut], list[str]]:
    """The new entries; those that bring a stored photo new labels; the repeats; and warnings."""
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    columns = Photo.checksum, Photo.name, Photo.cultivar_id, Photo.stage_id, Photo.plant
    held = {row.checksum: row for row in session.execute(select(*columns).where(live(collection)))}
    updates, repeats = [], []
    conflicts = 0
    for entry in (entry for entry in entries if entry.checksum in held):
        photo = held[entry.checksum]
        if (label := cultivars[photo.cultivar_id]) != entry.cultivar:
            reason = f"conflict: it is in the collection already, as “{label}”"
            conflicts += 1
        else:
            reason = f"it is in the collection already, as {photo.name}"
            new_stage = entry.stage not in (None, stages.get(photo.stage_id))
            if new_stage or entry.plant not in (None, photo.plant):
                updates.append(entry)
        repeats.append(LeftOut(entry.name, reason))
    warnings = []
    if repeats:
        warnings.append(f"Already in the collection: {words.count(len(repeats), 'photo')}.")
    if conflicts:
        warnings.append(
            f"Conflict: {conflicts:,} of those have another cultivar there, which they keep. "
            "To change it, relabel them or apply a corrected sheet."
        )
    return [entry for entry in entries if entry.checksum not in held], updates, repeats, warnings


def scans_of(entries: Sequence[Entry]) -> list[Scan]:
    """Those that the entries were cut from, which are stored with them."""
    return list({entry.scan.checksum: entry.scan for entry in entries if entry.scan}.values())


def _without_known_scans(
    session: Session, collection: int, entries: list[Entry]
) -> tuple[list[Entry], list[LeftOut]]:
    """A scan that is here in another form would have its leaves learned twice."""
    stored = select(Photo.checksum, Photo.scan, Photo.name).where(live(collection))
    rows = session.execute(stored).all()
    whole, divided = {row.checksum for row in rows}, {row.scan for row in rows}
    leaves = {(row.scan, row.name) for row in rows}  # Other outlines would give other files.
    new, twice = [], []
    for entry in entries:
        if entry.checksum in divided or (
            entry.scan and (entry.scan.checksum, entry.name) in leaves
        ):
            twice.append(LeftOut(entry.name, "it is in the collection already, leaf by leaf"))
        elif entry.scan and entry.scan.checksum in whole:
            reason = "its scan is in the collection already as one photo; remove that first"
            twice.append(LeftOut(entry.name, reason))
        else:
            new.append(entry)
    return new, twice


def _pairs(entries: Sequence[Entry]) -> Pairs:
    return Counter((entry.cultivar, entry.stage) for entry in entries)
