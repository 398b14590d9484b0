"""How a lot was decided: by the binomial distribution, from its plants' flags."""

import math
from itertools import accumulate
from typing import Any

Json = dict[str, Any]


def decided(lot: Json) -> Json:
    ranking, standard = lot["purity"]["plants"], lot["purity"]["standard"]
    total = len(ranking)
    off_types = sum(ranked["off_type"] for ranked in ranking)
    passing = _chances_up_to(total, standard["population"])
    allowed = next(
        (odd for odd, chance in enumerate(passing) if chance >= standard["acceptance"]), total
    )
    low = _rate_at(off_types - 1, total, 0.975) if off_types else 0.0
    high = _rate_at(off_types, total, 0.025) if off_types < total else 1.0
    return {
        "claimed": lot["claimed"],
        "trial": lot["trial"],
        "decision": "accept" if off_types <= allowed else "reject",
        "off_types": off_types,
        "interval": [low, high],
        "allowed": allowed,
        "population": standard["population"],
        "acceptance": standard["acceptance"],
        "doubt": _doubt(lot["claimed"], [ranked["finding"]["finding"] for ranked in ranking]),
        "plants": [_plant(lot["plants"][ranked["plant"]], ranked) for ranked in ranking],
    }


def _plant(specimen: Json, ranked: Json) -> Json:
    return {
        **specimen,
        "status": "off-type" if ranked["off_type"] else "true to type",
        "more_leaves": 0,
        "distance": ranked["distance"],
        "from_lot": ranked["from_lot"],
        "from_cultivar": ranked["from_cultivar"],
        "finding": {**ranked["finding"], "more_leaves": 0},
    }


def _doubt(claimed: str, findings: list[str]) -> str | None:
    if "cultivar not in the model" in findings:
        return f"“{claimed}” was not taught, so its plants are compared only with the lot."
    matching = findings.count("matches")
    if 2 * matching > len(findings):
        return None
    return (
        f"Only {matching:,} of {len(findings):,} plants match “{claimed}”. The lot may be "
        "uniform and yet be another cultivar."
    )


def _rate_at(odd: int, sample: int, chance: float) -> float:
    """The rate at which at most `odd` turn up with that `chance`."""
    low, high = 0.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        if _chances_up_to(sample, middle)[odd] > chance:
            low = middle
        else:
            high = middle
    return low


def _chances_up_to(sample: int, rate: float) -> list[float]:
    """Of at most 0, 1, 2 ... odd ones."""

    def exactly(odd: int) -> float:
        ways = math.lgamma(sample + 1) - math.lgamma(odd + 1) - math.lgamma(sample - odd + 1)
        return math.exp(ways + odd * math.log(rate) + (sample - odd) * math.log1p(-rate))

    return list(accumulate(map(exactly, range(sample + 1))))
