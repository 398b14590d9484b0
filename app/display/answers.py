"""An answer in the words that the page, the terminal, the history and the exports all use."""

from collections.abc import Sequence
from typing import NamedTuple

from unic.answers import Answer

SPELLED_OUT = 5  # names of a shortlist. A longer one is folded.


class Badge(NamedTuple):
    tone: str
    sign: str
    words: str


BADGES = {
    "identified": Badge("good", "✓", "Identified"),
    "uncertain": Badge("doubt", "?", "Not sure"),
    "outside": Badge("bad", "✕", "Not in this trial"),
    "ruled out": Badge("bad", "✕", "Not what you see"),
    "unknown": Badge("bad", "✕", "Not one of yours"),
    "unreadable": Badge("plain", "!", "Unreadable"),
    "matches": Badge("good", "✓", "Matches"),
    "mixed": Badge("bad", "±", "Mixed"),
    "suspect": Badge("doubt", "!", "Suspect"),
    "cannot tell": Badge("doubt", "?", "Cannot tell"),
    "does not match": Badge("bad", "✕", "Does not match"),
    "cultivar not in the model": Badge("plain", "–", "Cultivar not in the model"),
    "not photographed": Badge("plain", "○", "Not photographed"),
    "accept": Badge("good", "✓", "Accepted"),
    "undecided": Badge("doubt", "?", "Undecided"),
    "reject": Badge("bad", "✕", "Rejected"),
}


def kind(answer: Answer) -> str:
    """Its key in `BADGES`."""
    if answer.ruled_out:
        return "ruled out"
    return "outside" if answer.outside else answer.verdict


def naming(answer: Answer) -> str:
    """All of it in a line."""
    asks = answer.more_leaves and not answer.problems
    return f"{statement(answer)} {next_step(answer)}" if asks else statement(answer)


def statement(answer: Answer) -> str:
    """The best name, and the shortlist if it is not sure."""
    if answer.verdict != "uncertain" or answer.problems or answer.outside:
        return lead(answer)
    if len(names := shortlisted(answer)) < 2:
        return f"{lead(answer)}."
    rest = f" and {len(names) - SPELLED_OUT:,} more" if len(names) > SPELLED_OUT else ""
    return f"{lead(answer)}. {shortlist_heading(answer)}: {', '.join(names[:SPELLED_OUT])}{rest}."


def lead(answer: Answer) -> str:
    """A name stands alone only if the leaf is identified."""
    if answer.reason or answer.problems:
        return answer.reason or " ".join(answer.advice)
    if answer.verdict == "unknown":
        return "Unlike any cultivar here"
    if answer.outside and answer.ruled_out:
        return f"Looks like {answer.outside.name}, whose record has {answer.ruled_out}"
    if answer.outside:
        return f"Looks like {answer.outside.name}, which is not in this trial"
    if answer.verdict == "identified":
        return str(answer.name)
    return f"{'Probably' if (answer.probability or 0) > 0.5 else 'Most like'} {answer.name}"


def shortlisted(answer: Answer) -> list[str]:
    names = {one.cultivar: one.name for one in answer.candidates}
    return [names.get(one, one) for one in answer.shortlist]


def shortlist_heading(answer: Answer) -> str:
    count = len(answer.shortlist)
    if not answer.coverage:
        return f"The nearest {count:,}"
    return f"One of these {count:,}, right {round(10 * answer.coverage)} times in 10"


def apart(answer: Answer) -> list[str]:
    """A line for each recorded trait that would shorten the shortlist."""
    lines = []
    for trait, groups in answer.apart.items():
        each = [f"{value} in {_few(names)}" for value, names in groups.items()]
        rest = "; and others" if len(each) > SPELLED_OUT else ""
        lines.append(f"{trait}: {'; '.join(each[:SPELLED_OUT])}{rest}.")
    return lines


def _few(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= SPELLED_OUT else f"{len(names):,} of them"


def next_step(answer: Answer) -> str:
    """Whether more leaves would settle an uncertain answer to good photos."""
    if answer.verdict != "uncertain" or answer.problems or answer.outside:
        return ""
    if answer.more_leaves:
        leaves = "one more leaf" if answer.more_leaves == 1 else "two more leaves"
        return f"Add {leaves} of this plant."
    if answer.coverage:
        return "More leaves of this plant may shorten the list, but will not give a sure name."
    return "More leaves will not settle it."


def certainty(answer: Answer) -> float | None:
    """The probability that may stand beside `naming`."""
    return answer.probability if answer.verdict == "identified" else None


def more_leaves(finding: str, number: int) -> str:
    """What to do about a finding that is not settled."""
    if number:
        return f"Photograph {number} more {'leaf' if number == 1 else 'leaves'}."
    return "More leaves will not help." if finding in ("cannot tell", "suspect") else ""
