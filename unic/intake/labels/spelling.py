"""One spelling for each name, and warnings about names that may be typing slips."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping

from unic.intake.records import Remarks
from unic.names import name_key

_SHORTEST_WITH_SLIP = 5  # shorter names, such as Pmal and Pmol, differ by one letter on purpose
_SERIAL = re.compile(r"\d+|..?|[ivx]+")  # what tells the members of a series apart


def settle(
    kind: str, names: Iterable[str], known: Mapping[str, str], remarks: Remarks
) -> dict[str, str]:
    """Map each name to the collection's spelling of it, or else to the first in this import."""
    new: dict[str, str] = {}
    spelling, notes = {}, []
    for name in dict.fromkeys(names):
        key = name_key(name)
        spelling[name] = kept = known[key] if key in known else new.setdefault(key, name)
        if name_key(kept) != key:
            notes.append(f"“{name}” is an old name of the {kind} “{kept}”, and is read as that.")
        elif kept != name:
            notes.append(f"“{name}” is read as the {kind} “{kept}”: only the letter case differs.")
    remarks.note_each(notes)
    remarks.note_each(
        [
            f"The new {kind} “{name}” is nearly “{other}”. If they are one, correct the spelling."
            for name, other in _near_pairs(new, known)
        ]
    )
    return spelling


def _near_pairs(new: Mapping[str, str], known: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each new name that is nearly a known or an earlier one, found without comparing all pairs."""
    seen = {form: name for key, name in known.items() for form in _blurred(key)}
    for key, name in new.items():
        forms = _blurred(key)
        if other := next((seen[form] for form in forms if form in seen), None):
            yield name, other
        for form in forms:
            seen.setdefault(form, name)


def _blurred(key: str) -> list[tuple[str, ...]]:
    """Forms that two names share if only accents, punctuation or one slipped letter part them."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", key) if not unicodedata.combining(c))
    tokens = re.findall(r"\d+|[^\W\d_]+", bare)
    if not tokens:
        return []
    serial = [token for token in tokens if _SERIAL.fullmatch(token)]
    word = "".join(token for token in tokens if not _SERIAL.fullmatch(token))
    forms = [("".join(tokens), *filter(str.isdigit, tokens)), (word, *serial)]
    if len(word) >= _SHORTEST_WITH_SLIP:
        forms += [(word[:place] + word[place + 1 :], *serial) for place in range(len(word))]
    return forms
