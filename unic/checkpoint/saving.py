"""From a model in memory to its folder, and back."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from unic.backbone.devices import TURN
from unic.checkpoint.folder import is_model, replace_model, write_manifest
from unic.checkpoint.manifest import TENSORS, Manifest
from unic.errors import DamagedModel, UnicError
from unic.files.staging import STAGING, scratch
from unic.samples import write_leaves
from unic.scoring.scorer import Scorer
from unic.scoring.scores import score
from unic.task import Photo


class Model(Scorer, Protocol):
    name: ClassVar[str]
    settings: Any

    def state(self) -> dict[str, Tensor]: ...

    def restore(self, state: Mapping[str, Tensor]) -> None: ...


def save(model: Model, folder: Path) -> None:
    if not model.lessons:
        raise UnicError("There is nothing to save: this learner has learned no task.")
    others = (path for path in folder.glob("*") if not path.name.startswith(STAGING))
    if not is_model(folder) and (folder.is_file() or any(others)):
        raise UnicError(f"{folder} holds something other than a model. Save elsewhere.")
    pipeline = model.encoder.pipeline
    manifest = Manifest(
        method=model.name,
        settings=dataclasses.asdict(model.settings),
        backbone=pipeline.backbones[0],
        preprocessing=pipeline.preprocessing,
        cultivars=list(model.cultivars),
        lessons=model.lessons,
        calibration=model.calibration,
        features=pipeline,
    )
    with TURN:
        tensors = {name: value.cpu().contiguous() for name, value in model.state().items()}
    folder.mkdir(parents=True, exist_ok=True)
    with scratch(folder) as draft:
        # safetensors' own writer would let nobody but its owner read the file.
        (draft / TENSORS).write_bytes(safetensors.torch.save(tensors))
        write_manifest(draft, manifest)
        replace_model(folder, draft)


def restore(model: Model, manifest: Manifest, tensors: Mapping[str, np.ndarray]) -> None:
    """Give a new model, made with the manifest's settings, what the saved one had learned."""
    if odd := manifest.features.differences(model.encoder.pipeline):
        raise DamagedModel(f"its features differ from its settings in {', '.join(odd)}")
    model.labels = {name: label for label, name in enumerate(manifest.cultivars)}
    model.lessons, model.calibration = manifest.lessons, manifest.calibration
    try:
        with TURN:
            model.restore({name: torch.tensor(value) for name, value in tensors.items()})
        if model.traits.keeps_statistics and len(model.frozen.counts) != len(model.labels):
            raise KeyError("frozen.counts")
    except (KeyError, RuntimeError) as error:
        raise DamagedModel(f"its numbers do not fit its method ({error})") from error


def prove(model: Scorer) -> None:
    """Score one generated leaf, which shows numbers that do not work together."""
    with scratch() as folder:
        [path] = write_leaves(folder, [0], [0], size=64)
        try:
            [scored] = score(model, [Photo(path, model.cultivars[0])])
        except (RuntimeError, IndexError) as error:
            raise DamagedModel(f"it cannot score a leaf ({error})") from error
    if scored.scores.shape[1] != len(model.labels) or not np.isfinite(scored.scores).all():
        raise DamagedModel("its scores do not fit its cultivars")
