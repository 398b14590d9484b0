"""Report: how good a version is."""

from pathlib import Path
from typing import Any, Literal

from app.ui.page import Page, action
from app.workflows.keeping import versions
from app.workflows.reporting import report, report_files


class Report(Page):
    needs = "model"
    version: str | None = None  # The active one.

    def content(self) -> dict[str, Any]:
        kept = versions.every(self.home, self.id)
        if self.version not in [one.name for one in kept]:
            self.version = None
        found = report.report(self.home, self.id, self.version)
        weakest_first = sorted(found.by_cultivar.items(), key=lambda one: one[1].share or 0)
        return {
            "report": found,
            "cultivars": self.paged("cultivars", weakest_first, 15),
            "versions": kept,
        }

    @action
    def choose(self, version: str) -> None:
        self.version = version or None

    @action
    def export(self, kind: Literal["html", "xlsx", "csv"]) -> Path:
        found = report.report(self.home, self.id, self.version)
        file = self.new_export(f"report-{found.version.name}.{kind}")
        report_files.save(self.home, found, file)
        return file
