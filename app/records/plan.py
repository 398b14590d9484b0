"""What training has to do. It follows from the active version and the tasks as they are now."""

import hashlib
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.records.queries import active_version, collection_row
from app.records.recipes import Recipe
from storage.schema import Cultivar, Task, Version


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    active: Version | None
    base: Version | None  # The imported model that the active version grew from.
    tasks: dict[int, str]  # All that the next version will know, in order, with their digests.
    out_of_date: bool  # The active version has learned something that has since changed.

    @property
    def start(self) -> Version | None:
        """The version that learning goes on from."""
        return self.base if self.out_of_date else self.active

    @property
    def pending(self) -> list[int]:
        learned = self.start.tasks if self.start else {}
        return [id for id in self.tasks if id not in learned]

    @property
    def needed(self) -> bool:
        return self.out_of_date or bool(self.pending)

    @property
    def changes_recipe(self) -> bool:
        """Whether the next version will have another method or other settings."""
        return bool(self.active and Recipe(**self.active.recipe) != self.recipe)

    @property
    def upgrade(self) -> dict[str, Any]:
        """Better settings, if all the photos that a rebuild needs are here."""
        return self.recipe.upgrade if self.active and not self.base else {}

    @property
    def basis(self) -> str:
        """Equal for plans of the same photos and features, whatever their method."""
        shared = self.recipe.pipeline.key, self.tasks
        return hashlib.sha256(repr(shared).encode()).hexdigest()[:16]

    @property
    def key(self) -> str:
        """Equal for plans that lead to a version of the same tasks and settings."""
        goal = self.active and self.active.id, self.recipe, self.tasks
        return hashlib.sha256(repr(goal).encode()).hexdigest()[:16]


def make_plan(session: Session, collection: int, rebuild: bool = False) -> Plan:
    recipe = Recipe(**collection_row(session, collection).recipe)
    wanted = select(Task.id, Task.digest).filter_by(collection_id=collection, set_aside=False)
    tasks = {id: digest for id, digest in session.execute(wanted.order_by(Task.id)) if digest}
    if not (active := active_version(session, collection)):
        return Plan(recipe, None, None, tasks, out_of_date=False)
    synonyms = select(Cultivar.id, Cultivar.alias_of).filter_by(collection_id=collection)
    merged = dict(session.execute(synonyms.where(Cultivar.alias_of > 0)).all())
    base = session.get(Version, active.base_id) if active.base_id else None
    imported = {merged.get(id, id) for id in base.cultivars} if base else set()
    out_of_date = (
        rebuild
        or Recipe(**active.recipe) != recipe
        or any(tasks.get(id) != digest for id, digest in active.tasks.items())
        or any(id in active.cultivars for id in merged)
        or not imported <= active.cultivars.keys()  # A merge of cultivars was undone.
    )
    return Plan(recipe, active, base, tasks, out_of_date)
