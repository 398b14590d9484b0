"""Finishing a walk. A saved result never changes: later shots make a new one beside it."""

from dataclasses import dataclass, replace

from sqlalchemy import select

from app.display import words
from app.home import Home
from app.records.queries import owned
from app.workflows import collections, saved_results
from app.workflows.answering import verify
from app.workflows.answering.verify import Verification
from app.workflows.saved_results import Filed
from app.workflows.walking import walks
from app.workflows.walking.walks import Walked
from storage.schema import Filing, Shot, Walk
from unic.errors import UnicError
from unic.progress import Progress, quiet

UNSAVED = "This is the walk so far, and it is not saved. Finish the walk to save its result."
_LEFT_OUT = " left out"  # Ends the mark of a shot that a result could not use.


@dataclass(frozen=True)
class Standing:
    """A walk's saved results, and how its shots have changed since the last was saved."""

    saved: list[Filing]  # The latest first.
    news: str
    can_renew: bool

    @property
    def outdated(self) -> dict[int, str]:
        """Why each result that no longer speaks for the walk does not, by its id."""
        reasons = {earlier.id: "This walk has a newer result." for earlier in self.saved[1:]}
        if self.saved and self.news:
            reasons[self.saved[0].id] = self.news
        return reasons


@dataclass(frozen=True)
class Outdated:
    """Why a saved result no longer speaks for its walk."""

    text: str
    renewable: int | None  # The walk, if a new result of it can be saved.


def standing(walked: Walked) -> Standing:
    walk = walked.walk
    query = select(Filing).where(Filing.id.in_(walk.filings)).order_by(Filing.id.desc())
    with walked.home.db.read() as session:
        saved = list(session.scalars(query))
    if not walk.finished or walk.purpose != "verify":
        return Standing(saved, news="", can_renew=False)
    if not saved or saved[0].id != walk.filings[-1]:  # It was deleted, or there were no shots.
        news = "The walk's latest shots are in no saved result." if walked.shots else ""
    else:
        news = _news(walked)
    return Standing(saved, news, can_renew=bool(news and walked.shots))


def walk_of(home: Home, collection: int, filing: int) -> int | None:
    """The walk that a saved result is of."""
    query = select(Walk.id, Walk.filings).filter_by(collection_id=collection)
    with home.db.read() as session:
        return next((id for id, own in session.execute(query).all() if filing in own), None)


def outdated(home: Home, collection: int, filing: int) -> Outdated | None:
    if not (walk := walk_of(home, collection, filing)):
        with home.db.read() as session:
            why = session.scalar(select(Filing.outdated).filter_by(id=filing))
        return Outdated(why, None) if why else None
    stands = standing(walks.get(home, collection, walk))
    if not (why := stands.outdated.get(filing)):
        return None
    is_latest = stands.saved[0].id == filing
    return Outdated(why, walk if is_latest and stands.can_renew else None)


def as_passed_on(home: Home, collection: int, result: Filed) -> Filed:
    """For a file or the terminal, where only its notes can say that it is out of date."""
    found = outdated(home, collection, result.id)
    return replace(result, notes=[found.text, *result.notes]) if found else result


def so_far(home: Home, collection: int, walk: int, progress: Progress = quiet) -> Verification:
    """All its plots as they are now. Nothing is saved."""
    result = _judge(walks.get(home, collection, walk), progress)
    name = collections.get(home, collection).name
    return replace(result, collection=name, notes=[UNSAVED, *result.notes])


def finish(home: Home, collection: int, walk: int, progress: Progress = quiet) -> str:
    """Says what was saved, and what is missing. However often it is asked, it is done once."""
    if not (walked := walks.get(home, collection, walk)).walk.finished:
        _save(walked, progress)
    return summary(walks.get(home, collection, walk))


def renew(home: Home, collection: int, walk: int, progress: Progress = quiet) -> None:
    """Save a new result of a finished walk, unless its last one is up to date."""
    if standing(walked := walks.get(home, collection, walk)).can_renew:
        _save(walked, progress)


def summary(walked: Walked) -> str:
    plots = words.count(len(walked.sheet.plots), "plot")
    shots = words.count(len(walked.shots), "shot")
    said = [f"{walked.title} is finished, with {shots} of {len(walked.by_plot):,} of its {plots}."]
    if walked.missing:
        said.append(f"Not photographed: {words.listing(walked.missing)}.")
    stands = standing(walked)
    if stands.saved:
        said.append(f"Its result is saved on the laptop ({stands.saved[0].summary}).")
    if stands.can_renew:
        said.append(f"{stands.news} The laptop offers a new result.")
    if walked.waiting:
        said.append("The shots wait for approval on the laptop, under Teach.")
    return " ".join(said)


def _judge(walked: Walked, progress: Progress) -> Verification:
    return verify.judge(walked.home, walked.walk.collection_id, walked.whole(), progress)


def _save(walked: Walked, progress: Progress) -> None:
    """One transaction finishes the walk and saves its result, so a kill leaves both or neither."""
    before, collection = walked.walk, walked.walk.collection_id
    judged = {shot.key: _mark_judged(walked, shot) for shot in walked.shots}  # Never the newer.
    result = _judge(walked, progress) if before.purpose == "verify" and walked.shots else None
    with walked.home.db.write() as session:
        walk = owned(session, Walk, collection, before.id)
        if walk.uid != before.uid:
            raise UnicError("A backup was restored meanwhile, so nothing was saved.")
        if (walk.finished, walk.filings) != (before.finished, before.filings):
            return  # Another phone, or the laptop, was quicker.
        walk.finished = True
        if result:
            walk.filings = [*walk.filings, saved_results.add(session, collection, result).id]
            walk.judged = judged


def _mark_judged(walked: Walked, shot: Shot) -> str:
    return walks.mark(shot) + (_LEFT_OUT if walked.fault_of(shot) else "")


def _news(walked: Walked) -> str:
    """A file that is lost afterwards is no news: the result has seen it."""
    kept = walked.walk.judged
    judged = {key: mark.removesuffix(_LEFT_OUT) for key, mark in kept.items()}
    left_out = [one for one in walked.shots if kept.get(one.key) == walks.mark(one) + _LEFT_OUT]
    marks = {shot.key: walks.mark(shot) for shot in walked.shots}
    numbers = {
        "added": len(marks.keys() - judged.keys()),
        "removed": len(judged.keys() - marks.keys()),
        "corrected": sum(judged.get(key, mark) != mark for key, mark in marks.items()),
        "usable again": sum(not walked.fault_of(shot) for shot in left_out),
    }
    told = [f"{words.count(number, 'shot')} {how}" for how, number in numbers.items() if number]
    return f"Since this result was saved: {', '.join(told)}." if told else ""
