"""What the model says of each plot while a walk goes on.

A finding is kept with a digest of all that it rests on, and counts only while that still holds.
"""

import hashlib
import json
from dataclasses import asdict, dataclass

from sqlalchemy import select

from app.records.queries import active_version, owned
from app.records.serving import active_model
from app.workflows.answering import claims
from app.workflows.walking import walks
from app.workflows.walking.walks import Walked
from storage.schema import Cultivar, Walk
from unic.findings import Kind


@dataclass(frozen=True)
class PlotFinding:
    finding: Kind
    reason: str
    more_leaves: int
    basis: str


def current(walked: Walked) -> dict[int, PlotFinding]:
    """By the plot's place. A plot that has shots and no finding here is due to be judged."""
    kept, model = walked.walk.findings, _model_mark(walked)
    return {
        place: PlotFinding(**kept[place])
        for place in walked.by_plot
        if place in kept and kept[place]["basis"] == _basis(walked, place, model)
    }


def judge(walked: Walked, place: int) -> None:
    """Bring one plot's finding up to date."""
    from unic.verification import verify

    if walked.walk.purpose != "verify" or place not in walked.by_plot or place in current(walked):
        return
    home, collection = walked.home, walked.walk.collection_id
    basis = _basis(walked, place, _model_mark(walked))  # First, so that it is never the newer.
    usable = walked.intake(walked.by_plot[place], poor_too=True)
    if usable.entries:
        model = active_model(home, collection)
        [found] = verify(model.learner, claims.cases(model, [usable.entries]))
        kept = PlotFinding(found.finding, found.reason, found.more_leaves, basis)
    else:
        reason = f"Its shot cannot be used: {usable.left_out[0].reason}."
        kept = PlotFinding("not photographed", reason, 0, basis)
    with home.db.write() as session:
        walk = owned(session, Walk, collection, walked.walk.id)
        walk.findings = walk.findings | {place: asdict(kept)}


def _model_mark(walked: Walked) -> str:
    """Differs with the active version, and with the names and varieties that it answers with."""
    collection = walked.walk.collection_id
    names = select(Cultivar.id, Cultivar.name, Cultivar.variety).filter_by(collection_id=collection)
    with walked.home.db.read() as session:
        if not (version := active_version(session, collection)):
            return ""
        known = [tuple(row) for row in session.execute(names) if row.id in version.cultivars]
        return _digest(version.folder, sorted(known))


def _basis(walked: Walked, place: int, model: str) -> str:
    shots = [(walks.mark(one), walked.fault_of(one)) for one in walked.by_plot[place]]
    return _digest(model, walked.sheet.plots[place].tag, shots)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
