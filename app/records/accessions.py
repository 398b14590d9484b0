"""Each cultivar's record: its traits, its synonyms, and the variety that it is marked as."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.records import varieties
from app.records.names import Names
from storage.schema import Cultivar
from unic.accessions import Accession, Traits
from unic.errors import UnicError
from unic.names import clean_name, name_key, some


def every(session: Session, collection: int) -> dict[str, Accession]:
    """By present name, even of a cultivar that has nothing on record."""
    columns = Cultivar.id, Cultivar.name, Cultivar.key, Cultivar.alias_of
    query = select(*columns, Cultivar.traits, Cultivar.variety).filter_by(collection_id=collection)
    rows = session.execute(query.order_by(Cultivar.id)).all()
    synonyms = defaultdict(list)
    for row in rows:
        if row.alias_of and not row.key.startswith(" "):
            synonyms[row.alias_of].append(row.name)
    return {
        row.name: Accession(row.traits or {}, synonyms[row.id], row.variety)
        for row in rows
        if not row.alias_of
    }


def to_send(
    session: Session, collection: int, names: Collection[str], traits: Collection[str]
) -> dict[str, Accession]:
    """The records of some cultivars, with only the given traits, since others may be pedigrees."""
    recorded, sent = every(session, collection), {}
    for name in (name for name in names if name in recorded):
        own = recorded[name]
        shown = {heading: value for heading, value in own.traits.items() if heading in traits}
        if (accession := Accession(shown, own.synonyms, own.variety)) != Accession():
            sent[name] = accession
    return sent


def traits_by_id(session: Session, collection: int) -> dict[int, Traits]:
    query = select(Cultivar.id, Cultivar.traits).filter_by(collection_id=collection)
    return {id: traits or {} for id, traits in session.execute(query)}


def changed(traits: Traits | None, values: Mapping[str, str | None]) -> Traits:
    """With these values, of which an empty one takes its trait away."""
    return {heading: value for heading, value in {**(traits or {}), **values}.items() if value}


def inherit(heir: Cultivar, other: Cultivar) -> list[str]:
    """Fill the gaps in one record from another. Returns a note if the two differ."""
    own, theirs = heir.traits or {}, other.traits or {}
    heir.traits = own | {heading: theirs[heading] for heading in theirs if heading not in own}
    differing = [one for one in theirs if name_key(heir.traits[one]) != name_key(theirs[one])]
    if not differing:
        return []
    return [f"The two records differ in {some(differing, 10)}. That of “{heir.name}” counts."]


def objections(session: Session, collection: int, given: Mapping[str, Accession]) -> list[str]:
    """What an import will not record, and why."""
    register = Register(session, collection)
    notes = register.refusal(given)
    if differing := register.differing(given):
        notes.append(
            f"The records keep {some(differing, 10)}. To change them, edit them, or load the sheet "
            "as a passport sheet."
        )
    return notes


class Register:
    """Enters accessions in one collection's records, and counts what that changes."""

    def __init__(self, session: Session, collection: int) -> None:
        self._session, self._collection = session, collection
        self.names = Names(session, Cultivar, collection)
        self.new_values = self.new_synonyms = 0
        self._headings = {
            name_key(heading): heading
            for row in self.names.rows.values()
            for heading in row.traits or {}
        }

    def heading(self, text: str) -> str:
        """As the collection spells it."""
        return self._headings.setdefault(name_key(text), text)

    def differing(self, given: Mapping[str, Accession]) -> list[str]:
        """Each value that is on record otherwise, in words."""
        found = []
        for name, accession in given.items():
            id = self.names.find(name)
            recorded = (self.names.rows[id].traits or {}) if id else {}
            for heading, value in accession.traits.items():
                old = recorded.get(self.heading(heading), value)
                if name_key(old) != name_key(value):
                    found.append(f"{heading} of {name}: {old}, where the sheet has {value}")
        return found

    def refused(self, given: Mapping[str, Accession]) -> list[str]:
        """The synonyms that could mean another cultivar, and so give photos the wrong name."""
        meanings: dict[str, set[int | str]] = defaultdict(set)  # An id, or a new cultivar's name.
        for name, accession in given.items():
            for text in (name, *accession.synonyms):
                meanings[name_key(text)].add(self.names.find(name) or name)
                if holder := self.names.find(text):
                    meanings[name_key(text)].add(holder)
        synonyms = dict.fromkeys(text for one in given.values() for text in one.synonyms)
        return [one for one in synonyms if len(meanings[name_key(one)]) > 1 or not _is_a_name(one)]

    def refusal(self, given: Mapping[str, Accession]) -> list[str]:
        if not (refused := self.refused(given)):
            return []
        return [f"Not taken as synonyms, since they do not name one cultivar: {some(refused, 10)}."]

    def enter(self, given: Mapping[str, Accession], overwrite: bool = False) -> None:
        refused = set(self.refused(given))
        marked = defaultdict(set)
        for name, accession in given.items():
            id = self.names.ensure(name)
            self._enter_traits(self.names.rows[id], accession.traits, overwrite)
            for synonym in accession.synonyms:
                if synonym not in refused and self.names.find(synonym) is None:
                    row = self.names.rows[self.names.ensure(synonym)]
                    row.alias_of, row.given_cultivar = id, name
                    self.new_synonyms += 1
            if accession.variety is not None:
                marked[accession.variety].add(id)
        for ids in marked.values():
            if len(ids) > 1:
                varieties.mark(self.names.rows, ids)
        self._session.flush()
        if marked:
            varieties.recount(self._session, self._collection)

    def _enter_traits(self, row: Cultivar, given: Traits, overwrite: bool) -> None:
        traits = dict(row.traits or {})
        for written, value in given.items():
            old = traits.get(heading := self.heading(written))
            if not old or (overwrite and name_key(old) != name_key(value)):
                traits[heading] = value
                self.new_values += 1
        row.traits = traits


def _is_a_name(text: str) -> bool:
    try:
        clean_name(text)
    except UnicError:
        return False
    return True
