"""Checking claimed names against the model, plant by plant."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from app.display.pictures import picture
from app.display.tables import Table
from app.home import Home
from app.records.boundary import alias, for_learning
from app.records.names import Names
from app.records.queries import chosen_outlines, live, photos_where
from app.records.serving import Model, active_model
from storage.schema import Photo as StoredPhoto
from storage.schema import Stage
from unic.intake import Entry, Intake, LeftOut
from unic.progress import Progress, quiet
from unic.task import Photo, PlantKey, plant_key

if TYPE_CHECKING:
    from unic.evaluation.holdout import Case
    from unic.verification import Finding


@dataclass(frozen=True)
class Plant:
    entries: list[Entry]
    finding: "Finding"

    @property
    def name(self) -> str:
        return self.entries[0].plant or self.entries[0].name

    @property
    def claimed(self) -> str:
        return self.entries[0].cultivar

    @property
    def remark(self) -> str:
        dependent = "" if self.finding.independent else " Not independent: the model learned it."
        return (self.finding.reason + dependent).strip()


@dataclass(frozen=True)
class Verification:
    model: str
    plants: list[Plant]  # The most doubtful first.
    left_out: list[LeftOut]
    notes: list[str]

    @property
    def counts(self) -> Counter[str]:
        return Counter(plant.finding.outcome for plant in self.plants)

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"plant": plant.name, "trial": plant.entries[0].trial, "claimed": plant.claimed}
            | vars(plant.finding)
            | {"files": [entry.name for entry in plant.entries], "model": self.model}
            | {"checksums": [entry.checksum for entry in plant.entries]}
            for plant in self.plants
        ]

    def table(self) -> Table:
        header = "Plant, Trial, Claimed, Outcome, Looks like, Probability of the claim, Reason"
        rows = [
            (
                *(plant.name, entry.trial, plant.claimed, found.outcome, found.looks_like),
                *(found.probability, found.reason, "yes" if found.independent else "no"),
                *(entry.name, self.model, entry.checksum),
            )
            for plant in self.plants
            for found in [plant.finding]
            for entry in plant.entries
        ]
        columns = [*header.split(", "), "Independent", "File", "Model", "Checksum"]
        own = [entry.columns for plant in self.plants for entry in plant.entries]
        return Table("Verification", columns, rows).with_columns(own)


def verify(home: Home, collection: int, found: Intake, progress: Progress = quiet) -> Verification:
    """Photos with no plant named are judged one by one."""
    from unic import verification

    model = active_model(home, collection)
    groups: dict[object, list[Entry]] = defaultdict(list)
    for entry in found.entries:
        groups[plant_key(entry.trial, entry.cultivar, entry.plant) or entry].append(entry)
    cases = _cases(model, list(groups.values()))
    findings = verification.verify(model.learner, cases, progress)
    plants = sorted(
        map(Plant, groups.values(), findings),
        key=lambda p: (verification.OUTCOMES.index(p.finding.outcome), p.finding.probability or 0),
    )
    notes = list(filter(None, [*found.notes, model.learner.judge.caveat]))
    return Verification(model.version.name, plants, found.left_out, notes)


def evidence(model: Model, plant: Plant) -> dict[str, list[bytes]]:
    """The plant's leaves, then those of the claimed cultivar and of the one that it looks like."""
    first = Photo(plant.entries[0].path, checksum=plant.entries[0].checksum)
    rows = {"This plant": list(filter(None, (picture(e.path) for e in plant.entries[:3])))}
    rows[f"Claimed: {plant.claimed}"] = model.references(plant.claimed, first)
    if (other := plant.finding.looks_like) not in (None, plant.claimed):
        rows[f"Looks like: {other}"] = model.references(str(other), first)
    return rows


def _cases(model: Model, groups: Sequence[list[Entry]]) -> list["Case"]:
    """Each plant's photos under its claim, and the photos of it that the model has learned."""
    from unic.evaluation.holdout import Case, learned

    collection, seen = model.version.collection_id, learned(model.learner)
    with model.home.db.read() as session:
        chosen = chosen_outlines(session, collection)
        stages = Names(session, Stage, collection)
        rows = photos_where(session, live(collection), StoredPhoto.task_id.is_not(None))
    known = [for_learning(model.home, row) for row in rows]
    known = [replace(photo, cultivar=seen[photo.digest]) for photo in known if photo.digest in seen]
    by_checksum = {photo.checksum: photo for photo in known}
    by_plant: dict[PlantKey | None, list[Photo]] = defaultdict(list)
    for photo in known:
        by_plant[photo.plant_key].append(photo)
    trials = {photo.trial for photo in known}

    def stage_of(entry: Entry) -> str | None:
        """No stage has the id 0, so one that is new here is new to the model too."""
        return alias(stages.find(entry.stage) or 0) if entry.stage else None

    def case(entries: list[Entry]) -> "Case":
        first = entries[0]
        own = [by_checksum[entry.checksum] for entry in entries if entry.checksum in by_checksum]
        plants = [photo.plant_key for photo in own]
        # With no trial named, it may be the plant of that name and cultivar in any of them.
        possible = [first.trial] if first.trial else trials
        plants += [plant_key(trial, first.cultivar, first.plant) for trial in possible]
        own += [photo for plant in filter(None, plants) for photo in by_plant.get(plant, [])]
        photos = [
            Photo(
                e.path,
                e.cultivar,
                stage_of(e),
                checksum=e.checksum,
                outlines=e.outlines or chosen.get(e.checksum),
                scale=e.scale,
            )
            for e in entries
        ]
        return Case(photos, list(dict.fromkeys(own)))

    return [case(entries) for entries in groups]
