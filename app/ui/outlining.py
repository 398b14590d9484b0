"""Correcting a photo's outline, which Identify, Teach and Collection do alike."""

from typing import TYPE_CHECKING

import unic
from app.records.recipes import Recipe
from app.ui.page import Page, action
from app.workflows import browse
from app.workflows.answering import outlines
from unic.outlines import Outlines
from unic.progress import quiet

if TYPE_CHECKING:
    from unic.encoder.outliner import Outliner


class OutlinePage(Page):
    """A tab knows each photo that it shows outlined by a number of its own."""

    @property
    def recipe(self) -> Recipe:
        return browse.plan(self.home, self.id).recipe

    @property
    def outliner(self) -> "Outliner":
        return outlines.outliner(self.home, self.recipe)

    @property
    def can_outline(self) -> bool:
        return self.recipe.pipeline.finder == "segmenter"

    def shown_photo(self, photo: int) -> unic.Photo:
        raise NotImplementedError

    def keep_outlines(self, photo: int, chosen: Outlines | None) -> None:
        raise NotImplementedError

    def outlined(self, photo: int, side: int) -> outlines.Outlined:
        return outlines.outlined(self.outliner, self.shown_photo(photo), side, quiet)

    @action
    def tap(self, photo: int, x: float, y: float) -> None:
        self.keep_outlines(photo, self.outliner.tap(self.shown_photo(photo), (x, y), self.progress))

    @action
    def use_whole(self, photo: int) -> None:
        self.keep_outlines(photo, Outlines())

    @action
    def find_again(self, photo: int) -> None:
        self.keep_outlines(photo, None)
