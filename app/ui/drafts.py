"""What is typed on screen. The browser keeps it through every drawing, until it is used up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Screen:
    """What the browser sends beside an action's own fields. It gives each draft an id.

    A group of fields that is marked `data-standing="name"` holds for every action of its tab. It is
    first handed to the action of that name, which only takes note of it.
    """

    drafts: Mapping[str, Sequence[str]] = field(default_factory=dict)  # The form's, by field.
    standing: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # Fields, by action.
    standing_drafts: Sequence[str] = ()

    def used_by(self, parameters: Collection[str]) -> list[str]:
        own = [id for name in parameters for id in self.drafts.get(name, ())]
        return [*own, *self.standing_drafts]


NOTHING_TYPED = Screen()


@dataclass
class Drafts:
    """Those that the browser is to forget, and those that wait with a question for its answer."""

    spent: list[str] = field(default_factory=list)
    held: dict[str, list[str]] = field(default_factory=dict)  # By tab.

    def hold(self, tab: str, ids: Sequence[str]) -> None:
        self.held.setdefault(tab, []).extend(ids)

    def release(self, tab: str) -> None:
        self.held.pop(tab, None)

    def spend(self, tab: str, ids: Sequence[str]) -> None:
        self.spent = [*self.held.pop(tab, []), *ids]
