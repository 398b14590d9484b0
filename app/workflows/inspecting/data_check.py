"""What the last data check found and still holds, and dismissing a finding."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from app.display import words
from app.home import Home
from app.records import varieties
from app.records.names import Names
from app.records.queries import collection_row, live, photos_where
from storage.schema import Cultivar, Job, Photo
from unic.answers import ADVICE
from unic.errors import UnicError
from unic.outlines import Outlines

BORDERS = "backgrounds"  # The key of that warning.
_TELLTALE = (
    "The borders of the photos alone give the cultivar {:.0%} of the time, where chance is {:.0%}. "
    "The model may be learning the background or the light. Photograph every cultivar with the "
    "same set-up."
)


class Suspect(NamedTuple):
    key: str
    photos: list[Photo]
    labelled: str
    looks_like: str
    probability: float
    references: list[Photo]  # Of the cultivar that it looks like.


class Alike(NamedTuple):
    key: str
    examples: dict[str, list[Photo]]  # By each of the two accessions.


class Twins(NamedTuple):
    key: str
    photos: list[tuple[Photo, str]]  # Each with its cultivar.


class Doubtful(NamedTuple):
    key: str
    photo: Photo


class Poor(NamedTuple):
    key: str
    photo: Photo
    fault: str


@dataclass(frozen=True)
class Findings:
    suspects: list[Suspect] = field(default_factory=list)  # The likeliest mistakes first.
    alike: list[Alike] = field(default_factory=list)
    twins: list[Twins] = field(default_factory=list)
    outlines: list[Doubtful] = field(default_factory=list)
    poor: list[Poor] = field(default_factory=list)
    warning: str | None = None
    dismissed: int = 0

    @property
    def keys(self) -> set[str]:
        return {key for key, _ in self.lines()}

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each finding's key, and the finding in words."""
        for key, photo in self.outlines:
            yield key, f"Doubtful outline, which the app can correct: {photo.name}"
        for key, photo, fault in self.poor:
            yield key, f"Poor photo: {photo.name}. {fault}"
        for one in self.suspects:
            files = ", ".join(photo.name for photo in one.photos)
            yield one.key, f"Labelled {one.labelled}, but looks like {one.looks_like}: {files}"
        for key, names in self.alike:
            yield key, f"May be one variety, and worth genotyping: {' and '.join(names)}"
        for key, photos in self.twins:
            yield key, f"Nearly the same: {' and '.join(photo.name for photo, _ in photos)}"
        if self.warning:
            yield BORDERS, self.warning

    def as_json(self) -> dict[str, Any]:
        suspects = [
            {"files": [photo.name for photo in one.photos], "plant": one.photos[0].plant}
            | {"labelled": one.labelled, "looks_like": one.looks_like}
            | {"probability": one.probability, "key": one.key}
            for one in self.suspects
        ]
        return {
            "doubtful_outlines": [one.photo.name for one in self.outlines],
            "poor_photos": [one.photo.name for one in self.poor],
            "suspects": suspects,
            "alike": [{"cultivars": list(one.examples), "key": one.key} for one in self.alike],
            "near_duplicates": [[photo.name for photo, _ in one.photos] for one in self.twins],
            "warning": self.warning,
            "dismissed": self.dismissed,
        }

    @property
    def summary(self) -> str:
        return (
            f"Open now: {words.count(len(self.outlines), 'doubtful outline')}, "
            f"{words.count(len(self.poor), 'poor photo')}, "
            f"{words.count(len(self.suspects), 'likely wrong label')}, "
            f"{words.count(len(self.alike), 'pair')} of accessions that may be one variety, and "
            f"{words.count(len(self.twins), 'near-duplicate')}."
        )


def findings(home: Home, job: Job) -> Findings:
    """What a finished check found, less what has been corrected, removed or dismissed since."""
    with home.db.read() as session:
        dismissed = set(collection_row(session, job.collection_id).dismissed or ())
        reader = _Reader(
            job.result,
            Names(session, Cultivar, job.collection_id),
            varieties.group_names(session, job.collection_id),
            {row.checksum: row for row in photos_where(session, live(job.collection_id))},
        )
    every = reader.findings()
    return Findings(
        [one for one in every.suspects if one.key not in dismissed],
        [one for one in every.alike if one.key not in dismissed],
        [one for one in every.twins if one.key not in dismissed],
        [one for one in every.outlines if one.key not in dismissed],
        [one for one in every.poor if one.key not in dismissed],
        None if BORDERS in dismissed else every.warning,
        len(every.keys & dismissed),
    )


def dismiss(home: Home, job: Job | None, key: str) -> None:
    """Later checks do not list the same finding again."""
    if not job or job.state != "done" or key not in findings(home, job).keys:
        raise UnicError(f"The last data check has no open finding “{key}”.")
    with home.db.write() as session:
        row = collection_row(session, job.collection_id)
        row.dismissed = [*(row.dismissed or ()), key]


def recall(home: Home, collection: int) -> None:
    with home.db.write() as session:
        collection_row(session, collection).dismissed = []


@dataclass
class _Reader:
    """A check's result, against the records as they are now."""

    result: dict[str, Any]
    names: Names[Cultivar]
    groups: dict[int, str]
    photos: dict[str, Photo]

    def __post_init__(self) -> None:
        doubted = {checksum for one in self.result["suspects"] for checksum in one["photos"]}
        self.trusted: dict[int, list[Photo]] = {}
        for photo in self.photos.values():
            if photo.checksum not in doubted:
                self.trusted.setdefault(photo.cultivar_id, []).append(photo)

    def findings(self) -> Findings:
        twins = [
            Twins(_key(*sorted(pair)), [(row, self.names[row.cultivar_id]) for row in rows])
            for pair in self.result["twins"]
            if len(rows := self._present(pair)) == len(pair)
        ]
        outlines = [
            Doubtful(_key(row.checksum), row)
            for row in self._present(self.result.get("outlines", []))
            if not row.outlines or Outlines(**row.outlines).needs_a_look
        ]
        warning = self.result["borders"] and _TELLTALE.format(*self.result["borders"])
        suspects, alike = list(self._suspects()), list(self._alike())
        return Findings(suspects, alike, twins, outlines, list(self._poor()), warning)

    def _poor(self) -> Iterator[Poor]:
        for checksum, problem in self.result.get("poor", {}).items():
            if photo := self.photos.get(checksum):
                fault, _, _advice = ADVICE[problem].partition(". ")
                yield Poor(_key(problem, checksum), photo, f"{fault}.")

    def _suspects(self) -> Iterator[Suspect]:
        for one in self.result["suspects"]:
            label, other = one["labelled"], self.names.present(one["looks_like"])
            own = [row for row in self._present(one["photos"]) if row.cultivar_id == label]
            if own and self._differ(label, other):
                key, names = _key(label, *sorted(one["photos"])), self.names
                references = self.trusted.get(other, [])[:3]
                yield Suspect(key, own, names[label], names[other], one["probability"], references)

    def _alike(self) -> Iterator[Alike]:
        for pair in self.result.get("alike", []):
            ids = sorted(map(self.names.present, pair))
            if self._differ(*ids) and all(map(self.trusted.get, ids)):
                yield Alike(_key(*ids), {self.names[id]: self.trusted[id][:3] for id in ids})

    def _differ(self, first: int, second: int) -> bool:
        return self.groups.get(first, first) != self.groups.get(second, second)

    def _present(self, checksums: list[str]) -> list[Photo]:
        return list(filter(None, map(self.photos.get, checksums)))


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]
