"""What a model is good for: how its judge does on the plants that were held out."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from unic.scoring.evidence import fitting, naming, rates
from unic.scoring.evidence.calibration import Ability
from unic.scoring.evidence.claims import FLAGGED, Claim
from unic.scoring.evidence.fitting import Plant
from unic.scoring.evidence.judge import Judge


def measure(judge: Judge, own: Sequence[Plant], strangers: Sequence[Plant]) -> list[Ability]:
    """For as many leaves as enough of the plants have."""
    strangers = _as_expected(judge, strangers) if len(judge.cultivars) > 2 else []
    found = []
    for count in rates.LEAF_COUNTS[:-1]:
        taught = list(fitting.sets_of(own, count))
        if len(taught) < fitting.LEAST_PLANTS:
            break
        found.append(_ability(judge, count, taught, list(fitting.sets_of(strangers, count))))
    return found


def _ability(judge: Judge, leaves: int, taught: list[Plant], strangers: list[Plant]) -> Ability:
    weighed = [(label, judge.weigh(some)) for label, some in taught]
    sure = [Claim(one, one.best).probability >= rates.SURE for _, one in weighed]
    right = [one.best in judge.kin(label) for label, one in weighed]
    lists = [(label, naming.shortlist(one, one.ranking, one.shares())) for label, one in weighed]
    rng = np.random.default_rng(0)
    swapped = [Claim(one, _another(judge, label, rng)) for label, one in weighed]
    verdicts = [naming.answer_to(judge.weigh(one.leaves)).verdict for one in strangers]
    return Ability(
        leaves=leaves,
        shortlist_length=fmean(len(names) for _, names in lists),
        shortlist_holds=fmean(np.isin(names, judge.kin(label)).any() for label, names in lists),
        named=fmean(np.logical_and(sure, right)),
        misnamed=fmean(np.logical_and(sure, np.logical_not(right))),
        swaps_flagged=fmean(claim.verdict[0] in FLAGGED for claim in swapped),
        true_tags_flagged=fmean(Claim(one, label).verdict[0] in FLAGGED for label, one in weighed),
        strangers_noticed=fmean(one == "unknown" for one in verdicts) if verdicts else None,
        strangers_named=fmean(one == "identified" for one in verdicts) if verdicts else None,
    )


def _another(judge: Judge, label: int, rng: np.random.Generator) -> int:
    return int(rng.choice(np.delete(np.arange(len(judge.cultivars)), judge.kin(label))))


def _as_expected(judge: Judge, strangers: Sequence[Plant]) -> list[Plant]:
    """With their fits raised as far as the judge expects real strangers' to be."""
    if not strangers or not judge.calibration.usual:
        return []
    rise = judge.calibration.usual.strangers.mean - fitting.spread_of(strangers).mean
    return [Plant(label, replace(some, fits=some.fits + rise)) for label, some in strangers]
