"""Naming the cultivar in photos, and showing why."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.display.answers import BADGES, apart, certainty, kind, naming
from app.display.pictures import picture
from app.display.tables import Cell, Table
from app.home import Home
from app.records import leftovers
from app.records.names import Names
from app.records.queries import chosen_outlines, find_version
from app.records.serving import Model, active_model
from app.workflows.answering.narrowing import Narrowing
from app.workflows.answering.outlines import choose
from storage.schema import Cultivar, Identification
from storage.schema import Photo as StoredPhoto
from unic.answers import Answer, Candidate
from unic.errors import UnicError
from unic.files.photos import MAX_BYTES, checksum
from unic.files.staging import scratch
from unic.intake import loose
from unic.intake.paths import without_root
from unic.leaves.scales import Scale
from unic.outlines import Outlines
from unic.progress import Progress, quiet
from unic.task import Photo

SHOWN = 3  # Candidates whose reference leaves are shown.
SHOWN_LEAVES = 6  # Of the photo itself.


@dataclass(frozen=True)
class Identified:
    name: str  # For people, and for whatever is kept or passed on.
    given: str  # For programs. It may be an absolute path, which `name` never is.
    photo: Photo
    answer: Answer
    id: int | None = None  # In the history.


@dataclass(frozen=True)
class Identifications:
    model: str
    each: list[Identified]
    together: Answer | None  # If the photos are of one plant.
    among: Mapping[int, str] = field(default_factory=dict)  # The trial's list, by the names' ids.
    where: Mapping[str, str] = field(default_factory=dict)  # The traits that were seen.

    @property
    def readable(self) -> int:
        return sum(not one.answer.reason for one in self.each)

    @property
    def entries(self) -> dict[str, int]:
        """In the history, by checksum."""
        return {str(one.photo.checksum): one.id for one in self.each if one.id}

    def as_json(self) -> list[dict[str, Any]]:
        plant = {"plant": _describe(self.together)} if self.together else {}
        return [
            {
                "file": one.given,
                **_describe(one.answer),
                "model": self.model,
                "checksum": one.photo.checksum,
                "among": list(self.among.values()),
                "where": dict(self.where),
                **plant,
            }
            for one in self.each
        ]

    def table(self) -> Table:
        rows = [self._row(one.name, one.answer, one.photo.checksum) for one in self.each]
        if self.together:
            rows.append(self._row("All photos, as one plant", self.together, checksum=None))
        return Table.of("Identifications", rows)

    def _row(self, file: str, answer: Answer, checksum: str | None) -> dict[str, Cell]:
        """It names no cultivar, and gives no chance, that the screen does not."""
        is_listed = kind(answer) == "uncertain" and not answer.problems
        return {
            "Answer": BADGES[kind(answer)].words,
            "Name": naming(answer),
            "Chance": certainty(answer),
            "File": file,
            "Short list": "; ".join(answer.shortlist) if is_listed else "",
            "Leaves": len(answer.leaves),
            "Notes": answer.reason or " ".join([*answer.advice, *apart(answer), *answer.notes]),
            "Trial's list": "; ".join(self.among.values()),
            "Model": self.model,
            "Checksum": checksum,
            "Traits seen": "; ".join(f"{trait}: {value}" for trait, value in self.where.items()),
        }


@dataclass(frozen=True)
class Evidence:
    """Large pictures of leaves."""

    own: list[bytes]
    references: dict[str, list[bytes]]  # The nearest of each leading candidate.


def search(paths: Iterable[Path]) -> list[tuple[str, Path]]:
    """The files given, and the photos in the folders given, each with its name."""
    files = []
    for path in paths:
        if not path.exists():
            raise UnicError(f"There is no file or folder “{path}”.")
        if not (found := loose.files_in(path) if path.is_dir() else [path]):
            raise UnicError(f"There are no photos in “{path}”.")
        files += found
    return [(_printable(str(path)), path) for path in dict.fromkeys(files)]


def identify(
    home: Home,
    collection: int,
    files: Sequence[tuple[str, Path]],
    among: Collection[str] = (),
    one_plant: bool = False,
    keep: bool = False,
    progress: Progress = quiet,
    scale: str | None = None,
    again: Mapping[str, int] | None = None,
    where: Mapping[str, str] | None = None,
    each_leaf: bool = False,
) -> Identifications:
    """Answer, and add to the history. With `keep`, the files are uploads that must be stored.

    Each page of a scan and each photo in a ZIP is answered, and stored since it has no file.
    A photo that is answered `again` changes its entry, which that gives by checksum.
    `where` has the traits that were seen: a cultivar whose record differs is no candidate.
    With `each_leaf`, every leaf of a photo is a plant, and is answered and stored by itself.
    """
    if not files:
        raise UnicError("Give at least one photo.")
    if one_plant and each_leaf:
        raise UnicError("The leaves are from one plant, or each from its own. Choose one of them.")
    stated, model = Scale.parse(scale), active_model(home, collection)
    with home.db.read() as session:
        among, chosen = _candidates(session, model, among), chosen_outlines(session, collection)
    narrowing = Narrowing.of(model, among, where or {})
    with scratch() as folder:
        found = list(loose.unpacked(files, folder, progress))
        if each_leaf:
            found = [one._replace(outlines=chosen.get(_checksum(one.path) or "")) for one in found]
            found = list(loose.leaf_by_leaf(found, folder, progress))
        photos = [_photo_of(one, chosen, stated) for one in found]
        each, together = narrowing.answers(photos, progress)
        results = []
        names = without_root([one.name for one in found])
        for one, name, photo, answer in zip(found, names, photos, each, strict=True):
            if one.problem and answer.reason:
                answer = replace(answer, reason=one.problem)
            id = _remember(model, name, photo, answer, keep or one.unpacked, again or {})
            if id and one.unpacked:
                photo = replace(photo, path=home.photos.path(str(photo.checksum)))
            results.append(Identified(name, one.name, photo, answer, id))
    listed = {model.ids[name]: name for name in among}
    return Identifications(
        model.version.name, results, together if one_plant else None, listed, narrowing.seen
    )


def listed_now(home: Home, collection: int, among: Collection[int]) -> list[str]:
    """A trial's list under today's names, less any that the active version does not know."""
    if not among:
        return []
    with home.db.read() as session:
        names, known = Names(session, Cultivar, collection), find_version(session, collection)
    ids = (id if id in known.cultivars else names.present(id) for id in among)
    return [names[id] for id in dict.fromkeys(ids) if id in known.cultivars]


def outline(
    home: Home, collection: int, found: Identifications, row: int, outlines: Outlines | None
) -> Identifications:
    """The same answers, but with the user's outlines on one photo. They are kept with it."""
    model, each = active_model(home, collection), list(found.each)
    if model.version.name != found.model:
        raise UnicError("Another version has become active. Identify the photo again.")
    photo = replace(each[row].photo, outlines=outlines)
    others = [one.photo for one in each if found.together and one is not each[row]]
    narrowing = Narrowing.of(model, listed_now(home, collection, found.among), found.where)
    [answer, *_], together = narrowing.answers([photo, *others], quiet)
    each[row] = replace(each[row], photo=photo, answer=answer)
    with home.db.write() as session:
        same = {"collection_id": collection, "checksum": photo.checksum}
        session.execute(
            update(Identification)
            .filter_by(**same)
            .values(outlines=outlines and outlines.as_json())
        )
        session.execute(
            update(Identification).filter_by(id=each[row].id).values(_verdict(model, answer))
        )
        stored = session.scalar(select(StoredPhoto.id).filter_by(**same))
    if stored:
        choose(home, collection, stored, outlines)
    return replace(found, each=each, together=found.together and together)


def outlined(one: Identified) -> bytes | None:
    """The photo, with the leaves that were found in it."""
    answer = one.answer
    return None if answer.reason else picture(one.photo.path, 560, answer.outlines, answer.ends)


def evidence(home: Home, collection: int, photo: Photo, answer: Answer) -> Evidence:
    """It takes a second or two where the references are shown for the first time."""
    from app.display.portraits import portraits  # OpenCV is slow to import.

    model = active_model(home, collection)
    return Evidence(
        portraits(photo.path, answer.outlines, photo.scale, SHOWN_LEAVES),
        {one.name: model.references(one.cultivar, photo) for one in leading(answer)},
    )


def leading(answer: Answer) -> list[Candidate]:
    """The candidates that are shown beside the leaf."""
    return [*filter(None, [answer.outside]), *answer.candidates][:SHOWN]


def _candidates(session: Session, model: Model, among: Collection[str]) -> list[str]:
    if set(among) <= model.ids.keys():
        return list(among)
    names = Names(session, Cultivar, model.version.collection_id)
    return [name if name in model.ids else names[names.require(name)] for name in among]


def _verdict(model: Model, answer: Answer) -> dict[str, Any]:
    """The history's columns."""
    return {
        "verdict": answer.verdict,
        "cultivar_id": model.ids[str(answer.cultivar)],
        "probability": answer.probability,
        "doubt": {
            "shortlist": [model.ids[name] for name in answer.shortlist],
            "outside": answer.outside and model.ids[answer.outside.cultivar],
            "ruled_out": answer.ruled_out,
            "problems": list(answer.problems),
            "coverage": answer.coverage,
        },
    }


def _printable(name: str) -> str:
    """A file's name need not be valid text."""
    return name.encode(errors="replace").decode()


def _photo_of(file: loose.Loose, chosen: Mapping[str, Outlines], stated: Scale) -> Photo:
    key = _checksum(file.path)
    outlines = chosen.get(key or "", file.outlines)
    return Photo(file.path, checksum=key, outlines=outlines, scale=stated.of(file.path))


def _checksum(path: Path) -> str | None:
    """None for a file that the decoder is about to refuse, with the reason."""
    try:
        return checksum(path) if path.stat().st_size <= MAX_BYTES else None
    except OSError:
        return None


def _remember(
    model: Model, name: str, photo: Photo, answer: Answer, keep: bool, again: Mapping[str, int]
) -> int | None:
    if not answer.cultivar or not photo.checksum:
        return None
    if earlier := again.get(photo.checksum):
        changed = update(Identification).filter_by(id=earlier).returning(Identification.id)
        with model.home.db.write() as session:
            if session.scalar(
                changed.values(version=model.version.name, **_verdict(model, answer))
            ):
                return earlier
    entry = Identification(
        collection_id=model.version.collection_id,
        name=name,
        checksum=photo.checksum,
        path=None if keep else _printable(str(photo.path.resolve())),
        version=model.version.name,
        **_verdict(model, answer),
    )
    leftovers.expect_photos(model.home, [photo.checksum] if keep else [])
    with model.home.db.write() as session:
        if keep:
            leftovers.claim(session, "photo", [photo.checksum])
            model.home.photos.put(photo.path, photo.checksum)
        session.add(entry)
    return entry.id


def _describe(answer: Answer) -> dict[str, Any]:
    return {
        "verdict": answer.verdict,
        "cultivar": answer.cultivar,
        "probability": answer.probability,
        "candidates": list(map(_candidate, answer.candidates)),
        "variety": answer.candidates[0].variety if answer.candidates else None,
        "outside": answer.outside and _candidate(answer.outside),
        "ruled_out": answer.ruled_out,
        "apart": dict(answer.apart),
        "words": naming(answer),
        "shortlist": list(answer.shortlist),
        "coverage": answer.coverage,
        "untaught": answer.untaught,
        "more_leaves": answer.more_leaves,
        "leaves": len(answer.leaves),
        "leaves_disagree": answer.leaves_disagree,
        "leaf_answers": [
            {"verdict": leaf.verdict, "cultivar": leaf.cultivar, "probability": leaf.probability}
            for leaf in answer.leaves
        ],
        "notes": list(answer.notes),
        "problems": list(answer.problems),
        "outlines": answer.outlines,
    } | ({"reason": answer.reason} if answer.reason else {})


def _candidate(one: Candidate) -> dict[str, Any]:
    return {key: value for key, value in vars(one).items() if value is not None}
