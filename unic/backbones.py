"""One loader for a frozen backbone: by our name, from a folder, by timm's name, or as a module."""

import copy
from functools import lru_cache
from pathlib import Path
from typing import Any

import timm
from safetensors import SafetensorError
from timm.models.vision_transformer import VisionTransformer
from torch import nn

from unic import weights
from unic.conversion import convert
from unic.devices import best_device
from unic.errors import UnicError
from unic.progress import Progress, quiet
from unic.vit import Backbone, Origin

MODULE = "module"
"""The name under which a model records a backbone that was given as a module."""


def origin_of(name: str) -> Origin:
    """Check a backbone's name, and pin it to exact weights. A folder is installed."""
    if published := weights.BACKBONES.get(name):
        return Origin(name, published.revision, published.sha256)
    if Path(name).is_dir():
        return Origin(Path(name).resolve().name, sha256=weights.install(Path(name)))
    if ":" not in name and timm.is_model(name):
        return Origin(name)
    raise UnicError(
        f"There is no backbone {name!r}. Give {', '.join(weights.BACKBONES)}, the name of a timm "
        "ViT, or a folder with config.json and model.safetensors."
    )


def load_backbone(
    source: str | Origin | nn.Module, image_size: int, progress: Progress = quiet
) -> Backbone:
    if isinstance(source, nn.Module):
        return _from_timm(copy.deepcopy(source), image_size, Origin(MODULE))
    origin = origin_of(source) if isinstance(source, str) else source
    if origin.name == MODULE:
        raise UnicError("This model's backbone was given as a module: pass it as `backbone=`.")
    if origin.sha256:
        return _from_folder(weights.fetch(origin.name, origin.sha256, progress), image_size, origin)
    try:
        vit = timm.create_model(origin_of(origin.name).name, pretrained=True, num_classes=0)
    except (OSError, RuntimeError) as error:
        raise UnicError(f"timm could not fetch {origin.name}: {error}") from error
    return _from_timm(vit, image_size, origin)


@lru_cache(maxsize=2)  # Frozen, so every model in this process can share it.
def _from_folder(folder: Path, image_size: int, origin: Origin) -> Backbone:
    try:
        return convert(folder, image_size, origin).to(best_device())
    except (KeyError, ValueError, RuntimeError, SafetensorError) as error:
        raise UnicError(
            f"The backbone in {folder} is damaged, or is no DINOv2 or ViT model: {error}"
        ) from error


def _from_timm(vit: Any, image_size: int, origin: Origin) -> Backbone:
    if not isinstance(vit, VisionTransformer) or vit.cls_token is None:
        raise UnicError("A backbone must be a timm VisionTransformer with a CLS token.")
    vit.set_input_size(img_size=(image_size, image_size))
    config = timm.data.resolve_model_data_config(vit)
    return Backbone(vit, config["mean"], config["std"], origin).to(best_device())
