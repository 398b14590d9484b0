"""The table of learners, and the factory that makes one by name."""

import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from unic.errors import DamagedModel, UnicError
from unic.progress import Progress, quiet

if TYPE_CHECKING:
    from torch import nn

    from unic.backbone.devices import Device
    from unic.checkpoint import Manifest
    from unic.encoder.cache import FeatureCache
    from unic.learners.base import Learner

L = TypeVar("L", bound="type[Learner]")
DEFAULT = "instant"
LEARNERS: "dict[str, str | type[Learner]]" = {
    "instant": "unic.learners.instant:Instant",
    "unic": "unic.learners.unic.learner:Unic",
    "facet": "unic.learners.facet.learner:Facet",
}


def learner_class(method: str) -> "type[Learner]":
    if not (found := LEARNERS.get(method)):
        raise UnicError(
            f"There is no method {method!r}. There are: {', '.join(LEARNERS)}. In Python, "
            "`unic.register` adds your own."
        )
    return pkgutil.resolve_name(found) if isinstance(found, str) else found


def name_of(learner: "type[Learner]") -> str:
    """Its own `name`, or else its class's. It inherits none."""
    return vars(learner).get("name", learner.__name__.lower())


def register(learner: L) -> L:
    """Let `create` and `load` know a learner of your own, by its `name` or else its class's."""
    from unic.learners.base import Learner

    if not (isinstance(learner, type) and issubclass(learner, Learner)):
        raise UnicError(f"{learner!r} must be a subclass of unic.learners.base.Learner.")
    name = name_of(learner)
    if isinstance(LEARNERS.get(name), str):
        raise UnicError(f"{name!r} is one of Unic's own methods. Give yours another `name`.")
    learner.name, LEARNERS[name] = name, learner
    return learner


def create(
    method: str = DEFAULT, *, progress: Progress = quiet, device: "Device" = None, **settings: Any
) -> "Learner":
    """A learner that knows nothing yet. `progress` hears of the backbone's download."""
    return learner_class(method).create(progress=progress, device=device, **settings)


def load(
    source: str | Path,
    *,
    backbone: "nn.Module | None" = None,
    progress: Progress = quiet,
    device: "Device" = None,
    cache: "FeatureCache | None" = None,
) -> "Learner":
    """A saved learner, from a folder, a bundle file or `hf://OWNER/NAME[@REVISION]`.

    `backbone` is needed only by a learner that was created with a module of your own.
    """
    from unic import checkpoint

    with checkpoint.opened(source, progress) as folder:
        manifest = checkpoint.read_manifest(folder)
        if manifest.method not in LEARNERS:
            raise UnicError(
                f"Unic has no method {manifest.method!r}, so it cannot use this model. It opens "
                f"those of {', '.join(LEARNERS)}. To test a rival's model from the benchmark, run "
                "`unic bench test`. In Python, `unic.register` adds a method."
            )
        method = learner_class(manifest.method)
        return load_as(
            method, folder, manifest, backbone, progress=progress, device=device, cache=cache
        )


def load_as(
    method: "type[Learner]",
    folder: Path,
    manifest: "Manifest",
    module: "nn.Module | None" = None,
    **options: Any,
) -> "Learner":
    """`options` are `create`'s `progress`, `device` and `cache`."""
    from unic import checkpoint
    from unic.backbone import weights
    from unic.checkpoint import saving

    tensors = checkpoint.read_tensors(folder, manifest)
    for network in (folder / checkpoint.BACKBONE, *folder.glob(f"{checkpoint.NETWORKS}/*")):
        if network.is_dir():
            weights.install(network)
    backbone = manifest.backbone if module is None else module
    settings: dict[str, Any] = manifest.settings | {"backbone": backbone}
    if reserved := settings.keys() & options.keys():
        raise DamagedModel(f"{min(reserved)} is no setting")
    learner = method.create(**options, **settings)
    saving.restore(learner, manifest, tensors)
    return learner
