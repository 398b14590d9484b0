"""Plots are numbered again at each site and in each year, so a sheet speaks only of its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import PurePosixPath

from unic.intake.labels import roles
from unic.intake.labels.columns import Sheet
from unic.intake.labels.folders import OWN
from unic.intake.labels.headings import headed
from unic.intake.labels.ids import id_key
from unic.intake.records import Fact


def named_after(sheet: Sheet, photos: list[str], paths: Sequence[Fact]) -> list[str]:
    """The photos whose folder or name is the sheet's title, as `EAST/` is that of `EAST.csv`."""
    is_whole_file = sheet.name == sheet.file
    title = PurePosixPath(sheet.file).stem if is_whole_file else sheet.name.rpartition("/")[2]
    key = id_key(title)
    own = {
        photo
        for part in paths
        if part.name != OWN and _could_be_a_place(title, part)
        for photo, value in part.values.items()
        if id_key(value) == key
    }
    return [photo for photo in photos if photo in own]


def elsewhere(
    sheet: Sheet, paths: Sequence[Fact], words: Mapping[str, set[str]]
) -> Iterator[tuple[str, str]]:
    """Each photo of a site or year that the sheet lacks, with the reason.

    It has another name where others' paths have the sheet's own. `words` are those in each path.
    """
    for column, part in product(filter(_names_places, sheet.columns), paths):
        listed = {id_key(one) for one in column.distinct if _could_be_a_place(one, part)}
        keys = {value: id_key(value) for value in part.distinct}
        are_years = roles.are_years(column.distinct) and roles.are_years(part.distinct)
        is_yearly = are_years and part.kind == "folder" and part.name != OWN
        names_places = is_yearly or not listed.isdisjoint(keys.values())
        others = set(keys.values()) - listed
        if not (names_places and others):
            continue
        others -= {id_key(cell) for one in sheet.columns for cell in one.distinct}
        for photo, value in part.values.items():
            if photo in words and keys[value] in others and listed.isdisjoint(words[photo]):
                yield photo, f"“{value}” is no “{column.name}” of {sheet.name}"


def with_site(facts: list[Fact]) -> list[Fact]:
    """Among several sheets' photos, the column or the part of the path that parts their plots."""
    if any(one.role == "site" for one in facts):
        return facts
    labels = [one for one in facts if one.role != "none"]
    idle = [one for one in facts if one.role == "none" and one.kind != "sheet"]
    for fact in sorted(idle, key=lambda one: one.kind != "column"):
        if (fact.kind != "column" or _names_places(fact)) and roles.site_among([*labels, fact]):
            return [replace(one, role="site") if one is fact else one for one in facts]
    return facts


def _names_places(column: Fact) -> bool:
    is_headed_so = column.role == "none" and headed(column.name) in ("site", "trial", "year")
    return is_headed_so or column.role in ("site", "trial")


def _could_be_a_place(name: str, part: Fact) -> bool:
    """A plain number stands in many a path by chance, and a letter or two in many a file's name."""
    if part.kind != "folder" and len(name) < 3:
        return False
    return not name.isdecimal() or roles.are_years([name])
