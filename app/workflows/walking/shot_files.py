"""Taking in the file in which a phone saved the shots that it could not send.

It is JSON Lines: a header, and then each waiting shot or removal, as the phone would have sent it.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Base64Bytes, TypeAdapter, ValidationError

from app.display import words
from app.home import Home
from app.workflows import browse, collections
from app.workflows.walking import plants, shots
from app.workflows.walking.shots import Claim
from app.workflows.walking.walks import Uid
from unic.errors import UnicError
from unic.files.staging import scratch
from unic.progress import Progress, Step, quiet

HEADER = b'{"unic shots":1}'
LONGEST_LINE = 60_000_000  # Bytes: the largest photo that a phone may send, in base 64.


@dataclass(frozen=True)
class Saved:
    route: Literal["shot", "identify", "remove"]
    key: Uid
    collection: Uid | None = None
    plant: Uid | None = None
    claim: Claim = field(default_factory=Claim)
    photo: Base64Bytes = b""


def take_in(home: Home, collection: int, name: str, file: Path, progress: Progress = quiet) -> str:
    """Each shot goes to its own collection. If that is not in this home, it is unplaced here.

    A shot that has come already stays as it is, so a file may be taken in twice.
    """
    ids = {one.uid: one.id for one in collections.every(home)}
    form, outcomes, troubles = TypeAdapter(Saved), Counter[str](), []
    with scratch() as folder:
        for number, line in enumerate(_lines(name, file), start=2):
            progress(Step("Taking in the shots", 0, 0))
            try:
                saved = form.validate_json(line)
                (photo := folder / "shot").write_bytes(saved.photo)
                own = ids.get(saved.collection or "")
                outcome = _take_in(home, own, collection, saved, photo)
            except ValidationError:
                troubles.append(f"line {number} is damaged")
            except UnicError as error:
                troubles.append(f"line {number}: {str(error).rstrip('.')}")
            else:
                elsewhere = " in another collection" if own not in (None, collection) else ""
                outcomes[outcome + elsewhere] += 1
    told = [f"{words.count(number, 'shot')} {outcome}" for outcome, number in outcomes.items()]
    said = f"From {name}: {', '.join(told) or 'no shots'}."
    return f"{said} Left out: {words.listing(troubles)}." if troubles else said


def _lines(name: str, file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        if stream.readline(len(HEADER) + 2).strip() != HEADER:
            raise UnicError(f"“{name}” is not a file of shots that a phone has saved.")
        while line := stream.readline(LONGEST_LINE):
            yield line


def _take_in(home: Home, own: int | None, otherwise: int, saved: Saved, photo: Path) -> str:
    collection = own or otherwise
    if saved.route == "remove":
        shots.remove(home, collection, saved.key)
        return "removed"
    if own and saved.plant and browse.plan(home, own).active:
        plants.add_shot(home, own, saved.plant, saved.key, photo)
        return "identified"
    if not (shot := shots.store(home, collection, saved.key, saved.claim, photo)):
        return "removed"
    return "placed" if shot.walk_id else "unplaced"
