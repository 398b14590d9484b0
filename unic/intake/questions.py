"""What an import asks in place of guessing, and the answers that it offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from unic.errors import UnicError
from unic.intake.records import Fact, Intake, Options

WHICH_CULTIVAR = "Which of these names the cultivar?"
_CULTIVAR_FLAGS = "--as FACT=cultivar, or --cultivar NAME"


@dataclass(frozen=True)
class Choice:
    """An answer, with the values that it would give. It sets a fact's role, or the encoding."""

    title: str
    values: Sequence[str]
    fact: str | None = None
    role: str = "none"
    encoding: str | None = None

    @property
    def flag(self) -> str:
        return f'--as "{self.fact}={self.role}"' if self.fact else f"--encoding {self.encoding}"

    def applied(self, options: Options) -> Options:
        if self.fact:
            return options.with_role(self.fact, self.role)
        return replace(options, encoding=self.encoding)


class Example(NamedTuple):
    name: str
    path: Path
    labels: Mapping[str, str | None]  # by role


class Question(UnicError):
    """The import would have to guess. The message adds the terminal's flags to the `text`."""

    def __init__(
        self,
        why: str,
        asks: str = WHICH_CULTIVAR,
        facts: Sequence[Fact] = (),
        choices: Sequence[Choice] = (),
        flags: str = _CULTIVAR_FLAGS,
    ) -> None:
        self.why, self.asks, self.facts, self.choices = why, asks, facts, choices
        self.text = f"{why} {asks}".strip()
        self.photos: Mapping[str, Path] = {}  # The files of those that the facts speak of.
        super().__init__(f"{self.text} Settle it with {flags}.")

    @property
    def of_photos(self) -> list[Fact]:
        """The facts that the photos have, which the columns of an unjoined sheet are not."""
        return [one for one in self.facts if next(iter(one.values), None) in self.photos]

    def examples(self, facts: Mapping[str, str], most: int = 4) -> list[Example]:
        """A few photos with the labels that they would get from some facts, given by role."""
        values = {one.name: one.values for one in self.of_photos}
        cultivars = values.get(facts.get("cultivar", ""), {})
        unlike = list({cultivar: photo for photo, cultivar in cultivars.items()}.values())
        photos = list(dict.fromkeys([*unlike[:most], *list(cultivars)[:most]]))[:most]
        return [
            Example(
                photo,
                self.photos[photo],
                {role: values.get(fact, {}).get(photo) for role, fact in facts.items()},
            )
            for photo in photos
        ]


class Unlabelled(Question):
    """No sheet labels the photos, and their folders do not show a cultivar."""


class HeldBack(UnicError):
    """Nothing is usable until a scan is corrected. `found` has the scans, to show them."""

    def __init__(self, message: str, found: Intake) -> None:
        super().__init__(message)
        self.found = found


def choices_of(facts: Sequence[Fact], role: str) -> list[Choice]:
    return [Choice(one.title, one.distinct, one.name, role) for one in facts if one.values]
