"""What a model is good for, in the words that open its report and its card."""

from collections.abc import Callable, Sequence

from unic.scoring.evidence import rates
from unic.scoring.evidence.calibration import Ability, Calibration, TestedOn
from unic.scoring.evidence.judge import SELF_TEST_NEEDS

HELD_OUT: dict[TestedOn, str] = {
    "views": "degraded views of its photos",
    "leaves": "single leaves, which flatters, since the leaves of a plant are alike",
    "plants": "whole plants of the trials that it was taught",
    "trials": "whole trials where it could, and otherwise plants",
}


def good_for(calibration: Calibration, cultivars: int) -> dict[str, str]:
    """A few sentences under each heading."""
    found = calibration.abilities
    if not found or not calibration.usual:
        return _untested(calibration, cultivars)
    covered = len(calibration.covered)
    part = f" of {covered:,} of its {cultivars:,} cultivars" if covered < cultivars else ""
    return {
        "Naming a plant": _naming(found),
        "Shortlisting": _shortlisting(found),
        "Catching a swapped tag": _swaps(found),
        "Noticing a stranger": _strangers(found),
        "How this was measured": (
            f"On {calibration.photos:,} of its own photos{part}. It held out "
            f"{HELD_OUT[calibration.usual.tested_on]}. Its strangers were its own cultivars, left "
            "out in turn: a closer relative passes more often."
        ),
    }


def _naming(found: Sequence[Ability]) -> str:
    wrong = max(one.misnamed for one in found)
    return (
        f"{_grade(found, lambda one: one.named)} It identifies "
        f"{_by_leaves(found, lambda one: f'{one.named:.0%}')}, and gives a wrong name to "
        f"{_at_most(wrong)}."
    )


def _shortlisting(found: Sequence[Ability]) -> str:
    holds = min(one.shortlist_holds for one in found)
    lengths = _by_leaves(found, lambda one: f"{one.shortlist_length:.1f}")
    return (
        f"The list holds the true name {holds:.0%} of the time. On average, the number of names on "
        f"it is {lengths}."
    )


def _swaps(found: Sequence[Ability]) -> str:
    alarms = max(one.true_tags_flagged for one in found)
    return (
        f"{_grade(found, lambda one: one.swaps_flagged)} Of plants under another taught cultivar's "
        f"tag it flags {_by_leaves(found, lambda one: f'{one.swaps_flagged:.0%}')}, and of true "
        f"tags {_at_most(alarms)}."
    )


def _strangers(found: Sequence[Ability]) -> str:
    if not (found := [one for one in found if one.strangers_noticed is not None]):
        return "Not measured, since its test had under three cultivars. It is cautious instead."
    named = max(one.strangers_named or 0 for one in found)
    return (
        f"{_grade(found, lambda one: one.strangers_noticed or 0)} Of an untaught cultivar's plants "
        f"it refuses {_by_leaves(found, lambda one: f'{one.strangers_noticed:.0%}')}, and takes "
        f"{_at_most(named)} for a taught one."
    )


def _untested(calibration: Calibration, cultivars: int) -> dict[str, str]:
    places = int(rates.FALSE_MATCHES * cultivars)
    matching = (
        f"A tag matches if it ranks in the first {places:,} of {cultivars:,}, as at most "
        f"{rates.FALSE_MATCHES:.0%} of wrong tags do. "
    )
    return {
        "Naming a plant": "No. It has not been able to test itself, so it is never sure of a name.",
        "Shortlisting": "It ranks the cultivars. How often the first are right is untested.",
        "Catching a swapped tag": (
            f"By rank alone. {matching if places else ''}A tag is suspect if it ranks past the "
            f"first {rates.UNFLAGGED:.0%}, as most wrong tags do, and some true ones."
        ),
        "Noticing a stranger": "Only another crop's leaf." if calibration.foreign_from else "No.",
        "To do better": f"Teach it more. {SELF_TEST_NEEDS}",
    }


def _grade(found: Sequence[Ability], rate: Callable[[Ability], float]) -> str:
    """Good is four times in five."""
    if enough := next((one for one in found if rate(one) >= 0.8), None):
        return f"Good from {_leaves(enough)}."
    return "Fair." if max(map(rate, found)) >= 0.4 else "Poor."


def _by_leaves(found: Sequence[Ability], figure: Callable[[Ability], str]) -> str:
    *first, last = (f"{figure(one)} from {_leaves(one)}" for one in found)
    return f"{', '.join(first)} and {last}" if first else last


def _at_most(share: float) -> str:
    return f"up to {max(share, 0.01):.0%}" if share else "none of those tested"


def _leaves(ability: Ability) -> str:
    return "one leaf" if ability.leaves == 1 else f"{ability.leaves} leaves"
