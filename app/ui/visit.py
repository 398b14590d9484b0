"""One browser tab's stay: where it is, and what it is doing. Nothing that must last is here."""

import secrets
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from app import errors
from app.jobs import queue
from app.records import editions
from app.ui.drafts import NOTHING_TYPED, Drafts, Screen
from app.ui.page import Page
from app.ui.site import Site
from app.ui.tabs import TABS
from app.ui.templates import render
from app.workflows import collections
from app.workflows.keeping.backup import Incomplete
from app.workflows.teaching.preview import NO_COLLECTION
from storage.schema import Job
from unic.errors import UnicError
from unic.progress import Step

NOTICE_SECONDS = 8
RECENT = 8  # Visits, each of which may hold an unpacked ZIP.
RESTORED = "A backup has been restored, so this page is out of date. Reload it."


@dataclass(frozen=True)
class Notice:
    text: str
    failed: bool = False
    download: str | None = None
    since: float = field(default_factory=time.monotonic)

    @property
    def has_faded(self) -> bool:
        """A long one takes longer to read, and an error stays."""
        seconds = max(NOTICE_SECONDS, len(self.text) / 10)
        return not self.failed and time.monotonic() - self.since > seconds


class Visit:
    def __init__(self, site: Site, query: Mapping[str, str]) -> None:
        self.site, self.tab, self.collection = site, "identify", NO_COLLECTION
        self.pages: dict[str, Page] = {}
        self.jobs: list[Job] = []
        self.notice: Notice | None = None
        self.step: Step | None = None  # Set while an action runs.
        self.actions = 0
        self.drafts = Drafts()
        self._drawing = threading.Lock()
        self.edition = editions.present(site.home)  # Of the records that its ids are from.
        ids = [str(one.id) for one in collections.every(site.home)]
        asked = query.get("collection", str(site.collection))
        chosen = asked if asked in (*ids, str(NO_COLLECTION)) else max(ids, key=int, default=0)
        self.open(query.get("tab", ""), int(chosen))
        self.token, self._strip, self._stale = secrets.token_hex(8), "", False
        self._stamp: object = None
        site.visits[self.token] = self
        self._before: Visit | None = site.recent.get(query.get("visit", ""))
        before = self._before
        if before and (before.edition, before.collection) == (self.edition, self.collection):
            self.pages, self.drafts = dict(before.pages), before.drafts
            self._remember(in_place_of=before.token)

    @property
    def is_out_of_date(self) -> bool:
        return self.edition != editions.present(self.site.home)

    def _require_up_to_date(self) -> None:
        """Until a reload, since the browser may yet act on a drawing from before the restore."""
        if self.is_out_of_date:
            raise UnicError(RESTORED)

    @property
    def page(self) -> Page:
        if self.tab not in self.pages:
            self.pages[self.tab] = TABS[self.tab](self)
        self.pages[self.tab].join(self)  # It may be from before a reload.
        return self.pages[self.tab]

    def open(self, tab: str, collection: int | None = None, afresh: bool = False) -> None:
        if tab in TABS:
            self.tab = tab
        self.notice = None
        if afresh:
            self.edition = editions.present(self.site.home)
        if afresh or collection not in (None, self.collection):
            self.collection, self.pages = collection or NO_COLLECTION, {}

    def progress(self, step: Step) -> None:
        self.step = step

    def _remember(self, in_place_of: str) -> None:
        """Let a reload find the tabs as they are."""
        recent = self.site.recent
        recent.pop(in_place_of, None)
        recent[self.token] = self
        for token in list(recent)[:-RECENT]:
            recent.pop(token, None)

    def act(self, name: str, fields: Mapping[str, Any], screen: Screen = NOTHING_TYPED) -> None:
        """The one place where the page shows an action's errors."""
        self.notice, self.step = None, Step("Working", 0, 0)
        self._remember(in_place_of=self.token)
        try:
            outcome = self._carry_out(name, fields, screen)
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

    def _carry_out(self, name: str, fields: Mapping[str, Any], screen: Screen) -> str | Path | None:
        """What was typed is used up by a change, but not by an error, a download or a no."""
        self._require_up_to_date()
        tab, page = self.tab, self.page  # The action may lead to another.
        for group, values in screen.standing.items():
            page.call(group, values)
        used = screen.used_by(page.parameters_of(name))
        try:
            outcome = page.act(name, fields)
        except Exception:
            self.drafts.release(tab)
            raise
        if name == "decline":
            self.drafts.release(tab)
        elif page.awaits_a_yes:
            self.drafts.hold(tab, used)
        elif not isinstance(outcome, Path):
            self.drafts.spend(tab, used)
        return outcome

    def poll(self) -> bool:
        """Look at the jobs. Returns whether the tab may have something new to show."""
        self.jobs = queue.recent(self.site.home, self.collection)
        if self._before and not self._before.step:  # Or an action outlasts the reload.
            self._before = None
        before, states = self._stamp, [(job.id, job.state) for job in self.jobs]
        self._stamp = states, self.page.stamp(), bool(self._before), self.is_out_of_date
        return self._stamp != before or (bool(self.unfinished) and self.page.shows_progress)

    def has_news(self) -> bool:
        """What the browser keeps asking. Gradio is troubled only if there is any."""
        if self._drawing.locked():  # That drawing brings the news, and would be done twice.
            return False
        with suppress(UnicError, SQLAlchemyError):  # The next action names the cause.
            if not self.step:
                self.page.follow_up()
                self._stale |= self.poll()
            return self._stale or self._drawn_strip() != self._strip
        return False

    @property
    def is_stale(self) -> bool:
        return self._stale and not self.step

    @property
    def under_way(self) -> Step | None:
        return self.step or (self._before.step if self._before else None)

    @property
    def unfinished(self) -> list[Job]:
        return queue.in_line(self.jobs)

    def panel(self) -> str:
        with self._drawing:  # Or a slow, older drawing could land on a newer one.
            try:
                self._stale = False
                self.poll()
                self._require_up_to_date()
                return self.page.html()
            except Exception as error:
                self.pages.pop(self.tab, None)  # So that the next look starts afresh.
                return render("broken", message=errors.explain(error))

    def strip(self) -> str:
        """The strip at the foot of the window: progress, and the last action's outcome."""
        self._strip = self._drawn_strip()
        return self._strip

    def _drawn_strip(self) -> str:
        notice = self.notice
        if notice and notice.has_faded:
            self.notice = None
        return render("strip", visit=self)
