"""Collection: what it holds, and correcting it."""

import shutil
from pathlib import Path
from typing import Any, Literal

import unic
from app.display import tables
from app.ui.filing import FilingPage
from app.ui.outlining import OutlinePage
from app.ui.page import action
from app.ui.site import Uploads
from app.ui.source import ReadingPage
from app.workflows import browse, collections
from app.workflows.answering import outlines
from app.workflows.correcting import curate, passports, trash, undo_stack, variety_marks
from app.workflows.inspecting import data_check, studies
from app.workflows.keeping import photo_export
from app.workflows.teaching.preview import NO_COLLECTION
from storage.schema import Cultivar, Stage
from unic.errors import UnicError
from unic.outlines import Outlines


class Collection(OutlinePage, ReadingPage, FilingPage):
    kinds = ("duplicates", "measurements")
    query = ""
    chosen = 0  # The cultivar whose record and photos are shown.
    opened = 0  # The photo that is shown large.
    sheet_is: Literal["labels", "passports"] = "labels"  # The one that is being read.

    @property
    def cultivar(self) -> str:
        return curate.present_name(self.home, self.id, self.chosen) if self.chosen else ""

    def stamp(self) -> object:
        return undo_stack.stamp(self.home, self.id)

    def content(self) -> dict[str, Any]:
        home, id = self.home, self.id
        overview, check = browse.overview(home, id), studies.latest(home, id, "check")
        done = check and check.state == "done"
        findings = data_check.findings(home, check) if check and done else None
        coverage, catalogue = browse.coverage(home, id), browse.catalogue(home, id)
        found_by = catalogue.search(self.query)
        old_names = [
            (kind, *pair)
            for kind, old in browse.old_names(home, id).items()
            for pair in old.items()
        ]
        return {
            "overview": overview,
            "names": [one.name for one in overview.cultivars],
            "cultivars": self.paged("cultivars", overview.search(self.query, found_by), 15),
            "catalogue": catalogue,
            "found_by": found_by,
            "coverage": coverage,
            "columns": self.paged("columns", coverage.stages, 6),
            "gallery": self.paged("gallery", browse.gallery(home, id, self.cultivar), 24),
            "tasks": self.paged("tasks", list(enumerate(overview.tasks, 1))[::-1], 10),
            "check": check,
            "findings": findings,
            "groups": browse.variety_groups(home, id),
            "changes": undo_stack.changes(home, id, limit=20),
            "old_names": self.paged("old_names", old_names, 15),
            "trash": trash.contents(home, id),
        }

    def shown_photo(self, photo: int) -> unic.Photo:
        return outlines.stored(self.home, self.id, photo)

    def keep_outlines(self, photo: int, chosen: Outlines | None) -> None:
        outlines.choose(self.home, self.id, photo, chosen)
        self.opened = photo  # It may be about to leave the list that it was tapped in.

    @action
    def open_photo(self, photo: int) -> None:
        if photo:
            self.outliner.outlines(shown := self.shown_photo(photo), self.progress)
            self.outliner.expect_tap(shown, self.progress)
        self.opened = photo

    @action
    def search(self, query: str) -> None:
        self.query, self.starts["cultivars"] = query, 0

    @action
    def choose(self, cultivar: str) -> None:
        self.chosen = curate.cultivar_called(self.home, self.id, cultivar)
        self.starts["gallery"] = 0

    @action
    def save_record(
        self,
        headings: tuple[str, ...] = (),
        shown: tuple[str, ...] = (),
        values: tuple[str, ...] = (),
        heading: str = "",
        value: str = "",
        synonym: str = "",
    ) -> str:
        """Only what was changed on screen, since another tab may have changed the rest."""
        fields = zip(headings, shown, values, strict=True)
        traits = {name: typed for name, drawn, typed in fields if typed != drawn}
        if bool(heading.strip()) != bool(value.strip()):
            raise UnicError("Give both the new trait and its value.")
        if heading.strip():
            traits[heading] = value
        synonyms = [synonym] if synonym.strip() else []
        return str(passports.edit(self.home, self.id, self.cultivar, traits, synonyms))

    @action
    def show_in_the_field(self, traits: tuple[str, ...] = ()) -> str:
        passports.show_in_the_field(self.home, self.id, traits)
        return "A phone is sent the ticked traits, and no others."

    @action
    def rename(self, new: str) -> None:
        self.propose(curate.rename, Cultivar, self.cultivar, new)

    @action
    def forget_name(self, name: str, kind: Literal["cultivars", "stages"]) -> None:
        self.propose(curate.forget_name, Cultivar if kind == "cultivars" else Stage, name)

    @action
    def merge(self, into: str) -> None:
        self.propose(curate.merge, self.cultivar, into)

    @action
    def relabel(
        self, photos: tuple[int, ...] = (), plots: bool = False, cultivar: str = "", stage: str = ""
    ) -> None:
        chosen = curate.whole_plots(self.home, self.id, photos) if plots else photos
        self.propose(curate.relabel, chosen, cultivar, stage)

    @action
    def remove(self, photos: tuple[int, ...] = (), plots: bool = False) -> None:
        chosen = curate.whole_plots(self.home, self.id, photos) if plots else photos
        self.propose(trash.remove_photos, chosen)

    @action
    def remove_task(self, task: int) -> None:
        self.propose(trash.remove_task, task)

    def after_undo(self) -> None:
        self.chosen = 0  # It may be what was undone.

    @action
    def bring_back(self, removal: int) -> str:
        trash.undo(self.home, self.id, removal)
        return "The photos are back."

    @action
    def empty_trash(self, removals: tuple[int, ...]) -> None:
        trash.empty(self.home, self.id, removals)

    @action
    def rename_stage(self, old: str, new: str) -> None:
        self.propose(curate.rename, Stage, old, new)

    @action
    def order_stages(self, order: list[str]) -> None:
        curate.order_stages(self.home, self.id, order)

    @action
    def check(self) -> None:
        studies.start_check(self.home, self.id)

    @action
    def dismiss(self, key: str) -> None:
        data_check.dismiss(self.home, studies.latest(self.home, self.id, "check"), key)

    @action
    def recall(self) -> None:
        data_check.recall(self.home, self.id)

    @action
    def find_duplicates(self) -> None:
        from app.workflows.inspecting import duplicates

        self.show(duplicates.find(self.home, self.id))

    @action
    def measure(self) -> None:
        from app.workflows.inspecting import leaf_measurements

        self.show(leaf_measurements.of_collection(self.home, self.id, self.progress))

    @action
    def group(self, names: tuple[str, ...] = (), other: str = "") -> None:
        self.propose(variety_marks.group, names or (self.cultivar, other))

    @action
    def separate(self, names: tuple[str, ...]) -> None:
        self.propose(variety_marks.separate, names)

    @action
    def export_sheet(self) -> Path:
        _, sheet = photo_export.labels(self.home, self.id)
        tables.write([sheet], file := self.new_export("labels.xlsx"))
        return file

    @action
    def apply_sheet(self, files: Uploads) -> None:
        self._read(files, "labels")

    @action
    def load_passports(self, files: Uploads) -> None:
        self._read(files, "passports")

    def _read(self, files: Uploads, kind: Literal["labels", "passports"]) -> None:
        self.forget()
        self.source, self.sheet_is = next(iter(files.values()), None), kind
        self.read_with(self.options)

    def take_in(self) -> None:
        change = passports.load if self.sheet_is == "passports" else curate.apply_sheet
        self.propose(change, self.source, self.options, done=self.forget)

    @action
    def export_photos(self) -> Path:
        folder = self.new_export("photos")
        photo_export.export(self.home, self.id, folder, self.progress)
        archive = shutil.make_archive(str(folder), "zip", folder)
        shutil.rmtree(folder)
        return Path(archive)

    @action
    def rename_collection(self, name: str) -> str:
        self.check_name(name)
        collections.rename(self.home, self.id, name)
        return "The collection is renamed."

    @action
    def delete(self) -> str:
        collections.remove(self.home, self.id)
        left = collections.every(self.home)
        self.visit.open("identify", left[-1].id if left else NO_COLLECTION)
        return "The collection is deleted."
