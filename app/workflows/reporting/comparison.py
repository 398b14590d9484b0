"""What the last comparison of methods found, and whether it still holds."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import select

from app.home import Home
from app.records.plan import make_plan
from app.workflows.reporting.scores import Score
from storage.schema import Job

STALE = "The photos, labels or settings have changed since this comparison. Run it again."
FLATTERS = "Plants are not known, so single leaves were held out. These figures flatter."


@dataclass(frozen=True)
class Comparison:
    methods: list[tuple[str, Score, float]]  # Each with its seconds of training.
    created: datetime
    model: str | None  # The version that was active.
    image_size: int | None  # None in the first release, which gave each method its own.
    stale: bool
    plants_known: bool

    @property
    def heading(self) -> str:
        model = f", when {self.model} was active" if self.model else ""
        size = f", all at {self.image_size} pixels" if self.image_size else ""
        return f"Methods compared on {self.created:%Y-%m-%d}{model}{size}"

    @property
    def notes(self) -> list[str]:
        return [STALE] * self.stale + [FLATTERS] * (not self.plants_known)

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "created": self.created.isoformat(),
            "methods": [
                {"method": method, **score.as_json(), "seconds": seconds}
                for method, score, seconds in self.methods
            ],
        }


def last_comparison(home: Home, collection: int) -> Comparison | None:
    done = select(Job).filter_by(collection_id=collection, kind="compare", state="done")
    with home.db.read() as session:
        if not (job := session.scalar(done.order_by(Job.id.desc()).limit(1))):
            return None
        found, plan = job.result, make_plan(session, collection)
    return Comparison(
        [(m["method"], Score(m["right"], m["total"]), m["seconds"]) for m in found["methods"]],
        job.created.replace(tzinfo=UTC).astimezone(),
        found.get("model"),
        found.get("image_size"),
        found.get("basis") != plan.basis,
        found["plants_known"],
    )
