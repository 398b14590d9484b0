"""Questions to the records: finding accessions, narrowing them, and telling them apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from sqlalchemy.orm import Session

from app.records import accessions
from app.records.queries import collection_row
from unic.accessions import Accession, Traits
from unic.errors import UnicError
from unic.names import name_key, natural_key, some

MOST_STATES = 30  # A column with more values is a number, a measurement or a pedigree.
MOST_APART = 3  # Traits that are named under a shortlist.


@dataclass(frozen=True)
class Catalogue:
    accessions: Mapping[str, Accession]
    field_traits: Sequence[str]  # Those that the user has marked as visible in the field.

    @classmethod
    def of(cls, session: Session, collection: int) -> "Catalogue":
        marked = collection_row(session, collection).field_traits or []
        return cls(accessions.every(session, collection), marked)

    def traits_of(self, name: str) -> Traits:
        return self._by_name.get(name, Accession()).traits

    @cached_property
    def headings(self) -> list[str]:
        every = (heading for one in self.accessions.values() for heading in one.traits)
        return list(dict.fromkeys(every))

    def states(self, heading: str) -> list[str]:
        """A trait's values, each once."""
        values = Counter(one.traits.get(heading, "") for one in self.accessions.values())
        spelled: dict[str, str] = {}
        for value, _ in values.most_common():
            for state in _states(value):
                spelled.setdefault(name_key(state), state)
        return sorted(spelled.values(), key=natural_key)

    @cached_property
    def choices(self) -> dict[str, list[str]]:
        """The traits that one might tell a plant by, with their values. The field's come first."""
        found = {}
        for heading in sorted(self.headings, key=lambda one: one not in self.field_traits):
            if heading in self.field_traits or self._could_be_seen(heading):
                found[heading] = self.states(heading)
        return found

    def _could_be_seen(self, heading: str) -> bool:
        from unic.intake.labels.headings import headed  # The readers are slow to import.

        states: set[str] = set()
        for one in self.accessions.values():
            states |= _keys(one.traits.get(heading, ""))
            if len(states) > MOST_STATES:
                return False
        return len(states) > 1 and headed(heading) != "cultivar"

    def heading(self, text: str) -> str:
        """The one that is meant. A part of it will do: “flower” for “Flower colour”."""
        key = name_key(text)
        fitting = [one for one in self.headings if name_key(one) == key]
        fitting = fitting or [one for one in self.headings if key and key in name_key(one)]
        if len(fitting) > 1:
            raise UnicError(f"“{text}” could be any of the traits {some(fitting, 10)}.")
        if not fitting:
            there = some(self.headings, 20) or "none yet"
            raise UnicError(f"No trait is called “{text}”. On record are: {there}.")
        return fitting[0]

    def search(self, text: str) -> dict[str, str]:
        """The cultivars that have a text in their record, each with where it is, the best first.

        Spaces and punctuation do not count, since “PI 548402” is also written “PI548402”.
        """
        wanted = _bare(text)
        whole: dict[str, str] = {}
        partly: dict[str, str] = {}
        for name, one in self.accessions.items() if wanted else ():
            synonyms = (("Synonym", synonym) for synonym in one.synonyms)
            for heading, value in (("", name), *synonyms, *one.traits.items()):
                if wanted in (bare := _bare(value)):
                    found = whole if bare == wanted else partly
                    found.setdefault(name, f"{heading}: {value}" if heading else "")
        return whole | {name: place for name, place in partly.items() if name not in whole}

    def settled(self, seen: Mapping[str, str]) -> Traits:
        """What was seen, spelled as on record. A slip would rule out all that have a value."""
        found: Traits = {}
        for text, value in seen.items():
            heading = self.heading(text)
            states = {name_key(state): state for state in self.states(heading)}
            if name_key(value) not in states:
                there = some(states.values(), 20)
                raise UnicError(f"No accession has “{value}” as its {heading}. There are: {there}.")
            if heading in found:
                raise UnicError(f"Give one value for {heading}.")
            found[heading] = states[name_key(value)]
        return found

    def contradiction(self, name: str, seen: Traits) -> str | None:
        """What a cultivar's record says against what was seen. One with no value says nothing."""
        traits = self.traits_of(name)
        for heading, state in seen.items():
            recorded = _keys(traits.get(heading, ""))
            if recorded and name_key(state) not in recorded:
                return f"{heading}: {traits[heading]}"
        return None

    def narrowed(self, names: Iterable[str], seen: Traits) -> list[str]:
        return [name for name in names if not self.contradiction(name, seen)]

    def apart(
        self, names: Collection[str], besides: Collection[str] = ()
    ) -> dict[str, dict[str, list[str]]]:
        """The traits that would rule some of these out: for each, their names by their values."""
        found = {}
        for heading in (one for one in self.choices if one not in besides):
            groups: dict[frozenset[str], list[str]] = defaultdict(list)
            for name in names:
                if keys := _keys(self.traits_of(name).get(heading, "")):
                    groups[keys].append(name)
            if len(groups) > 1:
                found[heading] = {self.traits_of(own[0])[heading]: own for own in groups.values()}

        def merit(heading: str) -> tuple[bool, int]:
            """One with few values in the whole collection is likelier to be a thing to see."""
            return heading not in self.field_traits, len(self.choices[heading])

        return {heading: found[heading] for heading in sorted(found, key=merit)[:MOST_APART]}

    @cached_property
    def _by_name(self) -> dict[str, Accession]:
        """Also by synonym: a version knows a merged cultivar by one, until it is rebuilt."""
        synonyms = {name: one for one in self.accessions.values() for name in one.synonyms}
        return {**synonyms, **self.accessions}


def _states(value: str) -> list[str]:
    """An accession that segregates has several, as in “white/purple”. A dash is none."""
    return [state.strip() for state in re.split("[/;|]|, ", value) if state.strip(" -–?.")]


@lru_cache(maxsize=2**10)
def _keys(value: str) -> frozenset[str]:
    return frozenset(map(name_key, _states(value)))


@lru_cache(maxsize=2**16)  # Every search goes through the same thousands of values.
def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", name_key(text))
