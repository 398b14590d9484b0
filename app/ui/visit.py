"""One browser tab's stay: where it is, and what it is doing. Nothing that must last is here."""

import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from app import errors
from app.jobs import queue
from app.jobs.work import TITLES
from app.ui.page import Page
from app.ui.site import Site
from app.ui.tabs import TABS
from app.ui.templates import render
from app.workflows import collections
from app.workflows.backup import Incomplete
from app.workflows.preview import NO_COLLECTION
from storage.schema import Job
from unic.progress import Step

NOTICE_SECONDS = 8
DRAFTS = 4  # Each may hold an unpacked ZIP.


@dataclass(frozen=True)
class Notice:
    text: str
    failed: bool = False
    download: str | None = None
    since: float = field(default_factory=time.monotonic)


class Visit:
    def __init__(self, site: Site, query: Mapping[str, str]) -> None:
        self.site, self.tab, self.collection = site, "identify", NO_COLLECTION
        self.pages: dict[str, Page] = {}
        self.jobs: list[Job] = []
        self.notice: Notice | None = None
        self.step: Step | None = None  # Set while an action runs.
        self.actions = self.successes = 0
        self._drawing = threading.Lock()
        ids = [str(one.id) for one in collections.every(site.home)]
        asked = query.get("collection", str(site.collection))
        chosen = asked if asked in (*ids, str(NO_COLLECTION)) else max(ids, key=int, default=0)
        self.open(query.get("tab", ""), int(chosen))
        self.draft = query.get("draft", "")
        if (page := site.drafts.get(self.draft)) and page.id == self.collection:
            self.pages[type(page).__name__.lower()] = page
            page.join(self)

    @property
    def page(self) -> Page:
        if self.tab not in self.pages:
            self.pages[self.tab] = TABS[self.tab](self)
        return self.pages[self.tab]

    def open(self, tab: str, collection: int | None = None, afresh: bool = False) -> None:
        self.tab, self.notice = tab if tab in TABS else self.tab, None
        if afresh or collection not in (None, self.collection):
            self.collection, self.pages = collection or NO_COLLECTION, {}

    def progress(self, step: Step) -> None:
        self.step = step

    def keep_draft(self) -> None:
        """Let a reload find the tab as it is."""
        drafts = self.site.drafts
        drafts.pop(self.draft, None)
        self.draft = secrets.token_hex(8)
        drafts[self.draft] = self.page
        for token in list(drafts)[:-DRAFTS]:
            drafts.pop(token, None)

    def act(self, name: str, fields: Mapping[str, Any]) -> None:
        """The one place where the page shows an action's errors."""
        self.notice, self.step = None, Step("Working", 0, 0)
        try:
            outcome = self.page.act(name, fields)
            # A success empties the forms, which a question and its refusal must leave filled in.
            self.successes += not self.page.question and name != "decline"
        except Incomplete as error:
            self.notice = Notice(str(error), failed=True, download=self.site.address_of(error.file))
            return
        except Exception as error:
            self.notice = Notice(errors.explain(error), failed=True)
            return
        finally:
            self.step, self.actions = None, self.actions + 1
        if isinstance(outcome, Path):
            self.notice = Notice(outcome.name, download=self.site.address_of(outcome))
        elif outcome:
            self.notice = Notice(outcome)

    def poll(self) -> bool:
        """Look at the jobs. Returns whether the tab may have something new to show."""
        before = [(job.id, job.state) for job in self.jobs]
        self.jobs = queue.recent(self.site.home, self.collection)
        moved = before != [(job.id, job.state) for job in self.jobs]
        return moved or (bool(self.unfinished) and self.page.shows_progress)

    @property
    def unfinished(self) -> list[Job]:
        return queue.in_line(self.jobs)

    def panel(self) -> str:
        with self._drawing:  # Or a slow, older drawing could land on a newer one.
            try:
                self.poll()
                return self.page.html()
            except Exception as error:
                self.pages.pop(self.tab, None)  # So that the next look starts afresh.
                return render("broken", message=errors.explain(error))

    def strip(self) -> str:
        """The strip at the foot of the window: progress, and the last action's outcome."""
        notice = self.notice
        if notice and not notice.failed and time.monotonic() - notice.since > NOTICE_SECONDS:
            self.notice = None
        return render("strip", visit=self, titles=TITLES)
