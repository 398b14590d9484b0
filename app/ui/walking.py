"""The laptop's side of a walk: the phone's pass, the trials' sheets, and the walks' progress."""

from dataclasses import replace
from typing import Any

from app.phone import door
from app.ui.filing import FilingPage
from app.ui.page import action
from app.ui.site import Uploads
from app.ui.source import ReadingPage
from app.workflows import collections, saved_results
from app.workflows.walking import sheets, walks


class WalkingPage(ReadingPage, FilingPage):
    sheet_added = ""  # What was read of the last one.

    def stamp(self) -> object:
        return walks.changes(self.home, self.id), self.site.door.open_to

    def walking(self) -> dict[str, Any]:
        """The values of walks.html."""
        given = self.site.door.open_to
        admitted = [
            one for one in collections.every(self.home) if given and one.id == given.collection
        ]
        return {
            "given": given,
            "admitted": admitted[0] if admitted else None,
            "links": door.links(given) if given else [],
            "sheets": sheets.every(self.home, self.id),
            "walks": self.paged("walks", walks.every(self.home, self.id), 5),
        }

    def take_in_sheet(self) -> None:
        assert isinstance(self.source, dict)
        [(name, file), *_] = self.source.items()
        said = sheets.add(self.home, self.id, name, file, self.options)
        self.forget()
        self.sheet_added = said

    @action
    def connect(self) -> None:
        self.site.door.open(self.id)

    @action
    def withdraw(self) -> str:
        self.site.door.close()
        return "No phone can reach Unic now."

    @action
    def add_sheet(self, files: Uploads, trial: str = "") -> None:
        self.forget()
        self.source, self.sheet_added = files, ""
        self.read_with(replace(self.options, trial=trial))

    @action
    def remove_sheet(self, sheet: int) -> None:
        sheets.remove(self.home, self.id, sheet)
        self.sheet_added = ""

    @action
    def open_walk(self, walk: int) -> None:
        """A finished one as it was saved, and any other as far as it has come."""
        row = walks.get(self.home, self.id, walk).walk
        saved = [one.id for one in saved_results.every(self.home, self.id, self.kinds)]
        if row.closed and row.filing_id in saved:
            self.open_filed(row.filing_id)
        else:
            self.show(walks.file(self.home, self.id, walk, self.progress))

    @action
    def close_walk(self, walk: int) -> None:
        self.show(walks.close(self.home, self.id, walk, self.progress))

    @action
    def delete_walk(self, walk: int) -> None:
        walks.remove(self.home, self.id, walk)
