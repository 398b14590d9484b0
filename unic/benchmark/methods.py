"""Methods and presets by name."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from unic.errors import UnicError
from unic.learners import LEARNERS


@dataclass(frozen=True)
class Method:
    learner: str | type  # A class, or its module:Class.
    settings: Mapping[str, Any] = field(default_factory=dict)
    paper: str = "unic"  # Whose recipe `--preset paper` takes.
    joint: bool = False  # Learns all the tasks at once.


_UNIC, _FACET, _REFERENCES = LEARNERS["unic"], LEARNERS["facet"], "unic.benchmark.references"
_RIVALS = "unic.benchmark.rivals"
_KEYS = {"routing": "keys", "head": "linear"}
_SHARED = {"routing": "none", "head": "linear"}
_L2P = {"deep_keys": False, "prompts": 4, "prompt_length": 5, "adaptation": "none"}

METHODS = {
    "instant": Method(LEARNERS["instant"]),
    "unic-paper": Method(_UNIC, _KEYS),
    "unic-v": Method(_UNIC, _KEYS | {"share_prompts": False}),
    "unic-h": Method(_UNIC, _SHARED),
    "unic-without-aca": Method(_UNIC, _KEYS | {"adaptation": "none"}),
    "unic-untuned": Method(_UNIC, _KEYS | {"adaptation": "none", "learning_rate": 0}),
    "first-prompts": Method(
        f"{_REFERENCES}:FirstPrompts", _SHARED | {"adaptation": "none", "momentum": 0}
    ),
    "l2p++": Method(_UNIC, _KEYS | _L2P | {"share_prompts": False}),
    "facet-paper": Method(_FACET, {"routing": "entropy", "head": "linear"}, "facet"),
    "unic-hybrid": Method(_UNIC),
    "facet-hybrid": Method(_FACET, paper="facet"),
    "nearest-mean": Method(f"{_REFERENCES}:NearestMean"),
    "sequential": Method(
        f"{_REFERENCES}:Sequential", _SHARED | {"adaptation": "none", "momentum": 0}
    ),
    "joint": Method(_UNIC, _SHARED, joint=True),
    "finetune": Method(f"{_RIVALS}.finetune:Finetune", joint=True),
    "ranpac": Method(f"{_RIVALS}.ranpac:RanPac"),
    "fecam": Method(f"{_RIVALS}.fecam:FeCam"),
    "dualprompt": Method(f"{_RIVALS}.dualprompt:DualPrompt"),
    "l2p": Method(f"{_RIVALS}.l2p:L2P"),
    "s-prompts": Method(f"{_RIVALS}.sprompts:SPrompts"),
    "coda-prompt": Method(f"{_RIVALS}.coda:CodaPrompt"),
}

_PLAIN = {"quality": "plain", "holdout": 0}
_SHORT: dict[str, Any] = {
    "backbone": "dinov2-small",
    "image_size": 112,
    "epochs": 6,
    "batch_size": 16,
}
_PAPERS = {"batch_size": 16, "scales": "paper"}
_RECIPES: dict[str, dict[str, Any]] = {
    "unic": {
        "backbone": "vit-base-in21k",
        "image_size": 384,
        "epochs": 160,
        "momentum": 0.9999,
        "head_learning_rate": 0.03,
    },
    # FACET was run in LAMDA-PILOT, whose ViT-B/16 from ImageNet-21k is not Google's original.
    "facet": {
        "backbone": "vit_base_patch16_224.augreg_in21k",
        "image_size": 224,
        "epochs": 20,
        "width": 384,
    },
}
PRESETS = ("short", "paper")
SHORT_SEQUENCE = 20  # tasks. FACET's paper has its ensemble up to here.
CODA_COMPONENTS = 100  # CODA-Prompt's paper shares these out among the tasks.


def find(name: str | type, preset: str | None) -> tuple[str, Method]:
    """A method, and the name that tables give it. `unic` and `facet` follow the preset."""
    if not isinstance(name, str):
        return getattr(name, "__name__", repr(name)), Method(name)
    if name in ("unic", "facet"):
        name += "-paper" if preset == "paper" else "-hybrid"
    if name not in METHODS | LEARNERS and ":" not in name:
        raise UnicError(f"There is no method {name!r}. Give {', '.join(METHODS)} or module:Class.")
    return name, METHODS.get(name) or Method(LEARNERS.get(name, name))


def learner_of(method: Method) -> Any:
    from unic.learners.base import Learner

    try:
        named = isinstance(method.learner, str)
        found = pkgutil.resolve_name(str(method.learner)) if named else method.learner
    except (ImportError, AttributeError, ValueError) as error:
        raise UnicError(f"Cannot import {method.learner}: {error}. Is it on PYTHONPATH?") from error
    if not (isinstance(found, type) and issubclass(found, Learner)):
        raise UnicError(f"{method.learner} must be a subclass of unic.learners.base.Learner.")
    return found


def settings_for(
    method: Method, preset: str | None, own: Mapping[str, Any], tasks: int = 1
) -> dict[str, Any]:
    """The preset's settings that this learner has, then the method's, then the user's own."""
    recipe = {None: {}, "short": _SHORT, "paper": _PAPERS | _RECIPES[method.paper]}[preset]
    if preset == "paper":
        recipe = recipe | {"ensemble": tasks <= SHORT_SEQUENCE}
        recipe = recipe | {"components": max(1, CODA_COMPONENTS // tasks)}
    known = learner_of(method).Settings.__dataclass_fields__
    offered = {key: value for key, value in (_PLAIN | recipe).items() if key in known}
    return offered | dict(method.settings) | dict(own)
