"""Showing, saving and reopening filed results, which several tabs do alike."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from app.ui.page import Page, Paged, action
from app.workflows import saved_results
from storage.schema import Filing


@dataclass(frozen=True)
class Remark:
    """Why a saved result is out of date."""

    text: str
    renewable: int | None  # The walk, if a new result of it can be saved.


class FilingPage(Page):
    kinds: ClassVar[tuple[str, ...]] = ()  # Those that the tab lists.
    filed: saved_results.Filed | None = None

    @property
    def filings(self) -> Paged[Filing]:
        return self.paged("filings", saved_results.every(self.home, self.id, self.kinds), 8)

    def remarks(self) -> dict[int, Remark]:
        """By the result's id."""
        return {}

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
        saved_results.save(self.home, self.filed, file)
        return file
