"""A collection's tasks in order. Whether one is VC or HC follows from what came before it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.records.names import Names, stage_order
from app.records.plan import make_plan
from app.records.queries import live
from storage.schema import Cultivar, Photo, Stage, Task
from unic.names import natural_key

Pairs = Counter[tuple[str, str | None]]
"""How many photos there are of each cultivar at each stage."""
Brings = Literal["cultivars", "stage", "photos"]
State = Literal["learned", "pending", "changed", "set aside"]


@dataclass(frozen=True)
class TaskSummary:
    brings: Brings
    cultivars: list[str]
    stages: list[str]
    photos: int
    id: int = 0
    name: str = ""
    state: State = "pending"

    @property
    def kind(self) -> Literal["VC", "HC"]:
        return "VC" if self.brings == "cultivars" else "HC"

    @property
    def title(self) -> str:
        return {"cultivars": "New cultivars", "stage": "New growth stage", "photos": "More photos"}[
            self.brings
        ]

    @property
    def heading(self) -> str:
        return ", ".join([self.title, *self.stages])


@dataclass(frozen=True)
class Timeline:
    tasks: list[TaskSummary]
    taught: dict[str, set[str | None]]  # Each cultivar's stages, once all tasks are learned.


def summarise(pairs: Pairs, taught: dict[str, set[str | None]]) -> TaskSummary:
    brings: Brings = "photos"
    if any(cultivar not in taught for cultivar, _ in pairs):
        brings = "cultivars"
    elif any(stage and stage not in taught[cultivar] for cultivar, stage in pairs):
        brings = "stage"
    return TaskSummary(
        brings,
        sorted({cultivar for cultivar, _ in pairs}, key=natural_key),
        list(dict.fromkeys(stage for _, stage in pairs if stage)),
        pairs.total(),
    )


def timeline(session: Session, collection: int) -> Timeline:
    plan = make_plan(session, collection)
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    taught: dict[str, set[str | None]] = {}
    for id, its_stages in plan.base.cultivars.items() if plan.base else []:
        taught[cultivars[cultivars.present(id)]] = {
            stages.spoken(one) if one else None for one in its_stages
        }

    columns = Photo.task_id, Photo.cultivar_id, Photo.stage_id
    counts = select(*columns, func.count()).where(live(collection)).group_by(*columns)
    contents: dict[int | None, Pairs] = defaultdict(Counter)
    # There is a row for nearly every photo, and a dictionary is far quicker than a record.
    cultivar_names = {id: cultivars[id] for id in cultivars.rows}
    stage_names: dict[int | None, str] = {id: stages[id] for id in stages.rows}
    for task_id, cultivar_id, stage_id, photos in session.execute(counts).all():
        contents[task_id][cultivar_names[cultivar_id], stage_names.get(stage_id)] = photos

    learned, tasks = plan.active.tasks if plan.active else {}, []
    for task in session.scalars(select(Task).filter_by(collection_id=collection).order_by(Task.id)):
        if not task.digest:
            continue
        summary = summarise(contents[task.id], taught)
        summary.stages.sort(key=lambda name: stage_order(stages, name))
        tasks.append(replace(summary, id=task.id, name=task.name, state=_state(task, learned)))
        for cultivar, stage in [] if task.set_aside else contents[task.id]:
            taught.setdefault(cultivar, set()).add(stage)
    return Timeline(tasks, taught)


def _state(task: Task, learned: dict[int, str]) -> State:
    if task.set_aside:
        return "set aside"
    if task.id not in learned:
        return "pending"
    return "learned" if learned[task.id] == task.digest else "changed"
