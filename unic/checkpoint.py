"""The one format for a saved model: a folder of JSON and safetensors. See docs/formats.md."""

import dataclasses
import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from unic.calibration import Calibration
from unic.errors import UnicError
from unic.photo_files import checksum
from unic.progress import Progress, quiet
from unic.task import Lesson

FORMAT = 1
MANIFEST, TENSORS, CARD = "unic.json", "model.safetensors", "README.md"
BACKBONE, REFERENCES = "backbone", "references"
_MEMBER = re.compile(
    r"unic\.json|README\.md|(backbone/)?model\.safetensors|backbone/config\.json"
    r"|references/\d+-\d+\.jpg"
)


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


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Describe the files in `folder`, with their checksums and a model card."""
    from unic.card import model_card

    names = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*.*")))
    checksums = {name: checksum(folder / name) for name in names if name not in (MANIFEST, CARD)}
    fields = {"unic_format": FORMAT, **vars(manifest), "checksums": checksums}
    text = json.dumps(fields, ensure_ascii=False, default=vars)
    (folder / MANIFEST).write_text(text, encoding="utf-8")
    (folder / CARD).write_text(model_card(manifest), encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    """Read a saved model's description, and check every file that it names."""
    if not (folder / MANIFEST).is_file():
        raise UnicError(f"This is not a Unic model: it has no {MANIFEST}.")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields.pop("unic_format") > FORMAT:
            raise UnicError("This model was written by a newer Unic. Update Unic to open it.")
        fields["lessons"] = [Lesson(**lesson) for lesson in fields["lessons"]]
        fields["calibration"] = fields["calibration"] and Calibration(**fields["calibration"])
        manifest = Manifest(**fields)
        _validate(manifest)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(f"{MANIFEST} cannot be read ({error})") from error
    for name, expected in manifest.checksums.items():
        if not (folder / name).is_file() or checksum(folder / name) != expected:
            raise damaged(f"{name} is missing or has changed")
    return manifest


def damaged(cause: str) -> UnicError:
    return UnicError(f"This model is damaged: {cause}. Get a new copy of it.")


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
    elif not Path(source).exists():
        raise UnicError(f"There is no model at {source}.")
    else:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            _unpack(Path(source), Path(folder))
            yield Path(folder)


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
    texts = [manifest.method, manifest.backbone["name"], *names, *manifest.stages]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("a name is not text")
    if not isinstance(manifest.settings, dict) or not isinstance(manifest.preprocessing, int):
        raise ValueError("its settings are malformed")
    if manifest.backbone.keys() != {"name", "revision", "sha256"}:
        raise ValueError("its backbone's description is malformed")
    if not names or labels != set(range(len(set(names)))) or len(labels) != len(names):
        raise ValueError("its cultivars do not match its tasks")
    if TENSORS not in manifest.checksums or not all(map(_MEMBER.fullmatch, manifest.checksums)):
        raise ValueError("its list of files is not that of a model")
    if sha256 is not None and not re.fullmatch("[0-9a-f]{64}", sha256):
        raise ValueError("its backbone's checksum is malformed")
