"""Collection: what it holds, and correcting it."""

import shutil
from pathlib import Path
from typing import Any

from app import tables, words
from app.ui.page import Page, action
from app.ui.site import Uploads
from app.workflows import browse, collections, curate, photo_export, studies, trash
from app.workflows.preview import NO_COLLECTION
from storage.schema import Cultivar, Stage


class Collection(Page):
    query = ""
    cultivar = ""

    def content(self) -> dict[str, Any]:
        home, id = self.home, self.id
        overview, check = browse.overview(home, id), studies.latest(home, id, "check")
        findings = studies.findings(home, check) if check and check.state == "done" else None
        return {
            "overview": overview,
            "names": [one.name for one in overview.cultivars],
            "cultivars": self.paged("cultivars", overview.search(self.query), 15),
            "gallery": self.paged("gallery", browse.gallery(home, id, self.cultivar), 24),
            "tasks": self.paged("tasks", list(enumerate(overview.tasks, 1))[::-1], 10),
            "check": check,
            "findings": findings,
            "suspects": self.paged("suspects", findings.suspects if findings else [], 5),
            "twins": self.paged("twins", findings.twins if findings else [], 6),
            "trash": trash.contents(home, id),
        }

    @action
    def search(self, query: str) -> None:
        self.query, self.starts["cultivars"] = query, 0

    @action
    def choose(self, cultivar: str) -> None:
        self.cultivar, self.starts["gallery"] = cultivar, 0

    @action
    def rename(self, new: str) -> str:
        curate.rename(self.home, self.id, Cultivar, self.cultivar, new)
        self.cultivar = new
        return "Renamed. The old name still works in imports."

    @action
    def merge(self, into: str) -> str:
        curate.merge(self.home, self.id, self.cultivar, into)
        self.cultivar = into
        return f"Merged into “{into}”."

    @action
    def relabel(
        self, photos: tuple[int, ...] = (), plots: bool = False, cultivar: str = "", stage: str = ""
    ) -> str:
        chosen = curate.whole_plots(self.home, self.id, photos) if plots else photos
        curate.relabel(self.home, self.id, chosen, cultivar, stage)
        return f"Relabelled {words.count(len(chosen), 'photo')}."

    @action
    def remove(self, photos: tuple[int, ...] = (), plots: bool = False) -> str:
        chosen = curate.whole_plots(self.home, self.id, photos) if plots else photos
        trash.remove_photos(self.home, self.id, chosen)
        return f"Moved {words.count(len(chosen), 'photo')} to the trash."

    @action
    def remove_task(self, task: int) -> str:
        trash.remove_task(self.home, self.id, task)
        return "The task is in the trash."

    @action
    def undo(self, removal: int) -> str:
        trash.undo(self.home, self.id, removal)
        return "The photos are back."

    @action
    def empty_trash(self) -> None:
        trash.empty(self.home, self.id)

    @action
    def rename_stage(self, old: str, new: str) -> str:
        curate.rename(self.home, self.id, Stage, old, new)
        return "Renamed. The old name still works in imports."

    @action
    def order_stages(self, order: list[str]) -> None:
        curate.order_stages(self.home, self.id, order)

    @action
    def check(self) -> None:
        studies.start_check(self.home, self.id)

    @action
    def export_sheet(self) -> Path:
        _, sheet = photo_export.labels(self.home, self.id)
        tables.write([sheet], file := self.site.new_export("labels.xlsx"))
        return file

    @action
    def apply_sheet(self, files: Uploads) -> str:
        return curate.apply_sheet(self.home, self.id, next(iter(files.values())))

    @action
    def export_photos(self) -> Path:
        folder = self.site.new_export("photos")
        photo_export.export(self.home, self.id, folder, self.progress)
        archive = shutil.make_archive(str(folder), "zip", folder)
        shutil.rmtree(folder)
        return Path(archive)

    @action
    def delete(self) -> str:
        collections.remove(self.home, self.id)
        left = collections.every(self.home)
        self.visit.open("identify", left[-1].id if left else NO_COLLECTION)
        return "The collection is deleted."
