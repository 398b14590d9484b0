"""Marking accessions as one variety. Each keeps its name and its photos, and no model changes."""

from collections.abc import Sequence

from app.records import varieties
from app.records.corrections import Desk, correction
from unic.errors import UnicError
from unic.names import some, variety_name


@correction
def group(desk: Desk, names: Sequence[str]) -> str:
    """Groups that these are in already become part of the one."""
    rows = desk.cultivars.rows
    if len(ids := set(map(desk.cultivars.require, names))) < 2:
        raise UnicError("Name at least two different accessions.")
    members = varieties.kin(rows, ids)
    name = variety_name(row.name for row in members)
    if members[0].variety and len({row.variety for row in members}) == 1:
        raise UnicError(f"These are one variety already: “{name}”.")
    varieties.mark(rows, ids)
    varieties.recount(desk.session, desk.collection)
    desk.notes.append(f"Each keeps its name and photos, and answers will say “{name}”.")
    return f"Mark {some((row.name for row in members), 10)} as one variety."


@correction
def separate(desk: Desk, names: Sequence[str]) -> str:
    grouped = varieties.group_names(desk.session, desk.collection)
    rows = [desk.cultivars.rows[desk.cultivars.require(name)] for name in names]
    if alone := [row.name for row in rows if row.id not in grouped]:
        raise UnicError(f"No other accession is marked as one variety with {some(alone)}.")
    for row in rows:
        row.variety = None
    varieties.recount(desk.session, desk.collection)
    return f"Count {some((row.name for row in rows), 10)} as distinct again."
