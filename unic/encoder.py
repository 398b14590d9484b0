"""From photos to what learners take: leaves cut out, and their frozen features, cached."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from unic import views
from unic.cutouts import Cutouts, cut_out
from unic.devices import exactly, is_out_of_memory
from unic.errors import UnicError, UnreadableImage
from unic.files import staged
from unic.loading import ahead, batched, in_turns
from unic.settings import Settings
from unic.task import Photo
from unic.vit import Backbone

PREPROCESSING = 1
"""Raised whenever the same photo would give other features, which outdates the cache."""


@dataclass(frozen=True)
class Specimen:
    """One photo as far as it was read. Of an unreadable one there is only the `problem`."""

    photo: Photo
    cutouts: Cutouts | None = None
    features: Tensor = torch.empty(0)  # (leaves, views, feature size)  # noqa: RUF009
    problem: str | None = None

    @property
    def pixels(self) -> Tensor:
        assert self.cutouts is not None
        return torch.from_numpy(self.cutouts.pixels)

    @property
    def leaves(self) -> int:
        return len(self.features if self.cutouts is None else self.cutouts.pixels)


class Encoder:
    def __init__(self, backbone: Backbone, settings: Settings) -> None:
        assert settings.quality and settings.image_size
        self.backbone = backbone
        self.size = settings.image_size
        self.find_leaves = bool(settings.find_leaves)
        self.teaching = views.TEACHING[settings.quality]
        self.identifying = self.teaching[: views.IDENTIFYING[settings.quality]]
        self.cache: Path | None = None
        self._latest: Specimen | None = None  # Who asks about a photo wants to see its leaves next.
        weights = (backbone.origin.sha256 or backbone.origin.name)[:32]
        framing = "leaves" if self.find_leaves else "whole"
        self._shelf = f"{PREPROCESSING}-{weights}-{self.size}-{framing}-{settings.quality}"
        # A CPU is quickest while the tokens stay in its cache, and is then soon cancelled too.
        # Apple's GPU shares the computer's memory, and swaps where it should refuse.
        images = {"cuda": 128, "mps": 16}.get(backbone.device.type, 4)
        self._batch = max(1, images * 224**2 // self.size**2)

    def read(
        self,
        photos: Iterable[Photo],
        views: Sequence[views.View] = (),
        *,
        pixels: bool = False,
        size: int | None = None,
        strict: bool = True,
    ) -> Iterator[list[Specimen]]:
        """Batches of photos with the features of `views`, in order.

        A photo whose features are cached is opened only for its `pixels`. An unreadable one is
        an error if `strict`.
        """

        def load(photo: Photo) -> Specimen:
            try:
                features = self._cached(photo, len(views))
                if len(features) and not pixels:
                    return Specimen(photo, features=features)
                cutouts = cut_out(photo.path, size or self.size, self.find_leaves)
                return Specimen(photo, cutouts, features)
            except (UnreadableImage, OSError) as error:
                if strict:
                    raise UnicError(f"Cannot read {photo.path}: {error}") from error
                return Specimen(photo, problem=str(error))

        on_cpu = self.backbone.device.type == "cpu"
        loaded = in_turns(load, photos) if on_cpu else ahead(load, photos, 2 * self._batch)
        for batch in batched(loaded, self._batch):
            self._latest = batch[-1] if pixels and not size else None
            yield self._complete(batch, views)

    def specimens(self, photos: Iterable[Photo], views: Sequence[views.View]) -> Iterator[Specimen]:
        return (specimen for batch in self.read(photos, views) for specimen in batch)

    def is_cached(self, photo: Photo) -> bool:
        return len(self._cached(photo, len(self.teaching))) > 0

    def remember(self, photo: Photo, features: Tensor) -> None:
        """Cache a photo's features, (leaves, views, feature size), if there is a cache."""
        if self.cache:
            entry = staged(self._entry(photo), durable=False)
            # A cache that cannot be written costs time, and nothing else.
            with contextlib.suppress(OSError), entry as draft, draft.open("wb") as stream:
                np.save(stream, features.half().numpy())

    def by_likeness(self, photos: Sequence[Photo], query: Photo) -> list[Photo]:
        """`photos`, the nearest to `query` first. Only cached features are used, so it is quick."""
        target = self._cached(query, 1)

        def distance(photo: Photo) -> float:
            features = self._cached(photo, 1)
            if not len(features) or not len(target):
                return math.inf
            return float(torch.cdist(features[:, 0], target[:, 0]).min())

        return sorted(photos, key=distance)

    def as_seen(self, photo: Photo) -> list[Image.Image]:
        """Each of a photo's leaves as the backbone is given it."""
        if not ((specimen := self._latest) and specimen.photo is photo and specimen.cutouts):
            specimen = Specimen(photo, cut_out(photo.path, self.size, self.find_leaves))
        images = views.render(specimen.pixels, views.View()).mul(255).byte().permute(0, 2, 3, 1)
        return [Image.fromarray(image) for image in images.numpy()]

    @torch.no_grad()
    def apply(
        self,
        function: Callable[[Tensor, slice], Tensor],
        pixels: Tensor,
        chosen: Sequence[views.View],
    ) -> Tensor:
        """`function(images, which leaves)` on each view of each leaf: (leaves, views, ...)."""

        def outputs(which: slice) -> Tensor:
            part = pixels[which].to(self.backbone.device)
            return torch.stack([function(views.render(part, view), which) for view in chosen], 1)

        return self.in_parts(outputs, len(pixels))

    def in_parts(self, function: Callable[[slice], Tensor], count: int) -> Tensor:
        """`function` over `count` leaves, as many at a time as the device's memory holds."""
        results: list[Tensor] = []
        start = 0
        while start < count:
            which = slice(start, start + self._batch)
            try:
                with exactly():
                    results.append(function(which).float().cpu())
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if self._batch == 1:
                    raise UnicError(OUT_OF_MEMORY) from None
                self._batch //= 2
                continue
            start = which.stop
        return torch.cat(results)

    def _complete(self, batch: list[Specimen], chosen: Sequence[views.View]) -> list[Specimen]:
        missing = [i for i, one in enumerate(batch) if not one.problem and not len(one.features)]
        if not chosen or not missing:
            return batch
        pixels = torch.cat([batch[i].pixels for i in missing])
        # Rounded as the cache rounds them, so that no answer depends on what was cached.
        features = self._frozen(pixels, chosen).half()
        for i, own in zip(missing, features.split([batch[i].leaves for i in missing]), strict=True):
            batch[i] = replace(batch[i], features=own.float())
            self.remember(batch[i].photo, own)
        return batch

    def _frozen(self, pixels: Tensor, chosen: Sequence[views.View]) -> Tensor:
        if len(pixels) * len(chosen) > self._batch:
            return self.apply(lambda x, _: self.backbone(x).features, pixels, chosen)
        # The views of a single photo are a tenth quicker as one batch.
        with exactly():
            images = torch.cat([views.render(pixels.to(self.backbone.device), v) for v in chosen])
        features = self.in_parts(lambda which: self.backbone(images[which]).features, len(images))
        return features.unflatten(0, (len(chosen), -1)).transpose(0, 1).contiguous()

    def _cached(self, photo: Photo, count: int) -> Tensor:
        if self.cache and count:
            with contextlib.suppress(OSError):
                features = read_entry(self._entry(photo))
                size = self.backbone.feature_size
                if (
                    features is not None
                    and features.shape[1] >= count
                    and features.shape[2] == size
                ):
                    return torch.from_numpy(features[:, :count]).float()
        return torch.empty(0)

    def _entry(self, photo: Photo) -> Path:
        assert self.cache
        return self.cache / self._shelf / photo.digest[:2] / f"{photo.digest}.npy"


def read_entry(path: Path) -> np.ndarray | None:
    """Cached features, or None if they are missing or damaged, and must be computed again."""
    try:
        features = np.load(path)
    except Exception:  # NumPy has many ways to refuse a header.
        return None
    if features.dtype != np.float16 or features.ndim != 3 or not features.size:
        return None
    blank = (features == 0).mean(axis=2).max() > 0.1  # as a power failure leaves a page
    return None if blank or not np.isfinite(features).all() else features


OUT_OF_MEMORY = (
    "The GPU ran out of memory, even with one photo at a time. Close other programs that use it, "
    "or choose the quick quality, a smaller image_size or the backbone dinov2-small."
)
