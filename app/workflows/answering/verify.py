"""Checking claimed names against the model, plant by plant."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from app.display import words
from app.display.answers import BADGES
from app.display.pictures import picture
from app.display.tables import Cell, Table
from app.home import Home
from app.records.serving import Model, active_model
from app.workflows import saved_results
from app.workflows.answering import claims
from app.workflows.answering.claims import File
from app.workflows.answering.field_map import FieldMap, field_maps
from app.workflows.saved_results import PICTURE_SIDE, Album, Filed
from unic.findings import Finding, Stray
from unic.intake import Entry, Intake, Row
from unic.intake.labels.joins import FileIndex
from unic.intake.paths import portable
from unic.names import name_key, some
from unic.planting import Plot
from unic.progress import Progress, Step, quiet
from unic.task import Photo, plant_key

SHOWN_STRAYS = 6
_FOUND = "Plant, Trial, Claimed, Outcome, Looks like, Probability of the claim, Reason, Independent"


@dataclass(frozen=True)
class Plant:
    name: str
    trial: str | None
    claimed: str
    finding: Finding
    files: list[File]
    columns: dict[str, str]  # The user's own.
    in_the_field: Plot  # By variety, where several accessions are one.
    evidence: dict[str, list[str]] = field(default_factory=dict)  # Pictures' keys, by caption.

    @property
    def remark(self) -> str:
        dependent = "" if self.finding.independent else " Not independent: the model learned it."
        return (self.finding.reason + dependent).strip()

    @property
    def words(self) -> str:
        return BADGES[self.finding.finding].words

    def strays_in(self, photo: int) -> str:
        return "; ".join(_stray(one) for one in self.finding.strays if one.photo == photo)

    def cells(self, trial: str | None = None) -> tuple[Cell, ...]:
        found = self.finding
        return (
            *(self.name, self.trial or trial, self.claimed, found.outcome, found.looks_like),
            *(found.probability, found.reason, "yes" if found.independent else "no"),
        )


@dataclass(frozen=True, kw_only=True)
class Verification(Filed):
    kind = "verification"

    plants: list[Plant]  # The most doubtful first.
    trial: str | None = None  # Of the plants that name none.

    @property
    def counts(self) -> Counter[str]:
        return Counter(plant.finding.finding for plant in self.plants)

    @property
    def summary(self) -> str:
        return ", ".join(f"{finding}: {number:,}" for finding, number in self.counts.items())

    @cached_property
    def maps(self) -> list[FieldMap]:
        return field_maps(self.plants)

    @property
    def warnings(self) -> list[str]:
        return [*(text for one in self.maps for text in one.warnings), *self.notes]

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"plant": plant.name, "trial": plant.trial, "claimed": plant.claimed}
            | {"outcome": plant.finding.outcome, **vars(plant.finding)}
            | {"strays": [_described(plant, stray) for stray in plant.finding.strays]}
            | {"files": [file.name for file in plant.files], "model": self.model}
            | {"checksums": [file.checksum for file in plant.files], "columns": plant.columns}
            for plant in self.plants
        ]

    def flat_tables(self) -> list[Table]:
        """A row for each photo, and one for each plot without any."""
        rows, own = [], []
        for plant in self.plants:
            for place, file in enumerate(plant.files or [File("", "", plant.columns)]):
                source = file.name or None, self.model, file.checksum or None
                rows.append((plant.words, plant.strays_in(place), *plant.cells(), *source))
                own.append(file.columns)
        header = f"Finding, Stray, {_FOUND}, File, Model, Checksum".split(", ")
        return [Table("Verification", header, rows).with_columns(own)]

    def tables(self) -> list[Table]:
        header = f"Finding, {_FOUND}, Rank of the claim, Photos, Leaves, Strays, Model, Date"
        rows = [
            (
                *(one.words, *one.cells(self.trial), one.finding.rank, len(one.files)),
                *(one.finding.leaves, len(one.finding.strays), *self.stamp),
            )
            for one in self.plants
        ]
        plots = Table("Plots", header.split(", "), rows)
        notes = [*self.warnings, *(f"Left out {one.name}: {one.reason}" for one in self.left_out)]
        return [
            *self.flat_tables(),
            plots.with_columns([plant.columns for plant in self.plants]),
            Table("Notes", ["Note"], [[note] for note in notes]),
        ]


def verify(
    home: Home, collection: int, found: Intake, progress: Progress = quiet, replacing: int = 0
) -> Verification:
    """Judge every plant of a source, and keep the result, if asked in place of an earlier one."""
    from unic import verification

    model, groups = active_model(home, collection), claims.plants_of(found.entries)
    findings = verification.verify(model.learner, claims.cases(model, groups), progress)
    album, plants = Album(), list[Plant]()
    for entries, finding in zip(groups, findings, strict=True):
        progress(Step("Gathering evidence", len(plants), len(groups)))
        plants.append(_judged(model, entries, finding, album))
    rows = [Row(cultivar=e.cultivar, plant=e.plant, trial=e.trial) for e in found.entries]
    twice = tagged_twice([*rows, *found.absent], all(one.role != "plant" for one in found.facts))
    result = Verification(
        id=replacing,
        title=found.name,
        model=model.version.name,
        plants=sorted([*plants, *_absent(found)], key=lambda plant: plant.finding.order),
        pictures=album,
        notes=list(filter(None, [twice, *found.notes, model.learner.judge.caveat])),
        left_out=found.left_out,
        trial=found.name if found.named else None,
    )
    return saved_results.keep(home, collection, result)


def _judged(model: Model, entries: Sequence[Entry], finding: Finding, album: Album) -> Plant:
    first, learner = entries[0], model.learner
    tag, like = (
        learner.judge.name(learner.labels[name]) if name in learner.labels else name
        for name in (first.cultivar, finding.looks_like or "")
    )
    telling = finding.finding in ("matches", "suspect", "does not match")
    return Plant(
        *(first.plant or first.name, first.trial, first.cultivar, finding),
        list(map(File.of, entries)),
        dict(first.columns),
        Plot(tag, like if telling and like else None),
        {title: album.keys_of(row) for title, row in _evidence(model, entries, finding)},
    )


def _unphotographed(row: Row) -> Plant:
    reason = "There is no usable photo of it." if row.cultivar else "It has no tag."
    claimed, finding = row.cultivar or "", Finding("not photographed", reason=reason)
    name = str(row.plant or row.file)
    return Plant(name, row.trial, claimed, finding, [], dict(row.columns), Plot(claimed, None))


def tagged_twice(rows: Iterable[Row], are_plots: bool) -> str | None:
    """Plants, unlike plots, are often numbered anew for each cultivar. Then most names repeat."""
    tags: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        if row.plant and row.cultivar:
            tags[name_key(row.trial or ""), name_key(row.plant)].append(row)
    named = ((own[0].plant, sorted({str(row.cultivar) for row in own})) for own in tags.values())
    twice = [f"{plot} is {some(names)}" for plot, names in named if len(names) > 1]
    if not twice or (not are_plots and 2 * len(twice) > len(tags)):
        return None
    return f"A plot has two different tags: {words.listing(twice)}."


def _absent(found: Intake) -> Iterator[Plant]:
    there: set[object] = {plant_key(e.trial, e.cultivar, e.plant) for e in found.entries}
    files = FileIndex([entry.name for entry in found.entries])
    for row in found.absent:
        key = plant_key(row.trial, row.cultivar or "", row.plant) or str(row.file)
        if key not in there and (row.plant or not files.find(portable(str(row.file)))):
            there.add(key)
            yield _unphotographed(row)


def _evidence(
    model: Model, entries: Sequence[Entry], finding: Finding
) -> Iterator[tuple[str, list[bytes | None]]]:
    """The plant's leaves, then those of the claimed cultivar and of the ones that it looks like."""
    doubtful = finding.finding != "matches" or finding.strays
    strays = finding.strays[:SHOWN_STRAYS]
    others = [e for i, e in enumerate(entries) if all(i != one.photo for one in strays)] or entries
    yield "This plant", [picture(e.path, PICTURE_SIDE) for e in others[: 3 if doubtful else 1]]
    for stray in strays:
        entry = entries[stray.photo]
        yield f"{entry.name}: {_stray(stray)}", [picture(entry.path, PICTURE_SIDE)]
    if not doubtful:
        return
    first, claimed = Photo(entries[0].path, checksum=entries[0].checksum), entries[0].cultivar
    yield f"Claimed: {claimed}", [*model.references(claimed, first)]
    for other in dict.fromkeys([finding.looks_like, *(one.looks_like for one in strays)]):
        if other and other != claimed:
            yield f"Looks like: {other}", [*model.references(other, first)]


def _stray(stray: Stray) -> str:
    return f"looks like {stray.looks_like or 'no known cultivar'}"


def _described(plant: Plant, stray: Stray) -> dict[str, Any]:
    file = plant.files[stray.photo].name
    return {"file": file, "looks_like": stray.looks_like, "probability": stray.probability}
