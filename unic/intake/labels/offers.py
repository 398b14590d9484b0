"""Joins that only the user can choose or vouch for, as answers that give just what they show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from unic.intake.labels import roles
from unic.intake.labels.columns import Sheet
from unic.intake.labels.joins import Join
from unic.intake.labels.matching import match, part_of
from unic.intake.questions import Choice, Question
from unic.intake.records import Fact


@dataclass(frozen=True)
class Offers:
    sheet: Sheet
    photos: list[str]
    paths: Sequence[Fact]

    def question(self, joins: Sequence[Join]) -> Question:
        return Question(
            f"The rows of “{self.sheet.name}” can be joined to these photos in several ways.",
            "Which of these gives each photo its row?",
            [*self.paths, *self.sheet.columns],
            self.choices(joins),
            flags="--as COLUMN=file, or FACT=plot",
        )

    def choices(self, joins: Sequence[Join]) -> list[Choice]:
        found: dict[str | None, Choice] = {}
        for choice in filter(None, map(self._choice, joins)):
            found.setdefault(choice.fact, choice)
        return list(found.values())

    def _choice(self, join: Join) -> Choice | None:
        """By its column or, where that would give other rows, by the part of the path."""
        column, examples = join.column, self._examples(join)
        part, is_cultivar = part_of(join, self.paths), column.role == "cultivar"
        if not (is_cultivar and part) and self._follows_from_its_column(join):
            title = f"The column “{column.name}” of “{self.sheet.name}”"
            return Choice(title, examples, column.name, "file")
        if not part:
            return None
        title = f"{part.title}, as the “{column.name}” of “{self.sheet.name}”"
        return Choice(title, examples, part.name, "cultivar" if is_cultivar else "plot")

    def _follows_from_its_column(self, join: Join) -> bool:
        chosen = {join.column.name: "file"}
        columns = roles.as_chosen([*self.sheet.columns, *self.sheet.pairs], chosen)
        count = len(self.sheet.columns)
        sheet = replace(self.sheet, columns=columns[:count], pairs=columns[count:])
        found = match(sheet, self.photos, self.paths, [], chosen=True)
        return found.best.rows == join.rows and not found.rivals

    def _examples(self, join: Join) -> list[str]:
        """A few photos, each with the cultivar that the join gives it."""
        given = list(join.by_photo(self.sheet.column("cultivar") or join.column).items())
        return [f"{PurePosixPath(p).name} is {name}" for p, name in given[:: len(given) // 3 + 1]]
