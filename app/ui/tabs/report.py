"""Report: how good a version is, and whether another method would be better."""

from pathlib import Path
from typing import Any, Literal

from app.ui.page import Page, action
from app.workflows import browse, collections, report, report_files, studies, versions


class Report(Page):
    needs = "model"
    version: str | None = None  # The active one.
    estimates: list[collections.Offer] | None = None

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
            "comparing": studies.latest(self.home, self.id, "compare"),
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

    @action
    def estimate(self) -> None:
        overview = browse.overview(self.home, self.id)
        recipe = overview.plan.recipe
        self.estimates = collections.offers(recipe, overview.photos, **recipe.same_size)

    @action
    def compare(self, methods: tuple[str, ...] = ()) -> None:
        studies.start_comparison(self.home, self.id, methods)
        self.estimates = None

    @action
    def switch(self, method: str) -> None:
        """At the size that it was compared at."""
        recipe = browse.plan(self.home, self.id).recipe
        differs = recipe.changed(method, {}).same_size != recipe.same_size
        collections.configure(self.home, self.id, method, recipe.same_size if differs else {})
        self.train()
