"""The accessions that are worth genotyping, since their leaves are alike."""

from dataclasses import dataclass
from typing import Any

from app.display import words
from app.display.tables import Table
from app.home import Home
from app.records.serving import active_model
from app.workflows import collections, saved_results
from app.workflows.saved_results import Album, Filed
from unic.similarity import MOST_PAIRS, similarity

PICTURED = 100  # pairs
GENOTYPE = (
    "Alike leaves do not prove one variety: genotype the nearest pairs first. A distance of 0 is "
    "as alike as an accession is to itself, and unrelated ones are near 1."
)
UNSETTLED = (
    "A pair that is not settled is too near to be called distinct, or has too few leaves to show "
    "how each accession varies. Photograph several plants of each."
)


@dataclass(frozen=True, kw_only=True)
class SavedPair:
    cultivars: tuple[str, str]
    distance: float
    alike: bool | None  # None if the leaves do not settle it.
    one_variety: bool  # Whether the user had marked them so.
    enough_leaves: bool = False  # To show how each varies.

    @property
    def words(self) -> str:
        if self.one_variety:
            return "Marked as one variety"
        if self.alike is None:
            return "Not settled" if self.enough_leaves else "Too few leaves to say"
        return "Cannot be told apart" if self.alike else "Distinct"


@dataclass(frozen=True, kw_only=True)
class Duplicates(Filed):
    kind = "duplicates"

    pairs: list[SavedPair]  # The nearest first.
    cultivars: list[str]
    joins: list[tuple[int, int, float]]  # Two nodes and their distance. The cultivars come first.
    examples: dict[str, list[str]]  # Pictures' keys, by accession.

    @property
    def summary(self) -> str:
        count = sum(bool(pair.alike) for pair in self.pairs)
        is_cut_short = count >= MOST_PAIRS and self.pairs[-1].alike is not False
        alike = ("at least " if is_cut_short else "") + words.count(count, "pair")
        return f"Among {len(self.cultivars):,} accessions, the leaves cannot tell apart {alike}"

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {
                "cultivars": pair.cultivars,
                "distance": pair.distance,
                "alike": pair.alike,
                "one_variety": pair.one_variety,
                "model": self.model,
            }
            for pair in self.pairs
        ]

    def tables(self) -> list[Table]:
        rows = [
            {
                "Accession": pair.cultivars[0],
                "With": pair.cultivars[1],
                "Distance": pair.distance,
                "Finding": pair.words,
                **self.stamp,
            }
            for pair in self.pairs
        ]
        return [Table.of("Pairs", rows)]


def find(home: Home, collection: int, least: int = 20) -> Duplicates:
    """The alike pairs up to `MOST_PAIRS`, then others up to `least`. The result is kept."""
    model = active_model(home, collection)
    found, judge = similarity(model.learner), model.learner.judge
    varieties = [{judge.cultivars[label] for label in group} for group in judge.varieties]
    pairs = [
        SavedPair(
            cultivars=pair.cultivars,
            distance=pair.distance,
            alike=pair.alike,
            one_variety=any(variety.issuperset(pair.cultivars) for variety in varieties),
            enough_leaves=all(found.judged[model.learner.labels[one]] for one in pair.cultivars),
        )
        for pair in found.pairs(least)
    ]
    notes = [GENOTYPE]
    if any(pair.alike is None for pair in pairs):
        notes.append(UNSETTLED)
    album = Album()
    pictured = {name for pair in pairs[:PICTURED] for name in pair.cultivars}
    result = Duplicates(
        title=collections.get(home, collection).name,
        model=model.version.name,
        pairs=pairs,
        cultivars=found.cultivars,
        joins=found.tree(),
        examples={name: album.keys_of(model.references(name, most=2)) for name in pictured},
        pictures=album,
        notes=notes,
    )
    return saved_results.keep(home, collection, result)
