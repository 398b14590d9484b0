"""A saved model's description, `unic.json`."""

import dataclasses
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from unic.accessions import Accession
from unic.backbone.weights import Origin
from unic.checkpoint.upgrades import upgraded
from unic.encoder.pipeline import Pipeline
from unic.errors import DamagedModel, UnicError
from unic.scoring.evidence.calibration import Calibration
from unic.settings import PREPROCESSING
from unic.task import Lesson

FORMAT = 3
MANIFEST, TENSORS, CARD = "unic.json", "model.safetensors", "README.md"
NEXT = "unic.next.json"
BACKBONE, NETWORKS, REFERENCES = "backbone", "networks", "references"
MEMBER = re.compile(
    r"unic\.json|README\.md|(backbone/)?model\.safetensors|backbone/config\.json"
    r"|networks/\w[\w.-]*/(model\.safetensors|config\.json)|references/\d+-\d+\.jpg"
)


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class Manifest:
    method: str
    settings: dict[str, Any]
    backbone: Origin
    preprocessing: int
    cultivars: list[str]
    lessons: list[Lesson]
    calibration: Calibration
    features: Pipeline
    accessions: dict[str, Accession] = field(default_factory=dict)  # By cultivar, in a bundle.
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
        accessions = {cultivars[name]: one for name, one in self.accessions.items()}
        return dataclasses.replace(self, cultivars=names, lessons=lessons, accessions=accessions)

    def as_json(self) -> str:
        return json.dumps({"unic_format": FORMAT, **vars(self)}, ensure_ascii=False, default=vars)


_MANIFEST = TypeAdapter(Manifest)


def parse(text: bytes) -> Manifest:
    try:
        description = json.loads(text)
        if description["unic_format"] > FORMAT or description["preprocessing"] > PREPROCESSING:
            raise UnicError("This model was written by a newer Unic. Update Unic to open it.")
        if description["unic_format"] < FORMAT:
            text = json.dumps(upgraded(description)).encode()
        manifest = _MANIFEST.validate_json(text, strict=True)
        _validate(manifest)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DamagedModel(f"{MANIFEST} cannot be read ({place}: {first['msg']})") from error
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedModel(f"{MANIFEST} cannot be read ({error})") from error
    return manifest


def _validate(manifest: Manifest) -> None:
    names, sha256 = manifest.cultivars, manifest.backbone.sha256
    taught = {label for lesson in manifest.lessons for label, _ in lesson.taught}
    learned = {label for lesson in manifest.lessons for label in lesson.photos.values()}
    if not names or len(set(names)) < len(names) or taught | learned != set(range(len(names))):
        raise ValueError("its cultivars do not match its tasks")
    if not set(manifest.calibration.covered) <= taught:
        raise ValueError("its calibration covers cultivars that it lacks")
    if not manifest.accessions.keys() <= set(names):
        raise ValueError("it has records of cultivars that it lacks")
    if TENSORS not in manifest.checksums or not all(map(MEMBER.fullmatch, manifest.checksums)):
        raise ValueError("its list of files is not that of a model")
    if sha256 is not None and not re.fullmatch("[0-9a-f]{64}", sha256):
        raise ValueError("its backbone's checksum is malformed")
