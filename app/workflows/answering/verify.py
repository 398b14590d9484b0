"""Checking claimed names against the model, plant by plant."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from app.display import words
from app.display.answers import BADGES, more_leaves
from app.display.tables import Cell, Table
from app.home import Home
from app.records import leaf_pictures
from app.records.saved_parts import SavedFile, SavedFinding, SavedLeftOut, SavedStray
from app.records.serving import Model, active_model
from app.workflows import saved_results
from app.workflows.answering import claims
from app.workflows.answering.field_map import FieldMap, Placed, field_maps
from app.workflows.saved_results import Album, Filed
from unic.findings import Finding, Stray
from unic.intake import Entry, Intake, Row
from unic.names import name_key, some
from unic.planting import Plot
from unic.progress import Progress, Step, quiet
from unic.task import Photo

SHOWN_STRAYS = 6
SHOWN_LEAVES = 6  # Of a photo with a stray among them.


@dataclass(frozen=True, kw_only=True)
class Plant:
    name: str
    trial: str | None
    claimed: str
    finding: SavedFinding
    files: list[SavedFile]
    columns: dict[str, str]  # The user's own.
    evidence: dict[str, list[str]]  # Pictures' keys, by caption.
    is_plot: bool = False  # Whether it is known to be a whole plot, and not a single plant.

    @property
    def noun(self) -> str:
        return "plot" if self.is_plot else "plant"

    @property
    def remark(self) -> str:
        dependent = "" if self.finding.independent else " Not independent: the model learned it."
        return (self.finding.reason + dependent).strip()

    @property
    def words(self) -> str:
        return BADGES[self.finding.finding].words

    def strays_in(self, photo: int) -> str:
        return "; ".join(_stray(one) for one in self.finding.strays if one.photo == photo)

    def cells(self, trial: str | None = None) -> dict[str, Cell]:
        return {
            "Plant": self.name,
            "Trial": self.trial or trial,
            "Claimed": self.claimed,
            "Looks like": self.finding.looks_like,
            "Probability of the claim": self.finding.probability,
            "Reason": self.finding.reason,
            "Independent": "yes" if self.finding.independent else "no",
        }


@dataclass(frozen=True, kw_only=True)
class Verification(Filed):
    kind = "verification"

    plants: list[Plant]  # The most doubtful first.
    maps: list[FieldMap]
    trial: str | None = None  # Of the plants that name none.

    @property
    def counts(self) -> Counter[str]:
        return Counter(plant.finding.finding for plant in self.plants)

    @property
    def extent(self) -> str:
        """Such as “10 plots”."""
        nouns = Counter(plant.noun for plant in self.plants)
        return " and ".join(words.count(number, noun) for noun, number in nouns.most_common())

    @property
    def misplantings(self) -> dict[int, str]:
        """What is said of each plant that seems swapped or shifted, by its place in `plants`."""
        return {
            number: one.warning_about(self.plants[number].name)
            for one in self.maps
            for number in one.marked
        }

    @property
    def summary(self) -> str:
        return ", ".join(f"{finding}: {number:,}" for finding, number in self.counts.items())

    @property
    def warnings(self) -> list[str]:
        return [text for one in self.maps for text in one.warnings] + self.notes

    def as_json(self) -> list[dict[str, Any]]:
        misplantings = self.misplantings
        return [
            {
                "plant": plant.name,
                "trial": plant.trial,
                "claimed": plant.claimed,
                **vars(plant.finding),
                "strays": [_described(plant, stray) for stray in plant.finding.strays],
                "files": [file.name for file in plant.files],
                "model": self.model,
                "checksums": [file.checksum for file in plant.files],
                "columns": plant.columns,
                "planting": misplantings.get(number),
            }
            for number, plant in enumerate(self.plants)
        ]

    def flat_tables(self) -> list[Table]:
        """A row for each photo, and one for each plot without any."""
        rows, own, misplantings = [], [], self.misplantings
        for number, plant in enumerate(self.plants):
            for place, file in enumerate(plant.files or [SavedFile("", "", plant.columns)]):
                row = {
                    "Finding": plant.words,
                    "Stray": plant.strays_in(place),
                    **plant.cells(),
                    "File": file.name or None,
                    "Model": self.model,
                    "Checksum": file.checksum or None,
                    "Planting": misplantings.get(number),
                }
                rows.append(row)
                own.append(file.columns)
        return [Table.of("Verification", rows).with_columns(own)]

    def tables(self) -> list[Table]:
        misplantings = self.misplantings
        rows = [
            {
                "Finding": plant.words,
                **plant.cells(self.trial),
                "Rank of the claim": plant.finding.rank,
                "Photos": len(plant.files),
                "Leaves": plant.finding.leaves,
                "Strays": len(plant.finding.strays),
                **self.stamp,
                "Planting": misplantings.get(number),
            }
            for number, plant in enumerate(self.plants)
        ]
        notes = self.warnings + [f"Left out {one.name}: {one.reason}" for one in self.left_out]
        return [
            *self.flat_tables(),
            Table.of("Plots", rows).with_columns([plant.columns for plant in self.plants]),
            Table("Notes", ["Note"], [[note] for note in notes]),
        ]


@dataclass(frozen=True)
class _Judged:
    """A plant as it is saved, with what puts it in order and on the map."""

    plant: Plant
    finding: Finding
    plot: Plot

    @property
    def placed(self) -> Placed:
        return Placed(self.plant.name, self.plant.trial, self.plant.columns, self.plot)


def verify(home: Home, collection: int, found: Intake, progress: Progress = quiet) -> Verification:
    """Judge every plant of a source, and keep the result."""
    return saved_results.keep(home, collection, judge(home, collection, found, progress))


def judge(home: Home, collection: int, found: Intake, progress: Progress = quiet) -> Verification:
    """The result is not yet kept."""
    from unic import verification

    model = active_model(home, collection)
    groups = claims.plants_of(found.entries)
    findings = verification.verify(model.learner, claims.cases(model, groups), progress)
    are_plots = all(fact.role != "plant" for fact in found.facts)
    album = Album()
    judged: list[_Judged] = []
    for entries, finding in zip(groups, findings, strict=True):
        progress(Step("Gathering evidence", len(judged), len(groups)))
        judged.append(_judged(model, entries, finding, album, are_plots=are_plots))
    judged += [_unphotographed(row, are_plots=are_plots) for row in claims.absent(found)]
    judged.sort(key=lambda one: one.finding.order)

    rows = [Row(cultivar=e.cultivar, plant=e.plant, trial=e.trial) for e in found.entries]
    twice = tagged_twice([*rows, *found.absent], are_plots)
    notes = [twice, *found.notes, model.learner.judge.caveat]
    return Verification(
        title=found.name,
        model=model.version.name,
        plants=[one.plant for one in judged],
        maps=field_maps([one.placed for one in judged]),
        pictures=album,
        notes=[note for note in notes if note],
        left_out=SavedLeftOut.each(found.left_out),
        trial=found.name if found.named else None,
    )


def _judged(
    model: Model, entries: Sequence[Entry], finding: Finding, album: Album, *, are_plots: bool
) -> _Judged:
    first = entries[0]
    is_plot = are_plots and bool(first.plant)
    evidence = _evidence(model, entries, finding, "This plot" if is_plot else "This plant")
    reason = f"{finding.reason} {more_leaves(finding.finding, finding.more_leaves)}".strip()
    plant = Plant(
        name=first.plant or first.name,
        trial=first.trial,
        claimed=first.cultivar,
        finding=SavedFinding.of(replace(finding, reason=reason)),
        files=[SavedFile.of(entry) for entry in entries],
        columns=dict(first.columns),
        evidence={title: album.keys_of(row) for title, row in evidence},
        is_plot=is_plot,
    )
    looks_like = None
    if finding.looks_like and finding.finding in ("matches", "suspect", "does not match"):
        looks_like = _variety(model, finding.looks_like)
    return _Judged(plant, finding, Plot(_variety(model, first.cultivar), looks_like))


def _variety(model: Model, cultivar: str) -> str:
    label = model.learner.labels.get(cultivar)
    return cultivar if label is None else model.learner.judge.name(label)


def _unphotographed(row: Row, *, are_plots: bool) -> _Judged:
    reason = "There is no usable photo of it." if row.cultivar else "It has no tag."
    finding = Finding("not photographed", reason=reason)
    plant = Plant(
        name=str(row.plant or row.file),
        trial=row.trial,
        claimed=row.cultivar or "",
        finding=SavedFinding.of(finding),
        files=[],
        columns=dict(row.columns),
        evidence={},
        is_plot=are_plots and bool(row.plant),
    )
    return _Judged(plant, finding, Plot(plant.claimed, looks_like=None))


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


def _evidence(
    model: Model, entries: Sequence[Entry], finding: Finding, own_caption: str
) -> Iterator[tuple[str, list[bytes]]]:
    """The plant's leaves, then those of the claimed cultivar and of the ones that it looks like."""
    doubtful = finding.finding != "matches" or finding.strays
    strays = finding.strays[:SHOWN_STRAYS]
    others = [e for i, e in enumerate(entries) if all(i != one.photo for one in strays)] or entries

    def leaves(entry: Entry, most: int = 1) -> list[bytes]:
        outliner = model.learner.encoder.outliner
        return leaf_pictures.of_photo(outliner, _photo(entry), most, small=not doubtful)

    yield own_caption, [leaf for entry in others[: 3 if doubtful else 1] for leaf in leaves(entry)]
    for stray in strays:
        entry = entries[stray.photo]
        yield f"{entry.name}: {_stray(stray)}", leaves(entry, SHOWN_LEAVES)
    if not doubtful:
        return
    first, claimed = _photo(entries[0]), entries[0].cultivar
    yield f"Claimed: {claimed}", model.references(claimed, first)
    for other in dict.fromkeys([finding.looks_like, *(one.looks_like for one in strays)]):
        if other and other != claimed:
            yield f"Looks like: {other}", model.references(other, first)


def _photo(entry: Entry) -> Photo:
    return Photo(entry.path, checksum=entry.checksum, outlines=entry.outlines, scale=entry.scale)


def _stray(stray: Stray | SavedStray) -> str:
    return f"looks like {stray.looks_like or 'no known cultivar'}"


def _described(plant: Plant, stray: SavedStray) -> dict[str, Any]:
    file = plant.files[stray.photo].name
    return {"file": file, "looks_like": stray.looks_like, "probability": stray.probability}
