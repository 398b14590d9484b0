"""A sheet with a row for each leaf of a scan, which its position names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

from unic.intake.labels import roles
from unic.intake.labels.columns import Sheet
from unic.intake.labels.headings import plain
from unic.intake.labels.joins import Join
from unic.intake.questions import Question, choices_of
from unic.intake.records import LABELS, Fact, Options, Remarks
from unic.names import some

# These are not among `HEADINGS`, since they mean something else unless a photo has several rows.
_HEADING = re.compile(
    "(leaf|scan)?(position|pos|leaf|order|posicion|posicao|hoja|folha|orden|ordem|feuille|ordre"
    "|blatt|reihenfolge|位置|叶片|顺序)(no|nr|number|id|号)?"
)
_SCAN = re.compile("scan(name|file|no|nr|number|id)?")
_NUMBER = re.compile(r"([0-9]{1,9})([.,]0+)?")


class Leaf(str):
    """Stands among the photos' names for one leaf of a scan."""

    scan: str
    position: int

    @classmethod
    def of(cls, scan: str, position: int) -> Self:
        leaf = cls(f"{scan}, leaf {position}")
        leaf.scan, leaf.position = scan, position
        return leaf


def number_in(text: str) -> int | None:
    found = _NUMBER.fullmatch(text)
    return int(found[1]) if found else None


def candidates(sheet: Sheet) -> list[Fact]:
    """The columns with no role that are headed as positions are."""
    return [c for c in sheet.columns if c.role == "none" and _HEADING.fullmatch(plain(c.name))]


def names_scans(column: Fact, sheet: Sheet) -> bool:
    has_positions = bool(sheet.column("position") or candidates(sheet))
    return has_positions and bool(_SCAN.fullmatch(plain(column.name)))


def with_role(sheet: Sheet, join: Join, options: Options) -> Sheet:
    """A column is taken for the positions if it tells apart the rows of one photo."""
    if sheet.column("position") or not (options.each_leaf or _labels_differ(sheet, join)):
        return sheet
    free = (one for one in candidates(sheet) if not roles.choice_for(one.name, options.roles))
    if not (fitting := [one for one in free if _numbers_leaves(one, join)]):
        return sheet
    if len({_order(one, join) for one in fitting}) > 1:
        raise Question(
            f"The columns {some(one.name for one in fitting)} number the leaves differently.",
            "Which of these gives a leaf's place on the scan?",
            sheet.columns,
            choices_of(fitting, "position"),
            flags="--as COLUMN=position",
        )
    chosen = min(fitting, key=lambda one: len(one.distinct))  # It starts again with each scan.
    return replace(sheet, columns=roles.as_chosen(sheet.columns, {chosen.name: "position"}))


def with_scans_named(sheet: Sheet) -> Sheet:
    """A scan's name is often typed only on its first row, and its positions count on below."""
    numbering = list(filter(None, [sheet.column("position")])) or candidates(sheet)
    scans = next((c for c in sheet.columns if c.role == "file" or names_scans(c, sheet)), None)
    if not (scans and numbering):
        return sheet

    def counts_on(column: Fact, above: str, row: str) -> bool:
        before, number = (number_in(column.values.get(one, "")) for one in (above, row))
        return before is not None and number == before + 1

    values = dict(scans.values)
    for above, row in pairwise(sheet.rows):
        is_unnamed = row not in values and above in values
        if is_unnamed and all(counts_on(column, above, row) for column in numbering):
            values[row] = values[above]
    named = replace(scans, values=values)
    return replace(sheet, columns=[named if one is scans else one for one in sheet.columns])


def _order(column: Fact, join: Join) -> tuple[str, ...]:
    """The rows, scan by scan, as a column numbers them."""

    def number(row: str) -> int:
        return number_in(column.values.get(row, "")) or 0

    return tuple(row for rows in join.rows.values() for row in sorted(rows, key=number))


def _labels_differ(sheet: Sheet, join: Join) -> bool:
    labels = [one for one in sheet.columns if one.role in LABELS]
    if not sheet.column("cultivar"):
        labels += filter(roles.could_name_cultivars, sheet.columns)
    return any(map(join.disputed, labels))


def _numbers_leaves(column: Fact, join: Join) -> bool:
    """As opposed to the order of sowing, or the leaves of a plot that has several photos."""
    rows = [row for own in join.rows.values() for row in own]
    if len(set(rows)) < len(rows) or join.column.role == "cultivar":
        return False
    numbers = [
        {number_in(column.values.get(row, "")) for row in own} - {None}
        for own in join.rows.values()
    ]
    numbers = [own for own in numbers if own]
    several = sum(len(own) > 1 for own in numbers)
    if several and all(1 in own for own in numbers):
        return True
    return join.by == "file" and several > 0 and 2 * several >= len(numbers)


@dataclass
class Positions:
    """The scans whose rows go by position, each with its leaves. One that is refused has none."""

    leaves: dict[str, list[Leaf]] = field(default_factory=dict)

    def divide(self, join: Join, column: Fact, remarks: Remarks) -> Join:
        """With each such scan's leaves in its place."""
        numbers = {row: number_in(text) for row, text in column.values.items()}
        runs_on = len(set(numbers.values())) == len(numbers) and len(join.rows) > 1
        divided: dict[str, list[str]] = {}
        for photo, rows in join.rows.items():
            if not any(row in numbers for row in rows):
                divided[photo] = rows
                continue
            placed = {number: row for row in rows if (number := numbers.get(row))}
            if len(placed) < len(rows):
                wrong = next(row for row in rows if row not in placed.values())
                reason = f"held back: row {wrong} needs a “{column.name}” of its own, from 1 up"
                remarks.leave_out(photo, reason)
                self.leaves[photo] = []
                continue
            before = min(placed) - 1 if runs_on else 0  # The leaves of the earlier scans.
            own = {Leaf.of(photo, number - before): [placed[number]] for number in sorted(placed)}
            self.leaves[photo] = list(own)
            divided |= own.items()
        return replace(join, rows=divided)

    def among(self, photos: Iterable[str]) -> list[str]:
        return [one for photo in photos for one in self._parts(photo)]

    def spread(self, values: Mapping[str, str]) -> dict[str, str]:
        """What is said of a scan holds for each of its leaves, unless its own row differs."""
        spread = {one: value for photo, value in values.items() for one in self._parts(photo)}
        return spread | {one: value for one, value in values.items() if isinstance(one, Leaf)}

    def _parts(self, photo: str) -> Sequence[str]:
        return self.leaves.get(photo, [photo])
