"""What each of the phone's requests does, and all that a phone is told."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import UTC
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, TypeAdapter

import unic
from app import errors
from app.display import answers, words
from app.home import Home
from app.phone.labels import is_label
from app.phone.passes import Pass
from app.workflows import browse
from app.workflows.walking import findings, leaves, plants, results, sheets, shots, walks
from app.workflows.walking.findings import PlotFinding
from app.workflows.walking.leaves import Checked, Looked
from app.workflows.walking.sheets import Plot, Sheet
from app.workflows.walking.shots import Claim
from app.workflows.walking.walks import Outset, Uid, Walked
from storage.schema import Collection, now
from unic.answers import Answer
from unic.errors import UnicError
from unic.leaves.barcodes import labels_in
from unic.names import name_key
from unic.outlines import Outlines

Json = dict[str, Any]
Form = TypeVar("Form")
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Asked:
    """A request that was let in."""

    home: Home
    given: Pass
    admitted: Collection
    query: dict[str, str]
    body: bytes = b""

    @property
    def collection(self) -> int:
        """Only for a request that was made for it: a phone may hold shots for another."""
        if self.query.get("collection") != self.admitted.uid:
            raise UnicError(f"This was meant for another collection than “{self.admitted.name}”.")
        return self.admitted.id

    def value(self, name: str, form: Any) -> Any:
        return _adapter(form).validate_python(self.query.get(name))

    def parsed(self, form: type[Form]) -> Form:
        return _adapter(form).validate_python(self.query)

    @property
    def seen(self) -> dict[str, str]:
        """The traits of the plant that is being identified."""
        return _adapter(dict[str, str]).validate_json(self.query.get("seen") or "{}")

    @property
    def given_outlines(self) -> Outlines:
        return _adapter(Checked).validate_json(self.body)

    @property
    def walked(self) -> Walked | None:
        return walks.named(self.home, self.admitted.id, self.query.get("walk"))


@dataclass(frozen=True)
class Correction:
    how: Literal["tap", "whole", "find", "given"]  # The given outlines are the request's body.
    x: Share = 0.5
    y: Share = 0.5


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def every_sheet(asked: Asked) -> Json:
    listed = [_sheet(sheet) for sheet in sheets.every(asked.home, asked.admitted.id)]
    return {"mark": hashlib.sha256(json.dumps(listed).encode()).hexdigest()[:16], "sheets": listed}


def state(asked: Asked) -> Json:
    """The walks to choose from, the plots of the phone's own, and what became of its shots."""
    home, collection, walked = asked.home, asked.admitted.id, asked.walked
    keys = _adapter(list[Uid]).validate_json(asked.body or b"[]")
    listed = walks.under_way(home, collection)
    if walked and walked.walk.finished:
        listed.append(walked)
    plan = browse.plan(home, collection)
    return {
        "collection": {"uid": asked.admitted.uid, "name": asked.admitted.name},
        "seconds_left": (asked.given.expires - now()).total_seconds(),
        "has_model": bool(plan.active),
        "can_outline": plan.recipe.pipeline.finder == "segmenter",
        "traits": plants.field_traits(home, collection),
        "sheets_mark": every_sheet(asked)["mark"],
        "walks": [_walk(one) for one in listed],
        "plots": _plots(walked),
        "fates": {key: asdict(fate) for key, fate in shots.fates(home, collection, keys).items()},
    }


def begin(asked: Asked) -> Json:
    walks.begin(asked.home, asked.collection, asked.parsed(Outset))
    return {}


def remove(asked: Asked) -> Json:
    shots.remove(asked.home, asked.collection, asked.value("key", Uid))
    return {}


def finish(asked: Asked) -> Json:
    collection = asked.collection
    if not (walked := asked.walked):
        raise UnicError("This walk is no longer on the laptop, so nothing was saved.")
    return {"notice": results.finish(asked.home, collection, walked.walk.id)}


def judge(asked: Asked) -> Json:
    if walked := asked.walked:
        findings.judge(walked, asked.value("place", int))
    return {}


def shot(asked: Asked, photo: Path) -> Json:
    home, collection, key = asked.home, asked.collection, asked.value("key", Uid)
    stored, seen = shots.store(home, collection, key, asked.parsed(Claim), photo), {}
    try:
        if stored:
            seen = _looked(leaves.look_at(home, stored))
        if stored and stored.walk_id:
            findings.judge(walks.get(home, collection, stored.walk_id), walks.place_of(stored))
    except Exception as error:  # The shot is safe, and must not be sent again and again.
        seen["notice"] = f"The shot is on the laptop, but was not judged. {errors.explain(error)}"
    return seen | _fate(asked, key)


def identify(asked: Asked, photo: Path) -> Json:
    plant, key = asked.value("plant", Uid), asked.value("key", Uid)
    looked, answer = plants.add_shot(asked.home, asked.collection, plant, key, photo, asked.seen)
    return _identified(asked, looked, answer)


def outline(asked: Asked) -> Json:
    """Correct the outlines of a plant's shot, or of a walk's."""
    home, collection = asked.home, asked.collection
    if plant := asked.value("plant", Uid | None):
        photo = plants.photo_of(home, collection, plant, asked.value("checksum", str))
        chosen = _chosen(asked, photo)
        looked, answer = plants.choose(home, collection, plant, photo, chosen, asked.seen)
        return _identified(asked, looked, answer)
    stored = shots.named(home, collection, asked.value("key", Uid))
    chosen = _chosen(asked, leaves.photo_of(home, stored))
    return _looked(leaves.choose(home, collection, stored.id, chosen)) | _fate(asked, stored.key)


def label(asked: Asked, photo: Path) -> Json:
    """What the labels in a photo say, and the one plot that has any of that in its row."""
    texts = labels_in(photo)
    wanted = set(map(name_key, texts))
    places = [
        place
        for sheet in sheets.every(asked.home, asked.collection)
        if sheet.uid == asked.query.get("sheet")
        for place, plot in enumerate(sheet.plots)
        if wanted.intersection(map(name_key, plot.columns.values()))
    ]
    return {"texts": texts, "place": places[0] if len(places) == 1 else None}


def _chosen(asked: Asked, photo: unic.Photo) -> Outlines | None:
    correction = asked.parsed(Correction)
    if correction.how == "tap":
        finder = leaves.outliner(asked.home, asked.collection)
        return finder.tap(photo, (correction.x, correction.y))
    if correction.how == "given":
        return asked.given_outlines
    return Outlines() if correction.how == "whole" else None


def _fate(asked: Asked, key: str) -> Json:
    return {"fate": asdict(shots.fates(asked.home, asked.collection, [key])[key])}


def _sheet(sheet: Sheet) -> Json:
    return {"uid": sheet.uid, "name": sheet.name, "plots": [_plot(plot) for plot in sheet.plots]}


def _plot(plot: Plot) -> Json:
    labels = [cell for heading, cell in plot.columns.items() if is_label(heading)]
    return {
        "plot": plot.name,
        "trial": plot.trial,
        "tag": plot.tag,
        "cultivar": plot.cultivar,
        "labels": labels,
    }


def _walk(walked: Walked) -> Json:
    walk = walked.walk
    return {
        "walk": walk.uid,
        "joined": walk.joined,
        "sheet": walked.sheet.uid,
        "purpose": walk.purpose,
        "stage": walked.stage or "",
        "begun": walk.created.replace(tzinfo=UTC).isoformat(timespec="seconds"),
        "done": len(walked.by_plot),
        "finished": walk.finished,
    }


def _plots(walked: Walked | None) -> dict[int, Json]:
    """Of each plot that any phone has photographed. One that is `due` has yet to be judged."""
    if not walked:
        return {}
    found, plots = findings.current(walked), {}
    for place, own in walked.by_plot.items():
        good = sum(not one.problems for one in own)
        plots[place] = {
            "shots": len(own),
            "said": _finding(found[place], good) if place in found else _count(good),
            "due": walked.walk.purpose == "verify" and place not in found,
        }
    return plots


def _finding(found: PlotFinding, good_shots: int) -> Json:
    more = answers.more_leaves(found.finding, found.more_leaves) if good_shots else ""
    return answers.BADGES[found.finding]._asdict() | {"reason": found.reason, "more": more}


def _count(good_shots: int) -> Json:
    if not good_shots:
        return {"tone": "doubt", "sign": "!", "words": "No good shot yet"}
    return {
        "tone": "plain",
        "sign": "✓",
        "words": f"{words.count(good_shots, 'shot')} on the laptop",
    }


def _looked(looked: Looked) -> Json:
    return {
        "checksum": looked.checksum,
        "outlines": looked.outlines.polygons,
        "advice": looked.advice,
    }


def _identified(asked: Asked, looked: Looked, answer: Answer) -> Json:
    said = answers.BADGES[answers.kind(answer)]._asdict()
    in_the_field = asked.admitted.field_traits or []
    apart = {trait: groups for trait, groups in answer.apart.items() if trait in in_the_field}
    more = [*answers.apart(replace(answer, apart=apart)), answers.next_step(answer)]
    said |= {"reason": answers.statement(answer), "more": " ".join(more).strip()}
    return _looked(looked) | {"said": said}
