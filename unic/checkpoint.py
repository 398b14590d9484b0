"""The one format for a saved model: a folder of JSON and safetensors. See docs/formats.md."""

import dataclasses
import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from safetensors import SafetensorError
from safetensors.numpy import load_file

from unic.calibration import Calibration
from unic.errors import DamagedModel, UnicError
from unic.files import flush, rename, scratch
from unic.photo_files import checksum
from unic.progress import Progress, quiet
from unic.task import Lesson

FORMAT = 1
MANIFEST, TENSORS, CARD = "unic.json", "model.safetensors", "README.md"
NEXT = "unic.next.json"
BACKBONE, REFERENCES = "backbone", "references"
_MEMBER = re.compile(
    r"unic\.json|README\.md|(backbone/)?model\.safetensors|backbone/config\.json"
    r"|references/\d+-\d+\.jpg"
)


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class Manifest:
    method: str
    settings: dict[str, Any]
    backbone: dict[str, Any]  # name, revision, sha256
    preprocessing: int
    cultivars: list[str]
    lessons: list[Lesson]
    calibration: Calibration | None
    checksums: dict[str, str] = field(default_factory=dict)

    @property
    def stages(self) -> list[str]:
        taught = (stage for lesson in self.lessons for _, stage in lesson.taught if stage)
        return list(dict.fromkeys(taught))

    def renamed(self, cultivars: Mapping[str, str], stages: Mapping[str, str]) -> "Manifest":
        lessons = [
            dataclasses.replace(
                lesson, taught=[(label, stage and stages[stage]) for label, stage in lesson.taught]
            )
            for lesson in self.lessons
        ]
        names = [cultivars[name] for name in self.cultivars]
        return dataclasses.replace(self, cultivars=names, lessons=lessons)


_MANIFEST = TypeAdapter(Manifest)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Describe the files in `folder`, with their checksums and a model card."""
    from unic.card import model_card

    names = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*.*")))
    checksums = {name: checksum(folder / name) for name in names if name not in (MANIFEST, CARD)}
    fields = {"unic_format": FORMAT, **vars(manifest), "checksums": checksums}
    text = json.dumps(fields, ensure_ascii=False, default=vars)
    (folder / MANIFEST).write_text(text, encoding="utf-8")
    (folder / CARD).write_text(model_card(manifest), encoding="utf-8")


def replace_model(folder: Path, draft: Path) -> None:
    """Put the model in `draft` in place of the one in `folder`, and touch no other file there.

    Renaming the tensors makes the change. Before that the old description fits them, and after it
    the new one, which waits as `NEXT`. So whenever this is killed, the folder holds a model.
    """
    flush(draft)
    outdated = []
    with suppress(UnicError):
        current, old = _current(folder)
        outdated = [name for name in old.checksums if name != TENSORS]
        rename(current, folder / MANIFEST)
    rename(draft / MANIFEST, folder / NEXT)
    rename(draft / TENSORS, folder / TENSORS)
    rename(folder / NEXT, folder / MANIFEST)
    rename(draft / CARD, folder / CARD)
    for name in outdated:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # Its folder goes with the last file in it.
            (folder / name).parent.rmdir()


def is_model(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() or (folder / NEXT).is_file()


def read_manifest(folder: Path) -> Manifest:
    """Read a saved model's description, and check every file that it names."""
    return _current(folder)[1]


def read_tensors(folder: Path, manifest: Manifest) -> dict[str, np.ndarray]:
    """A model's numbers, checked as far as they can be without its method and backbone."""
    try:
        tensors = load_file(folder / TENSORS)
    except (SafetensorError, TypeError) as error:
        raise DamagedModel(f"{TENSORS} cannot be read ({error})") from error
    for name, values in tensors.items():
        if not np.isfinite(values).all():
            raise DamagedModel(f"{name} holds something that is not a number")
        owner, _, part = name.rpartition(".")
        if part == "counts" and not _are_statistics(tensors, owner):
            raise DamagedModel(f"the parts of {owner} do not fit together")
    counts = tensors.get("frozen.counts")
    if counts is not None and (len(counts) != len(manifest.cultivars) or not counts.all()):
        raise DamagedModel("its numbers do not fit its cultivars")
    return tensors


def _are_statistics(tensors: Mapping[str, np.ndarray], owner: str) -> bool:
    counts, means, scatter = (
        tensors.get(f"{owner}.{part}", np.empty(0)) for part in ("counts", "means", "scatter")
    )
    if means.ndim != 2 or counts.shape != means.shape[:1] or (counts < 0).any():
        return False
    size = means.shape[1]
    return scatter.shape == (size * (size + 1) // 2,)


def _current(folder: Path) -> tuple[Path, Manifest]:
    if not is_model(folder):
        raise UnicError(f"This is not a Unic model: it has no {MANIFEST}.")
    with suppress(DamagedModel):
        return folder / NEXT, _read(folder / NEXT)
    return folder / MANIFEST, _read(folder / MANIFEST)


def _read(file: Path) -> Manifest:
    try:
        text = file.read_bytes()
        if json.loads(text)["unic_format"] > FORMAT:
            raise UnicError("This model was written by a newer Unic. Update Unic to open it.")
        manifest = _MANIFEST.validate_json(text, strict=True)
        _validate(manifest)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DamagedModel(f"{MANIFEST} cannot be read ({place}: {first['msg']})") from error
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise DamagedModel(f"{MANIFEST} cannot be read ({error})") from error
    for name, expected in manifest.checksums.items():
        if not (path := file.parent / name).is_file() or checksum(path) != expected:
            raise DamagedModel(f"{name} is missing or has changed")
    return manifest


@contextmanager
def opened(source: str | Path, progress: Progress = quiet) -> Iterator[Path]:
    """The folder of a model given as a folder, a bundle file or `hf://OWNER/NAME[@REVISION]`."""
    if str(source).startswith("hf://"):
        from unic import hub

        repository, revision = hub.parse(str(source))
        hub.download(repository, revision, [MANIFEST], progress)  # Before gigabytes of another's.
        yield hub.download(repository, revision, None, progress)
    elif Path(source).is_dir():
        yield Path(source)
    elif not Path(source).is_file():
        raise UnicError(f"There is no model at {source}.")
    else:
        with scratch() as folder:
            _unpack(Path(source), folder)
            yield folder


def _unpack(bundle: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(bundle) as archive:
            members = [info for info in archive.infolist() if _MEMBER.fullmatch(info.filename)]
            if sum(info.file_size for info in members) > shutil.disk_usage(folder).free:
                raise UnicError(f"{bundle.name} is larger than the free disk space.")
            archive.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise UnicError(f"{bundle.name} is damaged, or is not a Unic model: {error}.") from error


def _validate(manifest: Manifest) -> None:
    names, sha256 = manifest.cultivars, manifest.backbone["sha256"]
    labels = {label for lesson in manifest.lessons for label, _ in lesson.taught}
    learned = {label for lesson in manifest.lessons for label in lesson.photos.values()}
    if manifest.backbone.keys() != {"name", "revision", "sha256"}:
        raise ValueError("its backbone's description is malformed")
    if not isinstance(manifest.backbone["name"], str):
        raise ValueError("its backbone has no name")
    if not names or len(set(names)) < len(names) or labels | learned != set(range(len(names))):
        raise ValueError("its cultivars do not match its tasks")
    if TENSORS not in manifest.checksums or not all(map(_MEMBER.fullmatch, manifest.checksums)):
        raise ValueError("its list of files is not that of a model")
    if sha256 is not None and not re.fullmatch("[0-9a-f]{64}", sha256):
        raise ValueError("its backbone's checksum is malformed")
