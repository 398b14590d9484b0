"""Choosing labelled photos, which Teach and Verify do alike."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from app.display.pictures import picture
from app.ui.page import Page, action
from app.ui.site import Uploads
from app.workflows.teaching import preview
from unic.errors import UnicError
from unic.intake import Fact, Intake, Options, Question
from unic.intake.questions import Example
from unic.intake.sheets.text import LANGUAGES

ENCODINGS = {
    "": "Not chosen",
    **{zipped: f"{language}, in a ZIP" for language, (_, zipped) in LANGUAGES.items()},
    **{own: language for language, (own, _) in LANGUAGES.items()},
}
FOLLOWING = ("stage", "plot")  # The roles that are asked for once the cultivar is chosen.


class ReadingPage(Page):
    """A source whose facts the user gives roles to. It is kept through an error or a question."""

    source: Path | Uploads | None = None
    options = Options()
    facts: Sequence[Fact] = ()
    notes: Sequence[str] = ()
    unsettled: Question | None = None  # What the source has raised.
    picked: int | None = None  # The answer to it that is being considered.
    following: Mapping[str, str] = {}  # The facts that are considered with it, by role.
    encodings = ENCODINGS

    def take_in(self) -> None:
        """Read the source with the options."""
        raise NotImplementedError

    def begin_with(self, source: Path | Uploads) -> None:
        """The typed labels stay. What was said of the last source's facts and scans does not."""
        typed = replace(self.options, roles={}, encoding=None, outlines={})
        self.forget()
        self.source, self.options = source, typed

    def read_with(self, options: Options) -> None:
        self.options, self.unsettled, self.picked = options, None, None
        try:
            self.take_in()
        except Question as question:
            self.facts, self.unsettled = question.facts, question
            guessed = {one.role: one.name for one in question.of_photos}
            self.following = {role: guessed.get(role, "") for role in FOLLOWING}

    def examples(self) -> list[tuple[Example, bytes | None]]:
        """A few photos with the labels that they would get, once a cultivar is picked."""
        if not self.unsettled or self.picked is None:
            return []
        choice = self.unsettled.choices[self.picked]
        found = self.unsettled.examples({choice.role: choice.fact or "", **self.following})
        return [(one, picture(one.path)) for one in found]

    @action
    def note_labels(
        self,
        cultivar: str = "",
        stage: str = "",
        trial: str = "",
        scale: str = "",
        each_leaf: bool = False,
    ) -> None:
        """Those that are typed for all of the photos, which stand for every action."""
        self.options = replace(
            self.options,
            cultivar=cultivar or None,
            stage=stage or None,
            trial=trial or None,
            scale=scale or None,
            each_leaf=each_leaf,
        )

    @action
    def consider(self, choice: int, stage: str | None = None, plot: str | None = None) -> None:
        if not self.unsettled or not 0 <= choice < len(self.unsettled.choices):
            raise UnicError("This page is out of date. Reload it.")
        self.picked = choice
        facts = self.following if stage is None else {"stage": stage, "plot": plot or ""}
        taken, self.following = {self.unsettled.choices[choice].fact}, {}
        for role, fact in facts.items():  # A fact has one role.
            self.following = {**self.following, role: "" if fact in taken else fact}
            taken.add(fact)

    @action
    def answer(self, choice: int, stage: str | None = None, plot: str | None = None) -> None:
        self.consider(choice, stage, plot)
        assert self.unsettled
        options = self.options
        guessed = {one.role: one.name for one in self.unsettled.of_photos}
        changed = {r: fact for r, fact in self.following.items() if fact != guessed.get(r, "")}
        for role in changed.keys() & guessed.keys():
            options = options.with_role(guessed[role], "none")
        for role, fact in changed.items():
            options = options.with_role(fact, role) if fact else options
        self.read_with(self.unsettled.choices[choice].applied(options))

    @action
    def give_role(self, fact: str, role: str) -> None:
        self.read_with(self.options.with_role(fact, role))

    @action
    def choose_encoding(self, encoding: str) -> None:
        self.read_with(replace(self.options, encoding=encoding, roles={}))

    @action
    def forget(self) -> None:
        self.source, self.options, self.facts, self.unsettled = None, Options(), (), None
        self.notes = ()


class SourcePage(ReadingPage):
    found: Intake | None = None
    found_with = Options()
    scratch: tempfile.TemporaryDirectory[str] | None = None

    def intake(self, *given: Any) -> Intake:
        return preview.read(self.home, self.id, *given)

    def received(self, found: Intake) -> None:
        self.found = found

    def take_in(self) -> None:
        if self.source is None:
            raise UnicError("Choose some photos, a folder or a ZIP first.")
        self.scratch = tempfile.TemporaryDirectory(dir=self.site.exports.parent)  # Goes with it.
        folder, self.starts, self.found = Path(self.scratch.name), {}, None
        found = self.intake(self.source, folder, self.options, self.progress)
        self.facts, self.notes, self.found_with = found.facts, found.notes, self.options
        self.received(found)

    def as_typed(self) -> Intake:
        """The photos with the labels on screen, which may have been typed since they were read."""
        if self.source is not None and self.options != self.found_with:
            self.read_with(self.options)
        if self.unsettled:
            raise UnicError("With these labels, the photos raise a question. Answer it first.")
        if not self.found:
            raise UnicError("These photos are no longer waiting to be added.")
        return self.found

    @action
    def read(self, files: Uploads | None = None, path: str = "") -> None:
        if files is not None:
            self.begin_with(files)
        elif path.strip() and self.site.local:
            # Windows' "Copy as path" adds the quotes.
            self.begin_with(Path(path.strip().strip('"')).expanduser())
        self.read_with(self.options)

    @action
    def forget(self) -> None:
        super().forget()
        self.found = self.scratch = None
