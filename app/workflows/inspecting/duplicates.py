"""The accessions that are worth genotyping, since their leaves are alike."""

from dataclasses import dataclass
from typing import Any

from app.display import words
from app.display.tables import Table
from app.home import Home
from app.records.serving import active_model
from app.workflows import collections, saved_results
from app.workflows.saved_results import Album, Filed
from unic.similarity import Join, Pair, similarity

PICTURED = 100  # pairs
GENOTYPE = (
    "Alike leaves do not prove one variety: genotype the nearest pairs first. A distance of 0 is "
    "as alike as an accession is to itself, and unrelated ones are near 1."
)
FEW_LEAVES = (
    "One leaf does not show how an accession varies, so such pairs are only put in order. "
    "Photograph several leaves of each."
)


@dataclass(frozen=True, kw_only=True)
class Duplicates(Filed):
    kind = "duplicates"

    pairs: list[Pair]  # The nearest first.
    cultivars: list[str]
    joins: list[Join]
    groups: dict[str, str]  # By accession, the variety that it was marked as.
    examples: dict[str, list[str]]  # Pictures' keys, by accession.

    def is_marked(self, pair: Pair) -> bool:
        return len({self.groups.get(name, name) for name in pair.cultivars}) == 1

    def words(self, pair: Pair) -> str:
        said = {True: "Cannot be told apart", False: "Distinct", None: "Too few leaves to say"}
        return "Marked as one variety" if self.is_marked(pair) else said[pair.alike]

    @property
    def summary(self) -> str:
        alike = words.count(sum(bool(pair.alike) for pair in self.pairs), "pair")
        return f"Among {len(self.cultivars):,} accessions, the leaves cannot tell apart {alike}"

    def as_json(self) -> list[dict[str, Any]]:
        return [
            vars(pair) | {"one_variety": self.is_marked(pair), "model": self.model}
            for pair in self.pairs
        ]

    def tables(self) -> list[Table]:
        rows = [(*one.cultivars, one.distance, self.words(one), *self.stamp) for one in self.pairs]
        return [Table("Pairs", ["Accession", "With", "Distance", "Finding", "Model", "Date"], rows)]


def find(home: Home, collection: int, least: int = 20) -> Duplicates:
    """All alike pairs, and the next nearest up to `least`. The result is kept."""
    model, album = active_model(home, collection), Album()
    found, judge = similarity(model.learner), model.learner.judge
    pairs = found.pairs(least)
    pictured = {name for pair in pairs[:PICTURED] for name in pair.cultivars}
    result = Duplicates(
        title=collections.get(home, collection).name,
        model=model.version.name,
        pairs=pairs,
        cultivars=found.cultivars,
        joins=found.tree(),
        groups={judge.cultivars[i]: judge.name(i) for group in judge.varieties for i in group},
        examples={name: album.keys_of(model.references(name)[:2]) for name in pictured},
        pictures=album,
        notes=[GENOTYPE] + [FEW_LEAVES] * any(pair.alike is None for pair in pairs),
    )
    return saved_results.keep(home, collection, result)
