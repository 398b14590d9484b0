"""Counting a lot's off-types against a standard."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from app.display import words
from app.display.answers import BADGES
from app.display.pictures import picture
from app.display.tables import Table
from app.home import Home
from app.records.serving import active_model
from app.workflows import saved_results
from app.workflows.answering import claims
from app.workflows.answering.claims import File
from app.workflows.saved_results import PICTURE_SIDE, Album, Filed
from unic.errors import UnicError
from unic.intake import Entry, Intake
from unic.progress import Progress, quiet
from unic.purity import Purity, Ranked, Standard, purity

SCREENS = (
    "Leaves miss some off-types, and an odd leaf can pass for one. Look at the most distant plants "
    "yourself before you accept or reject a lot."
)


@dataclass(frozen=True)
class Specimen:
    name: str
    files: list[File]
    pictures: list[str]


@dataclass(frozen=True)
class Lot:
    claimed: str
    trial: str | None
    plants: list[Specimen]
    purity: Purity

    @property
    def name(self) -> str:
        return f"{self.claimed}, {self.trial}" if self.trial else self.claimed

    @property
    def decision(self) -> str:
        return "accept" if self.purity.accepted else "reject"

    @property
    def ranked(self) -> list[tuple[Specimen, Ranked]]:
        return [(self.plants[one.plant], one) for one in self.purity.plants]

    @property
    def account(self) -> str:
        found, standard = self.purity, self.purity.standard
        return (
            f"{words.count(found.off_types, 'off-type')} in {len(self.plants):,} plants (95% "
            "interval {:.1%} to {:.1%}). ".format(*found.interval)
            + f"A {100 * standard.population:g}% population standard at "
            f"{100 * standard.acceptance:g}% acceptance allows {found.allowed}."
        )

    @property
    def doubt(self) -> str | None:
        """A lot may be uniform, and still not be the cultivar that it is claimed to be."""
        findings = [one.finding.finding for one in self.purity.plants]
        if "cultivar not in the model" in findings:
            return f"“{self.claimed}” was not taught, so its plants are compared only with the lot."
        if 2 * (matching := findings.count("matches")) > len(findings):
            return None
        return (
            f"Only {matching:,} of {len(findings):,} plants match “{self.claimed}”. The lot may be "
            "uniform and yet be another cultivar."
        )


@dataclass(frozen=True, kw_only=True)
class Lots(Filed):
    kind = "purity"

    lots: list[Lot]

    @property
    def summary(self) -> str:
        return words.listing(
            [
                f"{lot.name}: {lot.decision}, {lot.purity.off_types} of {len(lot.plants)} off-type"
                for lot in self.lots
            ]
        )

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"claimed": lot.claimed, "trial": lot.trial, "decision": lot.decision}
            | {"off_types": found.off_types, "total": len(lot.plants), "interval": found.interval}
            | {"allowed": found.allowed, "standard": vars(found.standard), "model": self.model}
            | {"plants": [_described(*pair) for pair in lot.ranked]}
            for lot in self.lots
            for found in [lot.purity]
        ]

    def tables(self) -> list[Table]:
        header = "Decision, Claimed, Trial, Off-types, Plants, 95% from, 95% to, Allowed, "
        header += "Population standard, Acceptance, Note, Model, Date"
        lots = [
            (
                *(BADGES[lot.decision].words, lot.claimed, lot.trial, found.off_types),
                *(len(lot.plants), *found.interval, found.allowed, *vars(found.standard).values()),
                *(lot.doubt, *self.stamp),
            )
            for lot in self.lots
            for found in [lot.purity]
        ]
        columns = "Plant, Claimed, Trial, Off-type, Distance, From the lot, From the cultivar, "
        columns += "Finding, Reason, Files, Model, Date"
        ranked = [(lot, *pair) for lot in self.lots for pair in lot.ranked]
        rows = [
            (
                *(plant.name, lot.claimed, lot.trial, "yes" if one.off_type else "no"),
                *(one.distance, one.from_lot, one.from_cultivar, BADGES[one.finding.finding].words),
                *(one.finding.reason, "; ".join(file.name for file in plant.files), *self.stamp),
            )
            for lot, plant, one in ranked
        ]
        own = [plant.files[0].columns for _, plant, _ in ranked]
        plants = Table("Plants", columns.split(", "), rows).with_columns(own)
        return [Table("Lots", header.split(", "), lots), plants]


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
    model, album, lots = active_model(home, collection), Album(), []
    claimed: dict[tuple[str, str | None], list[list[Entry]]] = defaultdict(list)
    for plant in claims.plants_of(found.entries):
        claimed[plant[0].cultivar, plant[0].trial].append(plant)
    for (cultivar, trial), plants in sorted(claimed.items(), key=lambda one: len(one[1])):
        ranked = purity(model.learner, claims.cases(model, plants), standard, progress)
        lots.append(Lot(cultivar, trial, [_specimen(own, album) for own in plants], ranked))
    result = Lots(
        title=found.name,
        model=model.version.name,
        lots=sorted(lots, key=lambda lot: (lot.purity.accepted, lot.name)),
        pictures=album,
        notes=[*found.notes, SCREENS],
        left_out=found.left_out,
    )
    return saved_results.keep(home, collection, result)


def _specimen(entries: list[Entry], album: Album) -> Specimen:
    pictures = album.keys_of([picture(entries[0].path, PICTURE_SIDE)])
    return Specimen(entries[0].plant or entries[0].name, list(map(File.of, entries)), pictures)


def _described(plant: Specimen, ranked: Ranked) -> dict[str, Any]:
    found = {"finding": ranked.finding.finding, "looks_like": ranked.finding.looks_like}
    return vars(ranked) | found | {"plant": plant.name, "files": [one.name for one in plant.files]}
