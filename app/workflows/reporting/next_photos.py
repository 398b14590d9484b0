"""What to photograph next, from a version's figures and the photos that the collection has."""

from dataclasses import dataclass, field

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.records import varieties
from app.records.names import Names, stage_order
from app.records.queries import live
from app.workflows.reporting.scores import Score
from storage.schema import Cultivar, Photo, Stage, Version
from unic.names import natural_key, some
from unic.task import CORRECTIONS

FEW_PLANTS, MANY_PLANTS = 5, 12
WEAK = 0.8  # A cultivar that is named rightly less often than this needs many plants.


@dataclass(frozen=True)
class NextPhotos:
    by_trial: dict[str, Score] = field(default_factory=dict)  # Each by a model that lacks it.
    by_plants: dict[int, Score] = field(default_factory=dict)  # By plants a cultivar.
    curve_covers: str = ""
    more_plants: dict[str, int] = field(default_factory=dict)  # With how many each has.
    lack_stage: dict[str, list[str]] = field(default_factory=dict)  # By stage.
    one_trial: list[str] = field(default_factory=list)
    inseparable: list[tuple[str, str]] = field(default_factory=list)

    @property
    def needs(self) -> list[tuple[str, list[str]]]:
        """Each piece of advice, with the cultivars or pairs that it is for."""
        needs = {
            "Photograph more plants of": [*self.more_plants],
            **{f"Photograph at “{stage}”": names for stage, names in self.lack_stage.items()},
            "Photograph in a second trial": self.one_trial,
            "More photos will not separate": [" and ".join(pair) for pair in self.inseparable],
        }
        return [(advice, names) for advice, names in needs.items() if names]

    @property
    def lines(self) -> list[str]:
        return [f"{advice}: {some(names, 12)}." for advice, names in self.needs]


def next_photos(session: Session, version: Version, accuracy: dict[str, Score]) -> NextPhotos:
    """`accuracy` is by cultivar. One that has no photos here gets no advice."""
    collection, outlook = version.collection_id, version.outlook or {}
    cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
    plant = Photo.trial + "/" + func.coalesce(Photo.plant, Photo.checksum)
    counted = (
        select(Photo.cultivar_id, func.count(plant.distinct()), func.count(Photo.trial.distinct()))
        .where(live(collection), Photo.task_id.in_(version.tasks), Photo.trial != CORRECTIONS)
        .group_by(Photo.cultivar_id)
    )
    rows = sorted(session.execute(counted), key=lambda row: natural_key(cultivars[row[0]]))
    plants = {id: count for id, count, _ in rows if id in version.cultivars}

    groups = varieties.group_names(session, collection)
    inseparable = [
        (a, b)
        for a, b in outlook.get("alike", [])
        if min(plants.get(a, 0), plants.get(b, 0)) >= FEW_PLANTS
        and groups.get(a, a) != groups.get(b, b)
    ]
    hopeless = {id for pair in inseparable for id in pair}

    def wanted(id: int) -> int:
        share = accuracy.get(cultivars[id], Score()).share
        return MANY_PLANTS if share is not None and share < WEAK else FEW_PLANTS

    lacking = {}
    taught = {stages[id] for own in version.cultivars.values() for id in own if id}
    photographed = {cultivars[id]: version.cultivars[id] for id in plants}
    for stage in sorted(taught, key=lambda name: stage_order(stages, name)):
        stage_id = stages.find(stage)
        if names := [name for name, own in photographed.items() if stage_id not in own]:
            lacking[stage] = names

    curve = outlook.get("curve", {"points": []})
    return NextPhotos(
        {name: Score(*counts) for name, counts in outlook.get("trials", {}).items()},
        {count: Score(right, total) for count, right, total in curve["points"]},
        _covers(curve["cultivars"], curve["whole_plants"]) if curve["points"] else "",
        {cultivars[id]: n for id, n in plants.items() if n < wanted(id) and id not in hopeless},
        lacking,
        [cultivars[id] for id, _, trials in rows if trials < 2 and id in plants],
        [(cultivars[a], cultivars[b]) for a, b in inseparable],
    )


def _covers(cultivars: int, whole_plants: bool) -> str:
    leaves = "" if whole_plants else " Where no plant is named, each leaf counts as one."
    return (
        f"Among {cultivars:,} cultivars, on a third of their plants that was never taught.{leaves}"
    )
