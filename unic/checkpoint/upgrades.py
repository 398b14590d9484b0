"""What earlier formats lack. A model gets it as it is read, so no other code knows of them."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from unic.backbone.weights import Origin
from unic.encoder.pipeline import Pipeline
from unic.errors import UnicError
from unic.settings import Settings

Description = dict[str, Any]  # `unic.json`, parsed but not yet checked
_SHOW_GRADIENT_STEPS = {"head", "routing", "epochs", "holdout", "mixed_precision"}  # settings


def upgraded(old: Description) -> Description:
    """A description in format 1 or 2, as the present format would have it.

    The steps go by what is missing, since a model of format 1 was exported as format 2 unchanged.
    """
    description = old
    for step in (_with_all_settings, _with_features, _without_thresholds):
        description = step(description)
    return description


def with_later_tensors(tensors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Adapted scales brought two tensors, which are empty at the first release's scales."""
    later = {}
    if "homes" in tensors:  # Every learner that takes gradient steps has these.
        later["standard"] = np.zeros(0, np.float32)
    if "pool.latest" in tensors:
        later["pool.start"] = tensors["pool.latest"][:0]
    return later | tensors


def _with_all_settings(description: Description) -> Description:
    """What the first release did, before there was a setting for it."""
    first = {
        "preprocessing": description["preprocessing"],
        "features": "depths",
        "companion": "none",
    }
    settings = description["settings"]
    if _SHOW_GRADIENT_STEPS.issubset(settings):
        first["scales"] = "first"
    return description | {"settings": first | settings}


def _with_features(description: Description) -> Description:
    if description.get("features"):
        return description
    names = {field.name for field in fields(Settings)}
    shared = {name: value for name, value in description["settings"].items() if name in names}
    try:
        settings = Settings.parse(shared).resolve(gpu=False)
    except UnicError as error:
        raise ValueError(str(error)) from error
    pipeline = Pipeline.of(settings, Origin(**description["backbone"]))
    return description | {"features": asdict(pipeline)}


def _without_thresholds(description: Description) -> Description:
    """They were fitted on no stranger, so only their limit for another crop's leaf still holds."""
    elsewhere = (description["calibration"] or {}).get("elsewhere")
    familiarity = elsewhere and elsewhere["foreign_below"]
    return description | {"calibration": {"foreign_from": 1 / familiarity if familiarity else None}}
