"""Label sheets: finding the header, and reading the rows under it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from unic.errors import UnicError
from unic.intake.paths import WORKBOOK_SUFFIXES, suffix
from unic.intake.records import SPLITS, Remarks, Row
from unic.intake.tables import DateCell, NotLabels, Table, tables
from unic.leaves.scales import Scale
from unic.names import name_key, some

MAX_ROWS = 500_000
_HEADER_WITHIN = 50  # rows, counting titles and empty ones
# Headings are compared without case, spaces, punctuation, or a last word such as "name".
_HEADINGS = {
    "file": "file photo image picture path filepath imagepath photopath imagefile photofile",
    "cultivar": "cultivar variety accession genotype germplasm seed",
    "stage": "stage growthstage",
    "plant": "plant",
    "plot": "plot observationunit unique",
    "trial": "trial experiment",
    "scale": "pixelspercm pxpercm pixelscm pxcm",
    "split": "split",
    "checksum": "checksum sha256",
}
_ROLES = {
    heading + ending: role
    for role, headings in _HEADINGS.items()
    for heading in headings.split()
    for ending in ("", "s", "name", "id", "no", "number")
}
_KEYS = {"file", "checksum", "plant", "plot"}  # what a row can point at photos with


@dataclass(frozen=True)
class _Header:
    number: int
    cells: list[str]
    roles: dict[str, list[int]]
    below: Table


def read_labels(sheet: Path) -> list[Row]:
    """The rows of a label sheet, as written. It needs no photos beside it."""
    return read_rows(sheet, sheet.name, Remarks())


def read_rows(sheet: Path, name: str, remarks: Remarks) -> list[Row]:
    """`name` is the file's name as the user knows it, whose suffix gives the format."""
    header = _find_header(tables(sheet, name, remarks), name)
    columns = {role: _column(header, role, name) for role in header.roles if role != "plot"}
    rows = [_row(cells, header, columns, name, number) for number, cells in _body(header, name)]
    if not rows:
        raise NotLabels(f"“{name}” has no rows under its header.")
    return _name_plants(rows)


def _plain(heading: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", name_key(heading))


def _find_header(candidates: list[Table], name: str) -> _Header:
    """The row with the most known headings, in the one table that has such a row."""
    headers = [header for table in candidates if (header := _header(table))]
    headers = [header for header in headers if "file" in header.roles] or headers
    headers = [header for header in headers if "cultivar" in header.roles] or headers
    if not headers:
        raise NotLabels(
            f"“{name}” has no header row with a “file” (or “plot”) column and a “cultivar” column."
        )
    if len(headers) > 1 and suffix(name) in WORKBOOK_SUFFIXES:
        raise UnicError(f"“{name}” has labels on several worksheets. Put them all on one.")
    return max(headers, key=lambda header: len(header.roles))


def _header(table: Table) -> _Header | None:
    top = list(islice(table, _HEADER_WITHIN))
    best = None
    for number, cells in enumerate(top, 1):
        roles: dict[str, list[int]] = {}
        for place, cell in enumerate(cells):
            if role := _ROLES.get(_plain(cell)):
                roles.setdefault(role, []).append(place)
        if _KEYS & roles.keys() and len(roles) > (len(best.roles) if best else 1):
            best = _Header(number, cells, roles, chain(top[number:], table))
    return best


def _column(header: _Header, role: str, name: str) -> int:
    """Which column plays a role. Its own name beats a synonym; between equals, we do not guess."""
    places = header.roles[role]
    exact = [place for place in places if _plain(header.cells[place]) in (role, f"{role}name")]
    if len(places := exact or places) > 1:
        raise UnicError(
            f"In “{name}”, the columns {some(header.cells[place] for place in places)} could each "
            f"be the {role}. Name only the right one “{role}”."
        )
    return places[0]


def _body(header: _Header, name: str) -> list[tuple[int, list[str]]]:
    """The numbered rows that hold something, but not a header again, or its second line."""
    headings = [(place, header.cells[place]) for place in chain(*header.roles.values())]
    filled: Iterator[tuple[int, list[str]]] = (
        (number, cells)
        for number, cells in enumerate(header.below, header.number + 1)
        if any(cells) and any(cells[place : place + 1] != [text] for place, text in headings)
    )
    body = list(islice(filled, MAX_ROWS + 1))
    if len(body) > MAX_ROWS:
        raise UnicError(f"“{name}” has more than the limit of {MAX_ROWS:,} rows. Split it.")
    return body


def _row(cells: list[str], header: _Header, columns: dict[str, int], name: str, number: int) -> Row:
    where = f"Row {number} of “{name}”"
    if any(cells[len(header.cells) :]):
        raise UnicError(
            f"{where} has more cells than the header. Give every column a heading, and put a name "
            "that holds the separator in quotation marks."
        )
    cells = cells + [""] * (len(header.cells) - len(cells))
    said = {role: cells[place] for role, place in columns.items() if cells[place]}
    for role, cell in said.items():
        if isinstance(cell, DateCell) and role in ("cultivar", "plant"):
            raise UnicError(
                f"{where} has the date {cell} as its {role}: Excel turns names such as 1-2 into "
                "dates. Format the column as text, and type the name again."
            )
        if "\n" in cell:
            raise UnicError(f"{where} has a line break in its {role}, or an open quotation mark.")
    split = said.pop("split", "")
    if split and name_key(split) not in SPLITS:
        raise UnicError(f"{where} has the split “{split}”. Write train, val or test, or nothing.")
    try:
        scale = Scale.parse(f"{said.pop('scale')} px/cm" if "scale" in said else None)
    except UnicError as error:
        raise UnicError(f"{where} must have a number of pixels per cm, such as 28.4.") from error
    return Row(
        scale=scale.per_centimetre,
        **{role: str(cell) for role, cell in said.items()},
        split=SPLITS.get(name_key(split)),
        plots=tuple(str(cells[place]) for place in header.roles.get("plot", []) if cells[place]),
        number=number,
    )


def _name_plants(rows: list[Row]) -> list[Row]:
    """A plot stands in for a plant. Plants that are numbered within plots take both names."""
    placed = {(row.trial, row.plant, row.plots) for row in rows if row.plant and row.plots}
    within_plots = len({(trial, plant) for trial, plant, _ in placed}) < len(placed)
    return [
        replace(row, plant="/".join(filter(None, (row.plots[0], row.plant))))
        if row.plots and (within_plots or not row.plant)
        else row
        for row in rows
    ]
