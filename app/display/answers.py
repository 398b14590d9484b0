"""An answer in the words that the page, the terminal, the history and the exports all use."""

from typing import NamedTuple

from unic.answers import Answer


class Badge(NamedTuple):
    tone: str
    sign: str
    words: str


BADGES = {
    "identified": Badge("good", "✓", "Identified"),
    "uncertain": Badge("doubt", "?", "Not sure"),
    "outside": Badge("bad", "✕", "Not in this trial"),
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
    "reject": Badge("bad", "✕", "Rejected"),
}


def kind(answer: Answer) -> str:
    """Its key in `BADGES`."""
    return "outside" if answer.outside else answer.verdict


def naming(answer: Answer) -> str:
    """A name stands alone only if the leaf is identified."""
    if answer.reason or answer.problems:
        return answer.reason or " ".join(answer.advice)
    if answer.verdict == "unknown":
        return "Unlike any cultivar here"
    if answer.outside:
        return f"Looks like {answer.outside.name}, which is not in this trial"
    if answer.verdict == "identified":
        return str(answer.name)
    names = {one.cultivar: one.name for one in answer.candidates}
    listed = [names.get(one, one) for one in answer.shortlist] or [str(answer.name)]
    return f"{' or '.join(listed)}, or {'none of these' if listed[1:] else 'another'}"


def certainty(answer: Answer) -> float | None:
    """The probability that may stand beside `naming`."""
    return answer.probability if answer.verdict == "identified" else None


def more_leaves(key: str, number: int) -> str:
    """What to do about an answer or a finding that is not settled. `key` is its own in `BADGES`."""
    if number:
        return f"Photograph {number} more {'leaf' if number == 1 else 'leaves'}."
    return "More leaves will not help." if key in ("uncertain", "cannot tell", "suspect") else ""
