"""Training: the queue, as the database has it, so a reload loses nothing."""

from typing import Any

from app.jobs import queue
from app.jobs.work import TITLES
from app.ui.page import Page, action


class Training(Page):
    shows_progress = True

    def content(self) -> dict[str, Any]:
        return {"titles": TITLES}

    @action
    def cancel(self, job: int) -> None:
        queue.cancel(self.home, job)
