"""Offering the marker page, and having its printed line confirmed."""

from pathlib import Path

from app.ui.page import Page, action
from app.workflows.teaching import marker_page
from app.workflows.teaching.marker_page import Printing
from unic.leaves.printout import PAPERS


class PrintingPage(Page):
    papers = tuple(PAPERS)
    printing: Printing | None = None  # What was last asked for.

    @action
    def marker_page(self, paper: str) -> Path:
        return self._written(Printing.of(paper))

    @action
    def confirm_line(self, paper: str, line: str) -> Path | None:
        self.printing = Printing.of(paper, line)
        return None if self.printing.is_true else self._written(self.printing)

    def _written(self, printing: Printing) -> Path:
        length = f"-{printing.line:g}mm" if printing.line else ""
        file = self.site.new_export(f"unic-marker-page-{printing.paper}{length}.pdf")
        marker_page.write(self.home, file, printing)
        self.printing = printing
        return file
