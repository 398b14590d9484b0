"""Counting a lot's off-types against a standard."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from app.display import words
from app.display.answers import BADGES
from app.display.pictures import picture
from app.display.tables import Cell, Table
from app.home import Home
from app.records.saved_parts import SavedFile, SavedFinding, SavedLeftOut
from app.records.serving import active_model
from app.workflows import saved_results
from app.workflows.answering import claims
from app.workflows.saved_results import PICTURE_SIDE, Album, Filed
from unic.errors import UnicError
from unic.intake import Entry, Intake
from unic.progress import Progress, quiet
from unic.purity import Purity, Ranked, Standard, purity

SCREENS = (
    "Leaves miss some off-types, and an odd leaf can pass for one. Look at the most distant plants "
    "yourself before you accept or reject a lot."
)


@dataclass(frozen=True, kw_only=True)
class Specimen:
    """A plant of a lot. Its distances are in deviations beyond the lot's middle plant."""

    name: str
    files: list[SavedFile]
    pictures: list[str]
    status: str  # "true to type" or "off-type"
    more_leaves: int  # To add, for its status to be settled.
    distance: float
    from_lot: float
    from_cultivar: float | None
    finding: SavedFinding

    @property
    def off_type(self) -> bool:
        return self.status == "off-type"

    def as_json(self) -> dict[str, Any]:
        return {
            "plant": self.name,
            "distance": self.distance,
            "from_lot": self.from_lot,
            "from_cultivar": self.from_cultivar,
            "off_type": self.off_type,
            "finding": self.finding.finding,
            "looks_like": self.finding.looks_like,
            "files": [file.name for file in self.files],
        }


@dataclass(frozen=True, kw_only=True)
class Lot:
    claimed: str
    trial: str | None
    decision: str  # A key of `BADGES`: "accept" or "reject".
    off_types: int
    interval: tuple[float, float]  # At 95%, for the share of off-types.
    allowed: int
    population: float  # The standard's share of off-types,
    acceptance: float  # and how often a lot with that share passes.
    doubt: str | None  # Why the lot as a whole may not be what it is claimed to be.
    plants: list[Specimen]  # The off-types first, then the most distant.

    @property
    def name(self) -> str:
        return f"{self.claimed}, {self.trial}" if self.trial else self.claimed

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
        own = [plant.files[0].columns for lot in self.lots for plant in lot.plants]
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
            "Off-type": "yes" if plant.off_type else "no",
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
    album, lots = Album(), []
    for plants in sorted(claimed.values(), key=len):  # A lot that is too small is refused first.
        judged = purity(model.learner, claims.cases(model, plants), standard, progress)
        lots.append(_lot(plants, judged, album))
    result = Lots(
        title=found.name,
        model=model.version.name,
        lots=sorted(lots, key=lambda lot: (lot.decision == "accept", lot.name)),
        pictures=album,
        notes=[*found.notes, SCREENS],
        left_out=SavedLeftOut.each(found.left_out),
    )
    return saved_results.keep(home, collection, result)


def _lot(plants: list[list[Entry]], judged: Purity, album: Album) -> Lot:
    first = plants[0][0]
    return Lot(
        claimed=first.cultivar,
        trial=first.trial,
        decision="accept" if judged.accepted else "reject",
        off_types=judged.off_types,
        interval=judged.interval,
        allowed=judged.allowed,
        population=judged.standard.population,
        acceptance=judged.standard.acceptance,
        doubt=_doubt(first.cultivar, judged),
        plants=[_specimen(plants[ranked.plant], ranked, album) for ranked in judged.plants],
    )


def _specimen(entries: list[Entry], ranked: Ranked, album: Album) -> Specimen:
    first = entries[0]
    return Specimen(
        name=first.plant or first.name,
        files=[SavedFile.of(entry) for entry in entries],
        pictures=album.keys_of([picture(first.path, PICTURE_SIDE)]),
        status="off-type" if ranked.off_type else "true to type",
        more_leaves=0,
        distance=ranked.distance,
        from_lot=ranked.from_lot,
        from_cultivar=ranked.from_cultivar,
        finding=SavedFinding.of(ranked.finding),
    )


def _doubt(claimed: str, judged: Purity) -> str | None:
    """A lot may be uniform, and still not be the cultivar that it is claimed to be."""
    findings = [one.finding.finding for one in judged.plants]
    if "cultivar not in the model" in findings:
        return f"“{claimed}” was not taught, so its plants are compared only with the lot."
    matching = findings.count("matches")
    if 2 * matching > len(findings):
        return None
    return (
        f"Only {matching:,} of {len(findings):,} plants match “{claimed}”. The lot may be "
        "uniform and yet be another cultivar."
    )
