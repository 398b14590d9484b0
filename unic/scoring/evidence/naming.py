"""Which cultivar is this? A weighing, as an answer."""

from dataclasses import replace

import numpy as np

from unic.answers import Answer, Candidate
from unic.scoring.evidence import rates
from unic.scoring.evidence.calibration import TestedOn
from unic.scoring.evidence.judge import Judge, Weighing
from unic.scoring.evidence.leaf_scores import LeafScores

CANDIDATES = 5
DISAGREE = "The leaves disagree. Check that they come from one plant."
OUTSIDE = "It looks more like a cultivar outside the list that you gave."
UNLIKE = (
    "This was photographed unlike the leaves that the model was taught, so the name is only a best "
    "guess. Photograph it as those were, or teach a few known plants from this set-up."
)
TESTED_ON: dict[TestedOn, str] = {
    "views": "on taught leaves as other cameras might show them, and on no real photo like this",
    "leaves": "on single leaves of the taught trials. Other plants and seasons will do worse",
    "plants": "on other plants of the taught trials. Another season or site may do worse",
    "trials": "on whole trials that were left out",
}


def answer(judge: Judge, leaves: LeafScores, allowed: np.ndarray | None = None) -> Answer:
    """For the leaves of one plant, with each leaf's own answer."""
    each = [answer_to(judge.weigh(leaf), allowed) for leaf in leaves.each()]
    if len(each) == 1:
        return replace(each[0], leaves=each)
    together = replace(answer_to(judge.weigh(leaves), allowed), leaves=each)
    named = {leaf.name: str(leaf.cultivar) for leaf in each if leaf.verdict == "identified"}
    if len(named) < 2:
        return together
    return replace(
        together,
        verdict="uncertain",
        shortlist=list(dict.fromkeys([str(together.cultivar), *named.values()])),
        coverage=None,
        more_leaves=0,
        notes=[*filter(None, [judge.caveat]), DISAGREE],
    )


def answer_to(weighing: Weighing, allowed: np.ndarray | None = None) -> Answer:
    """A list shares out the chance that the plant was taught. It never raises that chance."""
    judge, notes = weighing.judge, [*filter(None, [weighing.judge.caveat])]
    listed = weighing.ranking if allowed is None else weighing.ranking[allowed[weighing.ranking]]
    best = int(listed[0])
    outside = _outsider(weighing, allowed)
    if outside:
        taught, shares = weighing.taught(weighing.best), weighing.shares()
    else:
        taught = min(weighing.taught(best), weighing.taught(weighing.best))
        shares = weighing.shares(allowed)
    candidates = [_candidate(judge, label, taught * shares[label]) for label in listed[:CANDIDATES]]
    said = Answer("uncertain", candidates, notes=notes, untaught=1 - taught)

    if weighing.is_stranger:
        return replace(said, verdict="unknown")
    if outside:
        return replace(
            said, shortlist=[said.cultivar or ""], outside=outside, notes=[*notes, OUTSIDE]
        )
    if candidates[0].probability >= rates.SURE:
        return replace(said, verdict="identified")
    names = [judge.cultivars[label] for label in shortlist(weighing, listed, shares)]
    said = replace(said, shortlist=names, more_leaves=weighing.more_leaves(best))
    if weighing.is_unlike:
        notes = [*notes, UNLIKE]
    if len(names) == 1 or not weighing.fits or not judge.knows_its_coverage:
        return replace(said, notes=notes)
    tested = TESTED_ON[weighing.fits[-1].tested_on]
    note = (
        f"The shortlist's rate holds if the plant is of a taught cultivar. It was tested {tested}."
    )
    return replace(said, coverage=rates.COVERAGE, notes=[*notes, note])


def shortlist(weighing: Weighing, ranking: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Those within the fitted gap of the best, and any that is likely enough to be a miss alone."""
    likely = shares[ranking] >= 1 - rates.COVERAGE
    if not weighing.fits:  # Then nothing says how many it takes.
        return ranking[:CANDIDATES]
    gap = max(fit.gap_for(len(weighing.leaves)) for fit in weighing.fits)
    scores = weighing.scores[ranking]
    return ranking[likely | (scores >= scores.max() - gap) | (ranking == ranking[0])]


def _outsider(weighing: Weighing, allowed: np.ndarray | None) -> Candidate | None:
    """The best of all, if the list leaves it out and nothing on the list is plausible beside it."""
    best = weighing.best
    if allowed is None or allowed[best]:
        return None
    shares, ranking = weighing.shares(), weighing.ranking
    on_the_list = allowed[ranking]
    listed, others = shares[ranking[on_the_list]], shares[ranking[~on_the_list]]
    if shares[best] < rates.SURE and listed.mean() > rates.SUSPECT * others.mean():
        return None
    return _candidate(weighing.judge, best, weighing.taught(best) * shares[best])


def _candidate(judge: Judge, label: int, probability: float) -> Candidate:
    variety = judge.name(label) if len(judge.kin(label)) > 1 else None
    return Candidate(judge.cultivars[label], float(probability), variety)
