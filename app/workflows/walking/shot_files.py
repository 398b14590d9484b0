"""Taking in the file in which a phone saved the shots that it could not send.

It is JSON Lines: a header, and then each shot, removal or Finish that was waiting to be sent.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Base64Bytes, Json, TypeAdapter, ValidationError

from app.display import words
from app.home import Home
from app.workflows import browse, collections
from app.workflows.walking import leaves, plants, results, shots, walks
from app.workflows.walking.leaves import Checked
from app.workflows.walking.shots import Claim
from app.workflows.walking.walks import Uid
from unic.errors import UnicError
from unic.files.staging import scratch
from unic.progress import Progress, Step, quiet

HEADER = b'{"unic shots":1}'
LONGEST_LINE = 60_000_000  # Bytes: the largest photo that a phone may send, in base 64.


@dataclass(frozen=True)
class Saved:
    route: Literal["shot", "identify", "remove", "finish"]
    key: Uid  # Of the shot, or of the walk to finish.
    collection: Uid | None = None
    plant: Uid | None = None
    seen: Json[dict[str, str]] | None = None
    chosen: Checked | None = None
    claim: Claim = field(default_factory=Claim)
    photo: Base64Bytes = b""


def take_in(home: Home, collection: int, name: str, file: Path, progress: Progress = quiet) -> str:
    """Each shot goes to its own collection. If that is not in this home, it is unplaced here.

    A shot that has come already stays as it is, so a file may be taken in twice.
    """
    ids = {one.uid: one.id for one in collections.every(home)}
    form, outcomes, troubles = TypeAdapter(Saved), Counter[str](), []
    finished = []
    with scratch() as folder:
        for number, line in enumerate(_lines(name, file), start=2):
            progress(Step("Taking in the shots", 0, 0))
            try:
                saved = form.validate_json(line)
                own = ids.get(saved.collection or "")
                if saved.route == "finish":
                    finished.append(_finish(home, own or collection, saved.key, progress))
                    continue
                (photo := folder / "shot").write_bytes(saved.photo)
                outcome = _take_in(home, own, collection, saved, photo)
            except ValidationError:
                troubles.append(f"line {number} is damaged")
            except UnicError as error:
                troubles.append(f"line {number}: {str(error).rstrip('.')}")
            else:
                elsewhere = " in another collection" if own not in (None, collection) else ""
                outcomes[outcome + elsewhere] += 1
    told = [f"{words.count(number, 'shot')} {outcome}" for outcome, number in outcomes.items()]
    said = " ".join([f"From {name}: {', '.join(told) or 'no shots'}.", *finished])
    return f"{said} Left out: {words.listing(troubles)}." if troubles else said


def _lines(name: str, file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        if stream.readline(len(HEADER) + 2).strip() != HEADER:
            raise UnicError(f"“{name}” is not a file of shots that a phone has saved.")
        while line := stream.readline(LONGEST_LINE):
            yield line


def _finish(home: Home, collection: int, walk: str, progress: Progress) -> str:
    if not (walked := walks.named(home, collection, walk)):
        raise UnicError("the walk to finish is not on the laptop")
    return results.finish(home, collection, walked.walk.id, progress)


def _take_in(home: Home, own: int | None, otherwise: int, saved: Saved, photo: Path) -> str:
    collection = own or otherwise
    if saved.route == "remove":
        shots.remove(home, collection, saved.key)
        return "removed"
    if own and saved.plant and browse.plan(home, own).active:
        plants.add_shot(home, own, saved.plant, saved.key, photo, saved.seen)
        return "identified"
    if not (shot := shots.store(home, collection, saved.key, saved.claim, photo)):
        return "removed"
    if saved.chosen and shot.problems is None:  # It has just come: nothing has examined it.
        leaves.choose(home, collection, shot.id, saved.chosen)
    return "placed" if shot.walk_id else "unplaced"
