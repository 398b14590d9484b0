"""One loader for a frozen backbone: by our name, from a folder, by timm's name, or as a module."""

import copy
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import nn

from unic.backbone import devices, weights
from unic.backbone.conversion import convert
from unic.backbone.convnext import ConvNeXt
from unic.backbone.vit import Backbone
from unic.backbone.weights import Origin
from unic.errors import UnicError
from unic.progress import Progress, quiet

MODULE = "module"
"""The name under which a model records a backbone that was given as a module."""


def origin_of(name: str) -> Origin:
    """Check a backbone's name, and pin it to exact weights. A folder is installed."""
    if name in weights.BACKBONES:
        return weights.pinned(name)
    if Path(name).is_dir():
        return Origin(Path(name).resolve().name, sha256=weights.install(Path(name)))
    import timm

    if ":" not in name and timm.is_model(own := name.removeprefix("timm/")):
        return Origin(own)
    raise UnicError(
        f"There is no backbone {name!r}. Give {', '.join(weights.BACKBONES)}, the name of a timm "
        "ViT, or a folder with config.json and model.safetensors."
    )


def load_backbone(
    source: str | Origin | nn.Module,
    image_size: int,
    progress: Progress = quiet,
    device: devices.Device = None,
) -> Backbone:
    device = devices.choose(device)
    if isinstance(source, nn.Module):
        return devices.placed(_from_timm(copy.deepcopy(source), image_size, Origin(MODULE)), device)
    origin = origin_of(source) if isinstance(source, str) else source
    if origin.name == MODULE:
        raise UnicError("This model's backbone was given as a module: pass it as `backbone=`.")
    if origin.sha256:
        folder = weights.fetch(origin.name, origin.sha256, progress)
        return _from_folder(folder, image_size, origin, device)
    vit = _fetched_by_timm(origin_of(origin.name).name)
    return devices.placed(_from_timm(vit, image_size, origin), device)


def _fetched_by_timm(name: str) -> nn.Module:
    import timm
    from huggingface_hub import constants

    from unic.files.hub import MIRROR

    try:
        return timm.create_model(name, pretrained=True, num_classes=0)
    except (OSError, RuntimeError) as error:
        raise UnicError(
            f"timm could not fetch {name} ({error}). {MIRROR} To bring it by hand, copy the "
            f"config.json and model.safetensors of the Hub's timm/{name} into a folder, and give "
            "that as the backbone. For a model that is already trained, use the name once on "
            "another computer, and copy its folder from that one's Hugging Face cache into "
            f"{constants.HF_HUB_CACHE}."
        ) from error


@lru_cache(maxsize=2)  # Frozen, so every model in this process can share it.
def _from_folder(folder: Path, image_size: int, origin: Origin, device: torch.device) -> Backbone:
    try:
        backbone = _read(folder, image_size, origin)
    except (KeyError, ValueError, RuntimeError, SafetensorError) as error:
        raise UnicError(
            f"The backbone in {folder} is damaged, or is no DINOv2 or ViT model: {error}"
        ) from error
    return devices.placed(backbone, device)


def _read(folder: Path, image_size: int, origin: Origin) -> Backbone:
    """From the layout of timm, whose files name an `architecture`, or that of `transformers`."""
    if "architecture" not in json.loads((folder / "config.json").read_bytes()):
        return convert(folder, image_size, origin)
    import timm

    vit = timm.create_model(f"local-dir:{folder}", pretrained=True, num_classes=0)
    return _from_timm(vit, image_size, origin)


@lru_cache(maxsize=1)
def load_companion(origin: Origin, device: torch.device) -> ConvNeXt:
    folder = weights.fetch(origin.name, origin.sha256)
    try:
        network = ConvNeXt(folder)
    except (KeyError, ValueError, RuntimeError, SafetensorError) as error:
        raise UnicError(f"The backbone in {folder} is damaged: {error}") from error
    return devices.placed(network, device)


def _from_timm(vit: Any, image_size: int, origin: Origin) -> Backbone:
    from timm.data import resolve_model_data_config
    from timm.models.vision_transformer import VisionTransformer

    if not isinstance(vit, VisionTransformer) or vit.cls_token is None:
        raise UnicError("A backbone must be a timm VisionTransformer with a CLS token.")
    vit.set_input_size(img_size=(image_size, image_size))
    config = resolve_model_data_config(vit)
    return Backbone(vit, config["mean"], config["std"], origin)
