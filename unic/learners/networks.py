"""Getting the networks that a new learner's settings ask for."""

import warnings
from dataclasses import replace
from pathlib import Path

from torch import nn

from unic.backbone import weights
from unic.backbone.devices import Device
from unic.backbone.loader import load_backbone
from unic.backbone.vit import Backbone
from unic.backbone.weights import Origin
from unic.encoder.pipeline import vit_size
from unic.errors import Cancelled, UnicError
from unic.progress import Progress
from unic.settings import COMPANION, Settings

LACKS_COMPANION = (
    f"The second network, {COMPANION}, is not on this computer and could not be downloaded. This "
    "model does without it, and is less accurate. Get it with `unic backbone`, or install its "
    "folder with `unic backbone FOLDER`."
)


def can_have_companion(progress: Progress) -> bool:
    try:
        weights.fetch(COMPANION, progress=progress)
    except Cancelled:
        raise
    except UnicError:
        return False
    return True


def load(
    settings: Settings,
    backbone: str | Path | Origin | nn.Module | None,
    needs_companion: bool,
    progress: Progress,
    device: Device,
) -> tuple[Settings, Backbone]:
    """The backbone, and the settings as they can be met on this computer."""
    alone = settings.companion == "none"
    if not alone and needs_companion:
        weights.fetch(COMPANION, progress=progress)
    elif not alone and not can_have_companion(progress):
        weights.fetch(settings.backbone, progress=progress)  # To lack this too is an error.
        warnings.warn(LACKS_COMPANION, stacklevel=3)
        settings = replace(settings, companion="none")
    source = str(backbone) if isinstance(backbone, Path) else backbone
    network = load_backbone(
        settings.backbone if source is None else source, vit_size(settings), progress, device
    )
    return replace(settings, backbone=network.origin.name), network
