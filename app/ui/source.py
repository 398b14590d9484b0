"""Choosing labelled photos, which Teach and Verify do alike."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from app.ui.page import Page, action
from app.ui.site import Uploads
from app.workflows.teaching import preview
from unic.errors import UnicError
from unic.intake import Fact, Intake, Options, Question

ENCODINGS = {
    "": "Guess",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "gbk": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp852": "Central European, in a ZIP",
    "cp866": "Cyrillic, in a ZIP",
}


class ReadingPage(Page):
    """A source whose facts the user gives roles to. It is kept through an error or a question."""

    source: Path | Uploads | None = None
    options = Options()
    facts: Sequence[Fact] = ()
    notes: Sequence[str] = ()
    unsettled: str | None = None  # The question that the source has raised.
    encodings = ENCODINGS

    def take_in(self) -> None:
        """Read the source with the options."""
        raise NotImplementedError

    def read_with(self, options: Options) -> None:
        self.options, self.unsettled = options, None
        try:
            self.take_in()
        except Question as question:
            self.facts, self.unsettled = question.facts, question.text

    @action
    def give_role(self, fact: str, role: str) -> None:
        earlier = {name: one for name, one in self.options.roles.items() if name != fact}
        self.read_with(replace(self.options, roles=earlier | {fact: role}))

    @action
    def choose_encoding(self, encoding: str) -> None:
        self.read_with(replace(self.options, encoding=encoding, roles={}))

    @action
    def forget(self) -> None:
        self.source, self.options, self.facts, self.unsettled = None, Options(), (), None
        self.notes = ()


class SourcePage(ReadingPage):
    found: Intake | None = None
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
        self.facts, self.notes = found.facts, found.notes
        self.received(found)

    @action
    def read(
        self,
        files: Uploads | None = None,
        path: str = "",
        cultivar: str = "",
        stage: str = "",
        trial: str = "",
        scale: str = "",
    ) -> None:
        if files is not None or (path.strip() and self.site.local):
            self.forget()
            # Windows' "Copy as path" adds the quotes.
            self.source = Path(path.strip().strip('"')).expanduser() if files is None else files
        kept = self.options.roles, self.options.encoding
        self.read_with(Options(cultivar, stage, trial, False, scale, *kept))

    @action
    def forget(self) -> None:
        super().forget()
        self.found = self.scratch = None
