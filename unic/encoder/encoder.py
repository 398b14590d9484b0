"""From photos to what learners take: leaves cut out, and their frozen features."""

import copy
import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from unic.backbone.devices import batch_size, exactly, is_out_of_memory
from unic.backbone.vit import Backbone, Output
from unic.encoder import sampling
from unic.encoder.batches import ahead, batched, in_turns
from unic.encoder.cache import FeatureCache
from unic.encoder.describers import describer_of
from unic.encoder.outliner import LACKING, Outliner
from unic.encoder.pipeline import Pipeline
from unic.encoder.sampling import EVERY_PHOTO, Sample
from unic.errors import UnicError, UnreadableImage
from unic.files.staging import scratch, staged
from unic.leaves import views
from unic.leaves.cutouts import Cutouts, cut_out
from unic.leaves.decoder import check_file
from unic.progress import Progress, quiet
from unic.task import Photo

OUT_OF_MEMORY = (
    "The GPU ran out of memory, even with one photo at a time. Close other programs that use it, "
    "or choose the quick quality, a smaller image_size or the backbone dinov2-small."
)


@dataclass(frozen=True)
class Specimen:
    """One photo as far as it was read. Of an unreadable one there is only the `problem`."""

    photo: Photo
    cutouts: Cutouts | None = None
    features: Tensor = torch.empty(0)  # (leaves, views, feature size)  # noqa: RUF009
    problem: str | None = None
    degraded: bool = False  # Whether `features` are of a view as another camera would show it.
    stands_for: float = 1  # As a `Sample` says. If 0, the last view only repeats the others' mean.

    @property
    def rows(self) -> Tensor:
        """The teaching views as sums take them, with a sampled view's scatter weighted."""
        if self.stands_for in (0, 1):
            return self.features
        clean, degraded = self.features[:, :-1], self.features[:, -1:]
        middle = clean.mean(dim=1, keepdim=True)
        return torch.cat([clean, middle + math.sqrt(self.stands_for) * (degraded - middle)], dim=1)

    @property
    def pixels(self) -> Tensor:
        assert self.cutouts is not None
        return torch.from_numpy(self.cutouts.pixels)

    def seen_as(self, view: views.View, features: Tensor) -> "Specimen":
        """As if it had been photographed as a degraded view shows it, which has `features`."""
        cutouts = self.cutouts and replace(
            self.cutouts, pixels=views.as_cutouts(self.pixels, view).numpy()
        )
        return replace(self, cutouts=cutouts, features=features, degraded=True)

    @property
    def leaves(self) -> int:
        return len(self.features if self.cutouts is None else self.cutouts.pixels)


class Encoder:
    def __init__(self, pipeline: Pipeline, backbone: Backbone, cache: FeatureCache) -> None:
        self.pipeline, self.backbone, self.cache = pipeline, backbone, cache
        self.size = pipeline.image_size
        self.teaching, self.identifying = views.SETS[pipeline.views]
        self.describer = describer_of(pipeline, backbone)
        self.layout = self.describer.layout
        self.feature_size = self.layout.size
        self.outliner = Outliner(pipeline, cache, backbone.device)
        self._kept: Path | None = None
        self._batch = batch_size(backbone.device, self.size)

    @contextmanager
    def keeping_cutouts(self) -> Iterator[Self]:
        """The same encoder, but it cuts no photo out twice."""
        with scratch() as folder:
            keeper = copy.copy(self)
            keeper._kept = folder
            yield keeper

    def block(self, features: Tensor, name: str) -> Tensor:
        return self.layout.split(features)[name]

    def sample(self, photos: Sequence[Photo]) -> dict[str, float]:
        """Which of a task's photos get the degraded view."""
        return sampling.drawn(photos) if self.pipeline.samples_degraded else {}

    def read(
        self,
        photos: Iterable[Photo],
        views: Sequence[views.View] = (),
        *,
        pixels: bool = False,
        to_show: bool = False,
        sample: Sample = EVERY_PHOTO,
        progress: Progress = quiet,
    ) -> Iterator[list[Specimen]]:
        """Batches of photos with the features of `views`, in order.

        A photo whose features are cached is opened only for its `pixels`. Photos `to_show` are
        examined for problems too, and an unreadable one is no error. `progress` hears of downloads.
        A `sample` goes with the teaching views.
        """

        def load(photo: Photo) -> Specimen:
            try:
                if not photo.checksum:
                    check_file(photo.path)  # Before it is read to its end for its digest.
                weight = sample.get(photo.digest, 1) if sample else 1
                count = len(views) if weight else len(views) - 1
                features = self._cached(photo, count)
                if len(features) and not (pixels or to_show):
                    return Specimen(photo, features=features, stands_for=weight)
                variant = self.outliner.variant(photo)
                cutouts = self._cut(photo, to_show, progress)
                if variant != self.outliner.variant(photo):  # The segmenter has just arrived.
                    features = self._cached(photo, count)
                return Specimen(photo, cutouts, features, stands_for=weight)
            except (UnreadableImage, OSError) as error:
                if not to_show:
                    raise UnicError(f"Cannot read {photo.path}: {error}") from error
                return Specimen(photo, problem=str(error))

        on_cpu = self.backbone.device.type == "cpu"
        loaded = in_turns(load, photos) if on_cpu else ahead(load, photos, 2 * self._batch)
        return (self._complete(batch, views) for batch in batched(loaded, self._batch))

    def specimens(
        self,
        photos: Iterable[Photo],
        views: Sequence[views.View],
        progress: Progress = quiet,
        sample: Sample = EVERY_PHOTO,
    ) -> Iterator[Specimen]:
        batches = self.read(photos, views, sample=sample, progress=progress)
        return (one for batch in batches for one in batch)

    def variant(self, photo: Photo) -> str:
        """Differs whenever the same photo would give this encoder's model other features."""
        scaled = photo.scale and "size" in self.layout.measured
        return self.outliner.variant(photo) + (f"@{photo.scale:g}" if scaled else "")

    def is_cached(self, photo: Photo, sample: Sample = EVERY_PHOTO) -> bool:
        chosen = self.teaching if sample.get(photo.digest, 1) else self.teaching[:-1]
        return self._entry(photo, len(chosen)) is not None

    def by_likeness(self, photos: Sequence[Photo], query: Photo) -> list[Photo]:
        """`photos`, the nearest to `query` first. Only cached features are used, so it is quick."""

        def seen(photo: Photo) -> Tensor | None:
            entry = self._entry(photo, 1)
            return None if entry is None else self.layout.seen(torch.from_numpy(entry[:, 0]))

        target = seen(query)

        def distance(photo: Photo) -> float:
            if target is None or (features := seen(photo)) is None:
                return math.inf
            return float(torch.cdist(features.float(), target.float()).min())

        return sorted(photos, key=distance)

    @torch.no_grad()
    def tuned(
        self,
        forward: Callable[[Tensor, slice], Output],
        pixels: Tensor,
        chosen: Sequence[views.View],
    ) -> tuple[Tensor, Tensor]:
        """The final CLS token and the taps of `forward(images, which leaves)`, view by view."""

        def row(which: slice, images: Tensor, masks: Tensor) -> Tensor:
            output = forward(images, which)
            return torch.cat([output.cls, self.describer.summarise(output, masks)], dim=1)

        def rows(which: slice) -> Tensor:
            part = pixels[which].to(self.backbone.device)
            return torch.stack([row(which, *views.with_masks(part, view)) for view in chosen], 1)

        both = self.in_parts(rows, len(pixels))
        return both[..., : self.backbone.width], both[..., self.backbone.width :]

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

    def _cut(self, photo: Photo, to_show: bool, progress: Progress) -> Cutouts:
        find = self.outliner.finder(photo, progress)
        cut = partial(
            cut_out,
            photo.path,
            self.size,
            find,
            by_midribs=self.pipeline.lays_by_midribs,
            flatten=self.pipeline.framing == "flattened",
        )
        if not self._kept:
            return cut(examine=to_show and self.outliner.segments)
        file = self._kept / photo.digest  # in a private folder, so a pickle is safe
        with suppress(FileNotFoundError):
            return pickle.loads(file.read_bytes())
        cutouts = cut(larger=True)
        with staged(file, durable=False) as draft:
            draft.write_bytes(pickle.dumps(cutouts))
        return cutouts

    def _complete(self, batch: list[Specimen], chosen: Sequence[views.View]) -> list[Specimen]:
        missing = [i for i, one in enumerate(batch) if not one.problem and not len(one.features)]
        sampled = [i for i in missing if batch[i].stands_for]
        others = [i for i in missing if not batch[i].stands_for]
        for places, own_views in ((sampled, chosen), (others, chosen[:-1])):
            if not (places and own_views):
                continue
            seen = self._see(torch.cat([batch[i].pixels for i in places]), own_views)
            for i, own in zip(places, seen.split([batch[i].leaves for i in places]), strict=True):
                batch[i] = self._described(batch[i], own)
        return list(map(_with_every_view, batch))

    def _described(self, specimen: Specimen, seen: Tensor) -> Specimen:
        """With what the networks gave and its measures, which are cached."""
        photo, cutouts = specimen.photo, specimen.cutouts
        assert cutouts
        measured = self.describer.measure(cutouts)[:, None].expand(-1, seen.shape[1], -1)
        # Rounded as the cache rounds them, so that no answer depends on what was cached.
        features = torch.cat([seen, measured], dim=2).half()
        variant = LACKING if cutouts.outlines.lacked_segmenter else self.outliner.variant(photo)
        self.cache.put(self.pipeline.key, photo.digest, variant, features.numpy())
        return replace(specimen, features=self.describer.at_scale(features.float(), photo.scale))

    @torch.no_grad()
    def _see(self, pixels: Tensor, chosen: Sequence[views.View]) -> Tensor:
        """(leaves, views, what the networks give)."""

        def outputs(which: slice) -> Tensor:
            part = pixels[which].to(self.backbone.device)
            shown = [views.with_masks(part, view) for view in chosen]
            if len(part) * len(chosen) > self._batch:
                return torch.stack([self.describer.see(*view) for view in shown], dim=1)
            # The views of a single photo are a tenth quicker as one batch.
            together = self.describer.see(*map(torch.cat, zip(*shown, strict=True)))
            return together.unflatten(0, (len(chosen), -1)).transpose(0, 1)

        return self.in_parts(outputs, len(pixels))

    def _cached(self, photo: Photo, count: int) -> Tensor:
        if (entry := self._entry(photo, count)) is None:
            return torch.empty(0)
        return self.describer.at_scale(torch.from_numpy(entry[:, :count]).float(), photo.scale)

    def _entry(self, photo: Photo, count: int) -> np.ndarray | None:
        """What the cache has for a photo, if it is whole and has at least `count` views."""
        key = self.pipeline.key, photo.digest, self.outliner.variant(photo)
        entry = self.cache.get(*key) if count else None
        fits = entry is not None and entry.shape[1] >= count and entry.shape[2] == self.feature_size
        return entry if fits else None


def _with_every_view(specimen: Specimen) -> Specimen:
    if specimen.stands_for:
        return specimen
    clean = specimen.features
    return replace(specimen, features=torch.cat([clean, clean.mean(dim=1, keepdim=True)], dim=1))
