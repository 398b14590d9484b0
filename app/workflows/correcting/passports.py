"""Changing the accessions' records, by hand or from a passport sheet. No model changes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from app.display import words
from app.home import Home
from app.records import accessions, namesakes
from app.records.accessions import Register
from app.records.catalogue import Catalogue
from app.records.corrections import Desk, correction, known_names
from app.records.queries import collection_row
from unic.accessions import Accession
from unic.errors import UnicError
from unic.intake import Known, Options
from unic.intake.labels.headings import headed, numbers_accessions
from unic.intake.passports import read_passports
from unic.intake.records import NO_OPTIONS, Remarks
from unic.names import clean_name, name_key, some, trim


@correction
def edit(desk: Desk, name: str, values: Mapping[str, str], synonyms: Sequence[str] = ()) -> str:
    """Set some of a cultivar's traits, and add synonyms. An empty value takes a trait away."""
    register = Register(desk.session, desk.collection)
    row = register.names.rows[register.names.require(name)]
    before = row.traits or {}
    given = {register.heading(clean_name(one)): trim(value) for one, value in values.items()}
    row.traits = after = accessions.changed(before, given)
    named = {row.name: Accession(synonyms=list(map(clean_name, synonyms)))}
    if refused := register.refused(named):
        raise UnicError(f"{some(refused)} means another cultivar. If the two are one, merge them.")
    register.enter(named)
    changes = [
        f"{heading} {after[heading]}" if heading in after else f"no {heading}"
        for heading in given
        if before.get(heading) != after.get(heading)
    ]
    if register.new_synonyms:
        changes.append(f"also called {some(synonyms, 10)}")
    return f"Record for “{row.name}”: {'; '.join(changes)}."


@correction
def load(desk: Desk, sheet: Path, options: Options = NO_OPTIONS) -> str:
    """The sheet's values replace those on record. An empty cell changes nothing."""
    known, remarks = _known(desk), Remarks(notes=desk.notes)
    found = read_passports(sheet, options, known, remarks)
    collection_row(desk.session, desk.collection).readings = {**known.readings, **remarks.readings}
    register = Register(desk.session, desk.collection)
    if others := namesakes.among(register.names, found):
        desk.notes.append(
            f"Left out, since another accession number is on record: {some(others, 10)}. If that "
            "number is wrong, edit it first."
        )
        found = {name: one for name, one in found.items() if name not in others}
    if new := [name for name in found if register.names.find(name) is None]:
        desk.notes.append(f"New here, with no photos yet: {some(new, 10)}.")
    if differing := register.differing(found):
        desk.notes.append(f"The sheet's values replace those on record: {some(differing, 10)}.")
    desk.notes += register.refusal(found)
    register.enter(found, overwrite=True)
    values = words.count(register.new_values, "value")
    synonyms = words.count(register.new_synonyms, "synonym")
    of = words.count(len(found), "accession")
    return f"Record {values} and {synonyms} for {of}, from “{sheet.name}”."


def show_in_the_field(home: Home, collection: int, traits: Sequence[str]) -> None:
    """These, and no other part of a record, are sent to a phone."""
    with home.db.write() as session:
        headings = map(Catalogue.of(session, collection).heading, traits)
        collection_row(session, collection).field_traits = list(dict.fromkeys(headings))


def _known(desk: Desk) -> Known:
    """A passport sheet may also name a cultivar by an accession number that it alone has."""
    holders = defaultdict(set)
    for name, one in accessions.every(desk.session, desk.collection).items():
        for heading, value in one.traits.items():
            if headed(heading) == "cultivar" or numbers_accessions(heading, [value]):
                holders[name_key(value)].add(name)
    numbers = {number: names.pop() for number, names in holders.items() if len(names) == 1}
    known = known_names(desk.session, desk.collection)
    return replace(known, cultivars={**numbers, **known.cultivars})
