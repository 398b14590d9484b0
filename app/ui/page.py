"""What every tab is made of."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar

from pydantic import validate_call

from app.jobs import descriptions, queue
from app.records import damage
from app.records.corrections import correction
from app.records.plan import Plan
from app.ui.site import Site
from app.ui.templates import render
from app.workflows import browse, collections
from app.workflows.correcting import trash, undo_stack
from app.workflows.keeping import versions
from app.workflows.teaching import sample, teach
from storage.errors import Damaged
from storage.schema import Job
from unic.errors import UnicError
from unic.names import name_key
from unic.progress import Step

NEW_COLLECTION = "New collection"
Item = TypeVar("Item")
Method = TypeVar("Method", bound=Callable[..., str | Path | None])


def action(method: Method) -> Method:
    """Lets a button call this method, with its form's fields as arguments of the types given.

    The method returns a notice to show, a file to download, or nothing. Once it has succeeded, the
    fields that it took show what the template draws. All others keep what was typed in them.
    """
    checked: Any = validate_call(method)
    checked.is_action = True
    return checked


@dataclass(frozen=True)
class Paged(Generic[Item]):
    name: str
    items: Sequence[Item]
    start: int
    size: int
    total: int


@dataclass(frozen=True)
class Question:
    """What an action would do. It is done once the visitor agrees."""

    text: str
    notes: Sequence[str]
    then: Callable[[], str | None]


class Stay(Protocol):
    """What a tab may know of its visitor."""

    site: Site
    collection: int
    jobs: list[Job]

    @property
    def page(self) -> "Page": ...

    def open(self, tab: str, collection: int | None = None, afresh: bool = False) -> None: ...

    def progress(self, step: Step) -> None: ...


class Page:
    """One tab, as one visitor sees it for one collection."""

    needs: ClassVar[Literal["collection", "model"] | None] = "collection"
    _is_empty = False
    question: Question | None = None
    _has_corrected = False  # Then the tab offers to undo that, until the visitor goes on.

    def __init__(self, visit: Stay) -> None:
        self.site, self.home, self.id = visit.site, visit.site.home, visit.collection
        self.starts: dict[str, int] = {}
        self.join(visit)

    def join(self, visit: Stay) -> None:
        self.visit, self.progress = visit, visit.progress

    @property
    def shows_progress(self) -> bool:
        return self._is_empty

    @property
    def awaits_a_yes(self) -> bool:
        return bool(self.question)

    def stamp(self) -> object:
        """Changes when something that the tab shows, other than a job, has changed elsewhere."""
        return None

    def follow_up(self) -> None:
        """Start what the last drawing marked as `data-awaited`. The browser has that by now."""

    def title_of(self, job: Job) -> str:
        return descriptions.title(self.home, job)

    def outcome_of(self, job: Job, plan: Plan) -> str:
        return descriptions.outcome(job, plan.active)

    def waiting_for(self, job: Job) -> str:
        return descriptions.waiting_for(self.home, job)

    def has_waiting_photos(self) -> bool:
        return trash.any_waiting(self.home, self.id)

    def content(self) -> dict[str, Any]:
        """The template's values, beside `page`, `plan`, `jobs` and the `unfinished` of those."""
        return {}

    def has_what_it_needs(self, plan: Plan | None) -> bool:
        return bool({None: True, "collection": plan, "model": plan and plan.active}[self.needs])

    def html(self) -> str:
        plan = browse.plan(self.home, self.id) if self.id else None
        tab = type(self).__name__.lower()
        self._is_empty = not self.has_what_it_needs(plan)
        template, content = ("empty", {}) if self._is_empty else (tab, self.content())
        if self._has_corrected and "changes" not in content:
            content["just_done"] = undo_stack.changes(self.home, self.id, limit=1)
        jobs = self.visit.jobs  # Once, because a poll may replace them while this is drawn.
        content |= {"tab": tab, "plan": plan, "jobs": jobs, "unfinished": queue.in_line(jobs)}
        return render(template, home=self.home, page=self, trouble=self._trouble(), **content)

    def _trouble(self) -> str | None:
        try:
            damage.require_records(self.home)
        except Damaged as error:
            return str(error)
        return None

    def propose(
        self, change: correction[...], *given: Any, done: Callable[[], None] = lambda: None
    ) -> None:
        """Show what a correction would do, and wait for a yes."""
        effect = change.rehearse(self.home, self.id, *given)
        if effect.changes_nothing:
            raise UnicError(str(effect))

        def carry_out() -> str:
            if change.rehearse(self.home, self.id, *given) != effect:
                raise UnicError("The collection has changed since you were asked. Try again.")
            change(self.home, self.id, *given)
            self._has_corrected = True
            done()
            return f"Done: {effect.description}"

        self.question = Question(effect.description, effect.notes, carry_out)

    def after_undo(self) -> None:
        """Let go of whatever the tab holds that an undo may have changed."""

    def parameters_of(self, name: str) -> Collection[str]:
        """The fields that an action uses."""
        if not getattr(getattr(self, name, None), "is_action", False):
            raise UnicError("This page is out of date. Reload it.")
        return inspect.signature(getattr(self, name)).parameters

    def call(self, name: str, fields: Mapping[str, Any]) -> str | Path | None:
        wanted = self.parameters_of(name)
        return getattr(self, name)(**{key: fields[key] for key in fields if key in wanted})

    def act(self, name: str, fields: Mapping[str, Any]) -> str | Path | None:
        if name != "agree":
            self.question = None
        if name not in ("undo", "decline"):
            self._has_corrected = False
        return self.call(name, fields)

    def check_name(self, name: str) -> None:
        """Of a collection that is to be made, or renamed."""
        if name_key(name) == name_key(NEW_COLLECTION):
            raise UnicError(
                f"“{NEW_COLLECTION}” is the list's entry for starting one. Name the crop."
            )

    def new_export(self, name: str) -> Path:
        """Where to write a download, which is named after the collection."""
        own = re.sub(r"[^\w-]+", "-", collections.get(self.home, self.id).name).strip("-")
        return self.site.new_export("-".join(filter(None, (own[:50], name))))

    def paged(self, name: str, items: Sequence[Item], size: int) -> Paged[Item]:
        start = min(self.starts.get(name, 0), max(len(items) - 1, 0) // size * size)
        return Paged(name, items[start : start + size], start, size, len(items))

    @action
    def agree(self) -> str | None:
        question, self.question = self.question, None
        return question.then() if question else None

    @action
    def decline(self) -> None:
        self.question = None

    @action
    def undo(self, change: int) -> None:
        shown = undo_stack.preview(self.home, self.id, change)

        def carry_out() -> str:
            undo_stack.undo(self.home, self.id, shown)
            self.after_undo()
            return f"Undone: {shown.description}"

        self.question = Question(f"Undo this? {shown.description}", shown.notes, carry_out)

    @action
    def turn(self, name: str, start: int) -> None:
        self.starts[name] = max(start, 0)

    @action
    def go(self, tab: str) -> None:
        self.visit.open(tab)

    @action
    def go_to_verify(self, purpose: str) -> None:
        self.visit.open("verify")
        self.visit.page.act("ask", {"purpose": purpose})

    @action
    def train(self) -> None:
        teach.train(self.home, self.id)
        self.visit.open("teach")

    @action
    def discard_waiting(self) -> None:
        self.propose(trash.remove_waiting)

    @action
    def restore_task(self, task: int) -> str:
        versions.restore_task(self.home, self.id, task)
        return "The task is back, and waits to be learned."

    @action
    def try_sample(self) -> None:
        self.visit.open("identify", sample.create(self.home, self.progress))
