"""What a sheet's cells mean, which depends on the role of their column."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from unic.intake.labels import roles
from unic.intake.labels.columns import Sheet
from unic.intake.labels.headings import headed
from unic.intake.labels.roles import EMPTY, NA, EmptyOrName
from unic.intake.labels.traits import synonyms_in
from unic.intake.records import Fact, Known, Remarks
from unic.names import name_key

_DRAWN = re.compile(r'"(?:choices|[a-z]*labels)":\s*(\[[^]]*])')  # in a cell of Label Studio's
_WHOLE = re.compile(r"(\d+)([.,]0+)?")


def with_roles(sheet: Sheet, chosen: Mapping[str, str], known: Known) -> Sheet:
    """With the guessed or `chosen` roles, and each column's values as its role has them."""
    if roles.is_export(sheet.columns):  # Each cell is a name as it was stored.
        return replace(sheet, columns=roles.as_chosen(roles.of_export(sheet.columns), chosen))
    sheet = _with_marked_classes(sheet)
    sheet = replace(sheet, columns=list(map(_with_drawn_labels, sheet.columns)))
    filled = [_without(one, EMPTY) for one in sheet.columns]
    settled = roles.as_chosen(roles.guess_columns(filled, known), chosen)
    columns = []
    for written, one in zip(sheet.columns, settled, strict=True):
        if one.role in ("plot", "plant", "trial"):
            one = _whole_numbers(one)
        elif one.role in ("cultivar", "none"):
            one = _with_na(replace(written, role=one.role), sheet, chosen, known)
        columns.append(one)
    sheet = replace(sheet, columns=columns)
    return replace(sheet, pairs=roles.as_chosen(_pairs(sheet), chosen))


def with_synonyms(sheet: Sheet, known: Known, remarks: Remarks) -> Sheet:
    """A name that the collection lacks is the one cultivar of it that its row has as a synonym."""
    names, synonyms = sheet.column("cultivar"), sheet.headed("synonyms")
    if not (names and synonyms) or roles.is_export(sheet.columns):
        return sheet
    own = set(map(name_key, names.distinct))  # Two entries of one sheet are meant to stay two.
    meant: dict[str, dict[str, str]] = {}  # For each name, the synonym that leads to each cultivar.
    for row, name in names.values.items():
        if name_key(name) in known.cultivars:
            continue
        for synonym in synonyms_in(synonyms.values.get(row, "")):
            if (key := name_key(synonym)) in known.cultivars and key not in own:
                meant.setdefault(name, {}).setdefault(known.cultivars[key], synonym)
    renamed = {name: found.popitem()[1] for name, found in meant.items() if len(found) == 1}
    remarks.note_each([f"“{name}” is read as its synonym “{to}”." for name, to in renamed.items()])
    values = {row: renamed.get(name, name) for row, name in names.values.items()}
    columns = [replace(one, values=values) if one is names else one for one in sheet.columns]
    return replace(sheet, columns=columns)


def _without(column: Fact, texts: frozenset[str]) -> Fact:
    if texts.isdisjoint(column.values.values()):
        return column
    return replace(column, values={r: v for r, v in column.values.items() if v not in texts})


def _whole_numbers(column: Fact) -> Fact:
    """A script writes 101 as 101.0. Among 1.1 and 1.2, though, 1.0 is a name."""
    numbers = {value: _WHOLE.fullmatch(value) for value in column.distinct}
    if any(re.fullmatch(r"\d+[.,]\d+", value) for value, whole in numbers.items() if not whole):
        return column
    whole = {value: found[1] for value, found in numbers.items() if found}
    return replace(column, values={row: whole.get(v, v) for row, v in column.values.items()})


def _with_na(column: Fact, sheet: Sheet, chosen: Mapping[str, str], known: Known) -> Fact:
    """NA is a name, unless the sheet uses it for empty cells too. Then the user must say."""
    choice = roles.choice_for(NA, chosen)
    if column.role == "cultivar":
        column = _without(column, EMPTY - {NA} - set(known.cultivars.values()))
    if choice == "none":
        return _without(column, frozenset([NA]))
    if choice or name_key(NA) in known.cultivars or NA not in column.values.values():
        return column
    others = (c for c in sheet.columns if c.name != column.name and headed(c.name) != "cultivar")
    if not (sheet.bare_na or any(NA in one.values.values() for one in others)):
        return column
    values = {row: EmptyOrName(v) if v == NA else v for row, v in column.values.items()}
    return replace(column, values=values)


def _with_marked_classes(sheet: Sheet) -> Sheet:
    """Roboflow's `_classes.csv` has a column for each class, in which a 1 marks its photos."""
    if not sheet.file.endswith("_classes.csv") or len(sheet.columns) < 2:
        return sheet
    files, *classes = sheet.columns
    if not all(set(one.distinct) <= {"0", "1"} for one in classes):
        return sheet
    marked = {row: [c.name for c in classes if c.values.get(row) == "1"] for row in sheet.rows}
    names = {row: own[0] for row, own in marked.items() if len(own) == 1 and own != ["Unlabeled"]}
    return replace(sheet, columns=[files, Fact("label", names)])


def _with_drawn_labels(column: Fact) -> Fact:
    """Label Studio writes boxes, and several choices, as JSON. Only a single label counts."""
    drawn = {row: cell for row, cell in column.values.items() if cell.startswith(('[{"', '{"'))}
    if not any(map(_DRAWN.search, drawn.values())):
        return column
    values = dict(column.values)
    for row, cell in drawn.items():
        del values[row]
        with suppress(ValueError):
            [name] = {str(one) for names in _DRAWN.findall(cell) for one in json.loads(names)}
            values[row] = name
    return replace(column, values=values)


def _pairs(sheet: Sheet) -> list[Fact]:
    """Photos are also named by their place in the field, or by replicate and plot."""
    axes = filter(None, map(sheet.headed, ("range", "row", "column")))
    pairs = list(permutations(axes, 2))
    block, plot = sheet.headed("block"), sheet.column("plot")
    if block and plot and len(plot.distinct) < len(sheet.plot_rows) and not sheet.column("site"):
        pairs.append((block, plot))
    return [
        Fact(
            f"{first.name}_{second.name}",
            {r: f"{v}_{second.values[r]}" for r, v in first.values.items() if r in second.values},
            kind="pair",
        )
        for first, second in pairs
    ]
