"""The plain loop: training as research code does it, for our own to be compared with."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from PIL import Image, ImageOps

from unic.batches import OVERSIZE, Batch, TrainingSet
from unic.learners.tuning import TuningLearner
from unic.task import Photo
from unic.training import Run


def plain_rate(learner: TuningLearner, photos: Sequence[Photo], run: Run) -> float:
    """Photos a second in fp32 eager, with nothing kept from one step to the next."""
    data = _PlainSet(learner, photos)
    learner.tune(data, replace(run, mixed_precision=False, compile=False))
    return run.epochs * len(photos) / data.seconds


class _PlainSet(TrainingSet):
    def __init__(self, learner: TuningLearner, photos: Sequence[Photo]) -> None:
        self.learner, self.photos, self.device = learner, photos, learner.backbone.device
        self.labels = torch.tensor([learner.labels[photo.cultivar] for photo in photos])
        self.owners = torch.arange(len(photos))
        self.seconds = 0.0  # Of the steps alone: the plain loop would prepare nothing.

    def epoch(self, batch_size: int, seed: int) -> Iterator[Batch]:
        start, random = time.perf_counter(), np.random.default_rng(seed)
        for leaves in torch.from_numpy(random.permutation(len(self))).split(batch_size):
            pixels = np.stack([self._augmented(self.photos[i], random) for i in leaves.tolist()])
            images = (torch.from_numpy(pixels).permute(0, 3, 1, 2) / 255).contiguous()
            images, labels = images.to(self.device), self.labels[leaves].to(self.device)
            if self.learner.settings.routing == "keys":
                self.learner.backbone(images, taps=False)  # The queries, again.
            yield Batch(images, labels, leaves.to(self.device), seed)
        self.seconds += time.perf_counter() - start

    def _augmented(self, photo: Photo, random: np.random.Generator) -> np.ndarray:
        size = self.learner.encoder.size
        side = round(size * OVERSIZE)
        left, top = random.integers(side - size + 1, size=2).tolist()
        with Image.open(photo.path) as file:
            image = file.convert("RGB").resize((side, side), Image.Resampling.BICUBIC)
        image = image.crop((left, top, left + size, top + size))
        return np.asarray(ImageOps.mirror(image) if random.integers(2) else image)
