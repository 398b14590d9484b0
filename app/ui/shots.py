"""Correcting a phone's shots, which Verify and Teach do alike. A shot's number is its id."""

import unic
from app.ui.outlining import OutlinePage
from app.ui.page import action
from app.workflows.answering import outlines
from app.workflows.walking import leaves, shots, walks
from storage.schema import Shot
from unic.outlines import Outlines
from unic.progress import quiet


class ShotsPage(OutlinePage):
    def shown_photo(self, photo: int) -> unic.Photo:
        return leaves.photo_of(self.home, shots.get(self.home, self.id, photo))

    def keep_outlines(self, photo: int, chosen: Outlines | None) -> None:
        leaves.choose(self.home, self.id, photo, chosen)

    def outlined_shot(self, shot: Shot) -> outlines.Outlined:
        """From the row that was read, since a phone may remove the shot while the page is drawn."""
        return outlines.outlined(self.outliner, leaves.photo_of(self.home, shot), 320, quiet)

    def every_walk(self) -> list[walks.Walked]:
        return walks.every(self.home, self.id)

    def advice_on(self, shot: Shot) -> str:
        return " ".join(walks.advice(shot))

    @action
    def move_shot(self, shot: str, walk: int, plot: str) -> str:
        return f"Moved it to {shots.move(self.home, self.id, shot, walk, plot)}."

    @action
    def remove_shot(self, shot: str) -> None:
        shots.remove(self.home, self.id, shot)
