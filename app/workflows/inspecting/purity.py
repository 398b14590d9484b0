"""Counting a lot's off-types against a standard."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, get_args

from app.display import words
from app.display.answers import BADGES, more_leaves
from app.display.pictures import picture
from app.display.tables import Cell, Table
from app.home import Home
from app.records.saved_parts import SavedFile, SavedFinding, SavedLeftOut
from app.records.serving import Model, active_model
from app.workflows import saved_results
from app.workflows.answering import claims
from app.workflows.saved_results import PICTURE_SIDE, Album, Filed
from unic import tolerances
from unic.errors import UnicError
from unic.evaluation import Case
from unic.findings import Finding
from unic.intake import Entry, Intake, Row
from unic.names import some
from unic.progress import Progress, quiet
from unic.purity import LEAST_PLANTS, Ranked, Standard, Status, purity
from unic.scoring.faults import faults

SCREENS = (
    "A close relative can pass for the claimed cultivar. Look at the most distant plants yourself "
    "before you accept a lot."
)


@dataclass(frozen=True, kw_only=True)
class Specimen:
    """A plant of a lot. Its distances are in deviations beyond the lot's middle plant."""

    name: str
    files: list[SavedFile]
    pictures: list[str]
    status: str  # "true to type", "off-type" or "undecided"
    more_leaves: int  # To add, for its status to be settled.
    distance: float
    from_lot: float
    from_cultivar: float | None
    finding: SavedFinding
    # To judge it again with more leaves: its good photos' scales by their checksums, and its stage.
    counted: dict[str, float | None] = field(default_factory=dict)
    stage: str | None = None

    @property
    def off_type(self) -> bool:
        return self.status == "off-type"

    @property
    def columns(self) -> dict[str, str]:
        return self.files[0].columns if self.files else {}

    @property
    def remark(self) -> str:
        if self.status != "undecided":
            return self.finding.reason
        shown = self.finding.reason or "It is likely, but not shown surely enough for a lot."
        return f"{shown} {more_leaves('cannot tell', self.more_leaves)}"

    def as_json(self) -> dict[str, Any]:
        return {
            "plant": self.name,
            "distance": self.distance,
            "from_lot": self.from_lot,
            "from_cultivar": self.from_cultivar,
            "status": self.status,
            "more_leaves": self.more_leaves,
            "off_type": self.off_type,
            "finding": self.finding.finding,
            "looks_like": self.finding.looks_like,
            "files": [file.name for file in self.files],
        }


@dataclass(frozen=True, kw_only=True)
class Lot:
    claimed: str
    trial: str | None
    decision: str  # A key of `BADGES`: "accept", "reject" or "undecided".
    off_types: int
    interval: tuple[float, float]  # At 95%, for the share of off-types.
    allowed: int
    population: float  # The standard's share of off-types,
    acceptance: float  # and how often a lot with that share passes.
    doubt: str | None  # Why the lot is undecided, and what to do about it.
    plants: list[Specimen]  # The off-types first, then the undecided, and of each the most distant.

    @property
    def name(self) -> str:
        return f"{self.claimed}, {self.trial}" if self.trial else self.claimed

    @property
    def to_photograph(self) -> list[Specimen]:
        """The plants whose further leaves could decide it."""
        return [one for one in self.plants if one.more_leaves and self.decision == "undecided"]

    @property
    def account(self) -> str:
        low, high = self.interval
        return (
            f"{words.count(self.off_types, 'off-type')} in {len(self.plants):,} plants "
            f"(95% interval {low:.1%} to {high:.1%}). "
            f"A {100 * self.population:g}% population standard at "
            f"{100 * self.acceptance:g}% acceptance allows {self.allowed}."
        )


@dataclass(frozen=True, kw_only=True)
class Lots(Filed):
    kind = "purity"

    lots: list[Lot]  # The accepted ones last.

    @property
    def summary(self) -> str:
        return words.listing(
            [
                f"{lot.name}: {lot.decision}, {lot.off_types} of {len(lot.plants)} off-type"
                for lot in self.lots
            ]
        )

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {
                "claimed": lot.claimed,
                "trial": lot.trial,
                "decision": lot.decision,
                "off_types": lot.off_types,
                "photograph_again": [plant.name for plant in lot.to_photograph],
                "note": lot.doubt,
                "total": len(lot.plants),
                "interval": lot.interval,
                "allowed": lot.allowed,
                "standard": {"population": lot.population, "acceptance": lot.acceptance},
                "model": self.model,
                "plants": [plant.as_json() for plant in lot.plants],
            }
            for lot in self.lots
        ]

    def tables(self) -> list[Table]:
        lots = [self._lot_row(lot) for lot in self.lots]
        plants = [self._plant_row(lot, plant) for lot in self.lots for plant in lot.plants]
        own = [plant.columns for lot in self.lots for plant in lot.plants]
        return [Table.of("Lots", lots), Table.of("Plants", plants).with_columns(own)]

    def _lot_row(self, lot: Lot) -> dict[str, Cell]:
        return {
            "Decision": BADGES[lot.decision].words,
            "Claimed": lot.claimed,
            "Trial": lot.trial,
            "Off-types": lot.off_types,
            "Plants": len(lot.plants),
            "95% from": lot.interval[0],
            "95% to": lot.interval[1],
            "Allowed": lot.allowed,
            "Population standard": lot.population,
            "Acceptance": lot.acceptance,
            "Note": lot.doubt,
            **self.stamp,
        }

    def _plant_row(self, lot: Lot, plant: Specimen) -> dict[str, Cell]:
        return {
            "Plant": plant.name,
            "Claimed": lot.claimed,
            "Trial": lot.trial,
            "Off-type": {"off-type": "yes", "true to type": "no"}.get(plant.status, plant.status),
            "Leaves to add": plant.more_leaves,
            "Distance": plant.distance,
            "From the lot": plant.from_lot,
            "From the cultivar": plant.from_cultivar,
            "Finding": BADGES[plant.finding.finding].words,
            "Reason": plant.finding.reason,
            "Files": "; ".join(file.name for file in plant.files),
            **self.stamp,
        }


def standard_of(population: str, acceptance: str) -> Standard:
    """From percentages as people type them."""

    def share(text: str) -> float:
        try:
            return float(text.strip().removesuffix("%").replace(",", ".")) / 100
        except ValueError:
            raise UnicError(f"“{text}” is no percentage. Write it as 1 or 0.5%.") from None

    return Standard(share(population), share(acceptance))


def judge_lots(
    home: Home, collection: int, found: Intake, standard: Standard, progress: Progress = quiet
) -> Lots:
    """The plants of each claimed cultivar in each trial are one lot. The result is kept."""
    model = active_model(home, collection)
    claimed: dict[tuple[str, str | None], list[list[Entry]]] = defaultdict(list)
    for plant in claims.plants_of(found.entries):
        claimed[plant[0].cultivar, plant[0].trial].append(plant)
    # A row that names no photo is outside the sample. One whose photo is lost or damaged is in it.
    unseen = [row for row in claims.absent(found) if row.file]
    album, lots = Album(), []
    for (cultivar, trial), plants in claimed.items():
        cases = claims.cases(model, plants)
        specimens = [
            specimen(model, plants[one.plant], cases[one.plant], one, album)
            for one in purity(model.learner, cases, standard, progress).plants
        ]
        specimens += [_unseen(r) for r in unseen if (r.cultivar, r.trial) == (cultivar, trial)]
        specimens.sort(key=lambda plant: get_args(Status).index(plant.status))
        lots.append(lot_of(cultivar, trial, specimens, standard))
    result = Lots(
        title=found.name,
        model=model.version.name,
        lots=sorted(lots, key=lambda lot: (lot.decision == "accept", lot.name)),
        pictures=album,
        notes=[*found.notes, SCREENS],
        left_out=SavedLeftOut.each(found.left_out),
    )
    return saved_results.keep(home, collection, result)


def lot_of(claimed: str, trial: str | None, plants: list[Specimen], standard: Standard) -> Lot:
    statuses = [plant.status for plant in plants]
    decision = standard.decision(statuses)
    return Lot(
        claimed=claimed,
        trial=trial,
        decision=decision,
        off_types=statuses.count("off-type"),
        interval=tolerances.interval(statuses.count("off-type"), len(plants)),
        allowed=standard.allows(len(plants)),
        population=standard.population,
        acceptance=standard.acceptance,
        doubt=_doubt(claimed, plants) if decision == "undecided" else None,
        plants=plants,
    )


def specimen(
    model: Model, entries: list[Entry], case: Case, ranked: Ranked, album: Album
) -> Specimen:
    first = entries[0]
    good = [photo for photo in case.photos if not faults(model.learner, photo)]
    return Specimen(
        name=first.plant or first.name,
        files=[SavedFile.of(entry) for entry in entries],
        pictures=album.keys_of([picture(first.path, PICTURE_SIDE)]),
        status=ranked.status,
        more_leaves=ranked.more_leaves,
        distance=ranked.distance,
        from_lot=ranked.from_lot,
        from_cultivar=ranked.from_cultivar,
        finding=SavedFinding.of(ranked.finding),
        counted={str(photo.checksum): photo.scale for photo in good},
        stage=first.stage,
    )


def _unseen(row: Row) -> Specimen:
    finding = Finding("not photographed", reason="There is no usable photo of it.", more_leaves=1)
    return Specimen(
        name=str(row.plant or row.file),
        files=[],
        pictures=[],
        status="undecided",
        more_leaves=finding.more_leaves,
        distance=0,
        from_lot=0,
        from_cultivar=None,
        finding=SavedFinding.of(finding),
        stage=row.stage,
    )


def _doubt(claimed: str, plants: list[Specimen]) -> str:
    if any(plant.finding.finding == "cultivar not in the model" for plant in plants):
        return f"“{claimed}” was not taught, so its plants are only ranked, against the lot."
    if len(plants) < LEAST_PLANTS:
        return (
            f"To be accepted, a lot needs at least {LEAST_PLANTS} plants. Leaves that share a "
            "plot's name count as one plant, unless a column names the plants."
        )
    undecided = [plant for plant in plants if plant.status == "undecided"]
    unshown = f"Not shown to be “{claimed}”: {words.count(len(undecided), 'plant')}."
    if again := [f"{one.name} ({one.more_leaves})" for one in undecided if one.more_leaves]:
        return f"{unshown} Photograph more leaves of {some(again, 20)}."
    return f"{unshown} More leaves will not settle them with this model."
