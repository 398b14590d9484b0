"""Several methods on the collection's own tasks, tested on the same held-out plants."""

import time
from typing import Any

import unic
from app.jobs.check import survey
from app.jobs.photos import readable
from app.jobs.work import Finish, Work
from app.records import varieties
from app.records.boundary import for_learning, with_varieties
from app.records.plan import make_plan
from app.records.queries import live, photos_where
from storage.schema import Photo
from unic.evaluation import holdout

HELD_OUT = 0.25


def run(work: Work) -> Finish:
    with work.home.db.read() as session:
        plan = make_plan(session, work.collection)
        rows = photos_where(session, live(work.collection), Photo.task_id.in_(plan.tasks))
        groups = varieties.groups(session, work.collection)
    photos = {row: for_learning(work.home, row) for row in rows}
    whole = set(readable(work, list(photos.values())))
    photos = {row: photo for row, photo in photos.items() if photo in whole}
    tests = holdout.set_aside(survey(work)[0], list(photos.values()), HELD_OUT)
    if not tests:
        raise unic.UnicError("There are too few photos to hold any out. Add more of each cultivar.")
    held_out = set(tests)
    tasks: dict[int | None, list[unic.Photo]] = {id: [] for id in plan.tasks}
    for row, photo in photos.items():
        if photo not in held_out:
            tasks[row.task_id].append(photo)

    size = plan.recipe.same_size
    recipes = [plan.recipe.changed(one, size) for one in work.job.arguments["methods"]]
    figures: list[dict[str, Any]] = []
    for place, recipe in enumerate(recipes, 1):
        later = sum(other.seconds(len(photos)) for other in recipes[place:])
        learner = recipe.create(work.progress())  # With no cached features, so that times compare.
        learner = with_varieties(learner, groups)
        start, remaining = time.monotonic(), len(photos) - len(tests)
        for task in filter(None, tasks.values()):
            remaining -= len(task)
            progress = work.progress(recipe.title, later + recipe.seconds(remaining))
            learner.learn(unic.Task(task), progress, calibrate=False)
        seconds = time.monotonic() - start
        right = sum(holdout.top1(learner, tests, work.progress(recipe.title, later)))
        figures.append(
            {"method": recipe.form.name, "right": right, "total": len(tests), "seconds": seconds}
        )
    work.result = size | {
        "methods": figures,
        "plants_known": all(photo.plant for photo in tests),
        "model": plan.active and plan.active.name,
        "basis": plan.basis,
    }
    scores = ", ".join(f"{one['method']} {one['right'] / len(tests):.0%}" for one in figures)
    return lambda _: f"On {len(tests)} held-out photos: {scores}."
