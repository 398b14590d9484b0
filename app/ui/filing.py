"""Showing, saving and reopening filed results, which several tabs do alike."""

from pathlib import Path
from typing import ClassVar, Literal

from app.ui.page import Page, Paged, action
from app.workflows import filing
from storage.schema import Filing


class FilingPage(Page):
    kinds: ClassVar[tuple[str, ...]] = ()  # Those that the tab lists.
    filed: filing.Filed | None = None

    @property
    def filings(self) -> Paged[Filing]:
        return self.paged("filings", filing.every(self.home, self.id, self.kinds), 8)

    def show(self, filed: filing.Filed) -> None:
        self.filed = filed
        self.starts = {}

    @action
    def open_filed(self, filed: int) -> None:
        self.show(filing.reopen(self.home, self.id, filed))

    @action
    def close_filed(self) -> None:
        self.filed = None

    @action
    def delete_filed(self, filed: int) -> None:
        filing.delete(self.home, self.id, filed)

    @action
    def save_filed(self, kind: Literal["xlsx", "csv", "html"]) -> Path:
        assert self.filed
        file = self.new_export(f"{self.filed.kind}-{self.filed.id}.{kind}")
        filing.save(self.home, self.filed, file)
        return file
