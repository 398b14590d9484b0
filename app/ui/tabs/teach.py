"""Teach: choose photos, look at the preview, add them, and watch the training."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import unic
from app.display import words
from app.display.pictures import picture
from app.jobs import queue
from app.records.recipes import Recipe
from app.ui.page import action
from app.ui.printing import PrintingPage
from app.ui.recipe_form import settings_of
from app.ui.shots import ShotsPage
from app.ui.source import SourcePage
from app.workflows import browse, collections
from app.workflows.answering import outlines
from app.workflows.correcting import curate
from app.workflows.teaching import preview, teach
from app.workflows.walking import review, walks
from unic.errors import UnicError
from unic.intake import HeldBack, Intake, Options
from unic.outlines import Outlines


class Teach(SourcePage, ShotsPage, PrintingPage):
    needs = None
    new_recipe: Recipe | None = None
    new_name = ""
    corrected: Mapping[str, Outlines | None] = {}  # By checksum. They outlast another reading.
    under_review: review.Review | None = None  # A walk's shots, as they were last drawn.

    @property
    def shows_progress(self) -> bool:
        return not self.found

    def stamp(self) -> object:
        return walks.changes(self.home, self.id)

    @property
    def recipe(self) -> Recipe:
        if self.id:
            return browse.plan(self.home, self.id).recipe
        return self.new_recipe or Recipe.make(None, {})

    def intake(self, *given: Any) -> Intake:
        try:
            return super().intake(*given)
        except HeldBack as error:  # Here its scans can be corrected.
            return error.found

    def received(self, found: Intake) -> None:
        found = self._with_corrections(found)
        scans = {scan.checksum for scan in found.scans}  # These are shown with their leaves.
        samples = preview.preview(self.home, self.id, found).samples
        samples = [entry for entry in samples if (entry.scan or entry).checksum not in scans]
        self.samples = outlines.doubtful_first(self.outliner, samples, self.progress)
        super().received(preview.with_conditions(self.home, self.id, found, self.progress))

    def shown_photo(self, photo: int) -> unic.Photo:
        if self.under_review:
            return super().shown_photo(photo)
        return outlines.photo_of(self.samples[photo])

    def keep_outlines(self, photo: int, chosen: Outlines | None) -> None:
        """They are stored with the photo when it is added."""
        if self.under_review:
            super().keep_outlines(photo, chosen)
            return
        assert self.found
        self.samples[photo] = replace(self.samples[photo], outlines=chosen)
        self.corrected = {**self.corrected, self.samples[photo].checksum: chosen}
        self.found = self._with_corrections(self.found)

    def _with_corrections(self, found: Intake) -> Intake:
        entries = [
            replace(entry, outlines=self.corrected.get(entry.checksum, entry.outlines))
            for entry in found.entries
        ]
        return replace(found, entries=entries)

    def content(self) -> dict[str, Any]:
        names = {"names": browse.names(self.home, self.id)}
        if self.under_review:
            self._follow_the_phones(self.under_review.walked.walk.uid)
        if not self.found:
            return names | {"collected": review.waiting(self.home, self.id)}
        shown, recipe = preview.preview(self.home, self.id, self.found), self.recipe
        return names | {
            "preview": shown,
            "samples": self.paged("samples", list(enumerate(self.samples)), 8),
            "scans": self.paged("scans", self.found.scans, 4),
            "picture": picture,
            "counts": self.paged("counts", list(shown.counts.items()), 15),
            "left_out": self.paged("left_out", shown.left_out, 20),
            "recipe": recipe,
            "offers": [] if self.id else collections.offers(recipe, shown.to_learn),
            "device": collections.device(),
        }

    def _follow_the_phones(self, walk: str) -> None:
        assert self.found
        walked = walks.named(self.home, self.id, walk)
        if walked and walked.waiting:
            self.under_review = review.of(walked)
            self.found = replace(self.under_review.found, notes=self.found.notes)
        else:
            self.forget()

    @action
    def review_walk(self, walk: int) -> None:
        self._forget_all_but_the_labels()
        shown = review.begin(self.home, self.id, walk, self.progress)
        self.found = preview.with_conditions(self.home, self.id, shown.found, self.progress)
        self.under_review, self.samples, self.starts = shown, [], {}

    @action
    def forget(self) -> None:
        was_a_review = bool(self.under_review)
        self._forget_all_but_the_labels()
        if not was_a_review:
            self.options = Options()

    def _forget_all_but_the_labels(self) -> None:
        """They were typed for photos to come, and a review does not use them."""
        typed = self.options
        super().forget()
        self.options, self.under_review, self.corrected = typed, None, {}

    @action
    def tap_scan(self, scan: str, x: float, y: float) -> None:
        """The source is read again, since the scan's leaves are numbered anew."""
        scans = self.found.scans if self.found else ()
        if not (shown := next((one for one in scans if one.checksum == scan), None)):
            raise UnicError("This page is out of date. Reload it.")
        before = replace(shown.outlines, source="user")  # A new leaf then replaces no other.
        photo = unic.Photo(shown.path, checksum=scan, outlines=before)
        after = self.outliner.tap(photo, (x, y), self.progress)
        starts = self.starts
        self.read_with(replace(self.options, outlines={**self.options.outlines, scan: after}))
        if self.found:  # The scans stay in their places, for the next tap.
            order = {one.checksum: place for place, one in enumerate(scans)}
            in_place = sorted(self.found.scans, key=lambda one: order.get(one.checksum, len(order)))
            self.found, self.starts = replace(self.found, scans=in_place), starts

    @action
    def cancel(self, job: int) -> None:
        queue.cancel(self.home, job)

    @action
    def apply_labels(self) -> None:
        shown = preview.preview(self.home, self.id, self.as_typed())
        self.propose(curate.apply_import, shown.updates)

    @action
    def estimate(
        self, name: str, method: str, quality: str, find_leaves: bool = False, more: str = ""
    ) -> None:
        self.new_name = name
        self.new_recipe = Recipe.make(method, settings_of(quality, find_leaves, more))

    @action
    def create(
        self, name: str, method: str, quality: str, find_leaves: bool = False, more: str = ""
    ) -> str:
        self.estimate(name, method, quality, find_leaves, more)
        self.check_name(name)
        if collections.find(self.home, name):
            raise UnicError(f"There is already a collection called “{name}”. Give another name.")
        return self._add(teach.Target(name, self.recipe))

    @action
    def add(self) -> str:
        return self._add(teach.Target(collections.get(self.home, self.id).name, self.recipe))

    def _add(self, target: teach.Target) -> str:
        found = self.as_typed()
        if self.under_review:
            collection, added = self.id, review.approve(self.under_review, self.progress)
        else:
            collection, added = teach.add(self.home, target, found, self.progress)
        teach.train(self.home, collection)
        self.forget()
        self.visit.open("teach", collection)
        return f"Added {words.count(len(added.entries), 'photo')}."
