"""The questions that are put to a round. Each gives one value for each plant, plot or lot."""

from collections.abc import Iterator, Sequence

from unic.answers import Answer
from unic.benchmark.field.rounds import WHOLE_PLANT, Round, Shots
from unic.purity import Purity, Ranked, Standard
from unic.scoring.evidence import rates
from unic.scoring.evidence.claims import FLAGGED

PLOTS = 300
FALSE_TAGS = 10  # that each plant is given in turn
LOTS, LOT_PLANTS = 20, 20  # of each kind for each model, and the plants of a lot
SIZES = {1: "one leaf", 3: "three leaves", WHOLE_PLANT: "a whole plant"}

Checks = Iterator[tuple[str, Sequence[float]]]  # Truth values make a share, and numbers a mean.


def taught(round: Round) -> Checks:
    for photos, size in SIZES.items():
        said = [(name, round.answer(shots)) for name, shots in round.sets(photos, taught=True)]
        sure = [one.cultivar == name for name, one in said if one.verdict == "identified"]
        unsure = [False] * (len(said) - len(sure))
        yield f"Taught, from {size}: identified rightly", sure + unsure
        yield f"Taught, from {size}: identified wrongly", [not right for right in sure] + unsure
        yield f"Taught, from {size}: unknown", [one.verdict == "unknown" for _, one in said]


def shortlists(round: Round) -> Checks:
    for photos, size in SIZES.items():
        lists = [(name, _listed(round.answer(shots))) for name, shots in round.sets(photos, True)]
        yield f"The shortlist from {size} holds the truth", [name in own for name, own in lists]
        yield f"The shortlist from {size}: mean length", [float(len(own)) for _, own in lists]


def untaught(round: Round) -> Checks:
    for photos, size in SIZES.items():
        said = [round.answer(shots).verdict for _, shots in round.sets(photos, taught=False)]
        yield f"Untaught, from {size}: identified", [one == "identified" for one in said]
        yield f"Untaught, from {size}: unknown", [one == "unknown" for one in said]


def tags(round: Round) -> Checks:
    names = list(round.labels)
    for photos in (1, 3):
        plots = list(round.sets(photos, taught=True))
        swapped = [(round.another(name, names), shots) for name, shots in plots * FALSE_TAGS]
        for kind, tagged in (("True", plots), ("False", swapped)):
            found = [round.finding(shots, tag).finding for tag, shots in tagged]
            yield f"{kind} tags on {SIZES[photos]}: match", [one == "matches" for one in found]
            yield f"{kind} tags on {SIZES[photos]}: flagged", [one in FLAGGED for one in found]


def untaught_plots(round: Round) -> Checks:
    nearest = {name: round.nearest(name) for name in round.cultivars(taught=False, photos=3)}
    found = [round.finding(shots, nearest[name]).finding for name, shots in round.sets(3, False)]
    yield "Untaught plots of 3, tagged as their nearest: match", [one == "matches" for one in found]
    yield "Untaught plots of 3, tagged as their nearest: flagged", [one in FLAGGED for one in found]


def mixed_plots(round: Round) -> Checks:
    if len(names := round.cultivars(taught=True, photos=10)) < 2:
        return
    for strays in (2, 0):
        found = []
        for turn in range(PLOTS):
            tag = names[turn % len(names)]
            shots = round.drawn(tag, 10 - strays) + round.drawn(round.another(tag, names), strays)
            found.append(round.finding(shots, tag).finding == "mixed")
        yield f"Plots of 10 leaves with {strays} of another cultivar: found mixed", found


def lots(round: Round) -> Checks:
    """A lot's plants are draws from a cultivar's test leaves, of which there must be many."""
    known = round.cultivars(taught=True, photos=LOT_PLANTS)
    strangers = round.cultivars(taught=False, photos=LOT_PLANTS)
    for off_types in (0, 2, 10, 20) if known and strangers else ():
        decisions, leaves = [], []
        for turn in range(LOTS):
            tag, other = known[turn % len(known)], strangers[turn % len(strangers)]
            truth = [other] * off_types + [tag] * (LOT_PLANTS - off_types)
            lot = _lot(round, tag, [round.drawn(name, rates.LEAF_COUNTS[-1]) for name in truth])
            decisions.append(lot.decision)
            leaves += [float(one.finding.leaves) for one in lot.plants]
        kind = f"Lots of {LOT_PLANTS} with {off_types} untaught plants"
        wrong = "accept" if off_types else "reject"
        yield f"{kind}: {wrong}ed", [one == wrong for one in decisions]
        yield f"{kind}: undecided", [one == "undecided" for one in decisions]
        yield "Leaves asked of a lot's plant", leaves


def _lot(round: Round, tag: str, plants: list[Shots]) -> Purity:
    """One leaf of each plant, and then more of those that ask, until the lot is decided."""
    given = [1] * len(plants)
    while True:
        ranked = [
            Ranked(place, 0, 0, None, round.finding(shots[: given[place]], tag))
            for place, shots in enumerate(plants)
        ]
        lot = Purity(ranked, Standard())
        asking = [
            one for one in ranked if one.more_leaves and plants[one.plant][given[one.plant] :]
        ]
        if lot.decision != "undecided" or not asking:
            return lot
        for one in asking:
            given[one.plant] += one.more_leaves


def _listed(answer: Answer) -> Sequence[str]:
    return [str(answer.cultivar)] if answer.verdict == "identified" else answer.shortlist
