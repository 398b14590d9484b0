"""Showing, saving and reopening filed results, which several tabs do alike."""

from pathlib import Path
from typing import ClassVar, Literal

from app.ui.page import Page, Paged, action
from app.workflows import saved_results
from app.workflows.walking import results
from storage.schema import Filing


class FilingPage(Page):
    kinds: ClassVar[tuple[str, ...]] = ()  # Those that the tab lists.
    filed: saved_results.Filed | None = None

    @property
    def filings(self) -> Paged[Filing]:
        return self.paged("filings", saved_results.every(self.home, self.id, self.kinds), 8)

    def outdated(self, filing: int) -> results.Outdated | None:
        return results.outdated(self.home, self.id, filing)

    def walk_of_result(self) -> int | None:
        """The walk whose result is open, if it is a walk's."""
        return None

    def show(self, filed: saved_results.Filed) -> None:
        self.filed = filed
        self.starts = {}

    @action
    def open_filed(self, filed: int) -> None:
        self.show(saved_results.reopen(self.home, self.id, filed))

    @action
    def close_filed(self) -> None:
        self.filed = None

    @action
    def delete_filed(self, filed: int) -> None:
        saved_results.delete(self.home, self.id, filed)

    @action
    def save_filed(self, kind: Literal["xlsx", "csv", "html"]) -> Path:
        assert self.filed
        file = self.new_export(f"{self.filed.kind}-{self.filed.id}.{kind}")
        saved_results.save(self.home, results.as_passed_on(self.home, self.id, self.filed), file)
        return file
