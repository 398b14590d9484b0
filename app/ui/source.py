"""Choosing labelled photos, which Teach and Verify do alike."""

import tempfile
from pathlib import Path

from app.ui.page import Page, action
from app.ui.site import Uploads
from app.workflows import preview
from unic.errors import UnicError
from unic.intake import Intake, Options


class SourcePage(Page):
    """The source is kept through an error, so that mending a label needs no second upload."""

    source: Path | Uploads | None = None
    options = Options()
    found: Intake | None = None
    scratch: tempfile.TemporaryDirectory[str] | None = None

    def received(self, found: Intake) -> None:
        self.found = found

    @action
    def read(
        self,
        files: Uploads | None = None,
        path: str = "",
        cultivar: str = "",
        stage: str = "",
        trial: str = "",
        swap: bool = False,
        scale: str = "",
    ) -> None:
        if files:
            self.source = files
        elif path.strip() and self.site.local:
            # Windows' "Copy as path" adds the quotes.
            self.source = Path(path.strip().strip('"')).expanduser()
        if not self.source:
            raise UnicError("Choose some photos, a folder or a ZIP first.")
        self.options, self.found = Options(cultivar, stage, trial, swap, scale), None
        self.scratch = tempfile.TemporaryDirectory(dir=self.site.exports.parent)  # Goes with it.
        folder, self.starts = Path(self.scratch.name), {}
        self.received(
            preview.read(self.home, self.id, self.source, folder, self.options, self.progress)
        )

    @action
    def forget(self) -> None:
        self.source = self.found = self.scratch = None
        self.options = Options()
