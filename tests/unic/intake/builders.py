"""Small sources to import."""

import hashlib
import io
from pathlib import Path

import pytest
from PIL import Image

from unic.intake import Intake, Known, Options, Question, read
from unic.names import name_key


def photo(seed: str) -> bytes:
    """A tiny PNG that is the same for the same seed, and otherwise different."""
    data = io.BytesIO()
    Image.frombytes("L", (8, 4), hashlib.sha256(seed.encode()).digest()).save(data, "PNG")
    return data.getvalue()


def folder(root: Path, *photos: str, files: dict[str, bytes | str] | None = None) -> Path:
    for name, data in ({name: photo(name) for name in photos} | (files or {})).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return root


def upload(root: Path, *photos: str, files: dict[str, bytes] | None = None) -> dict[str, Path]:
    """Files as a browser sends them: their names say nothing about where they are kept."""
    contents = {name: photo(name) for name in photos} | (files or {})
    folder(root, files={str(number): data for number, data in enumerate(contents.values())})
    return {name: root / str(number) for number, name in enumerate(contents)}


def known(cultivars: str = "", stages: str = "") -> Known:
    return Known(*({name_key(name): name for name in text.split()} for text in (cultivars, stages)))


def asked(source: Path, *given) -> Question:
    with pytest.raises(Question) as raised:
        read(source, source, *given)
    return raised.value


def answered(source: Path, flag: str) -> Intake:
    """What is read after one of the answers that the source's question offers."""
    [choice] = (one for one in asked(source).choices if flag in one.flag)
    return read(source, source, choice.applied(Options()))


def labels(intake: Intake) -> list[tuple[str, str | None]]:
    return [(entry.cultivar, entry.stage) for entry in intake.entries]


def reasons(intake: Intake) -> dict[str, str]:
    return {item.name: item.reason for item in intake.left_out}
