"""A task's leaves, decoded once and augmented on the device at every step."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from unic.backbone.devices import send
from unic.encoder.encoder import Encoder
from unic.leaves.cutouts import OVERSIZE
from unic.leaves.views import render
from unic.progress import Progress, Step
from unic.task import Photo


@dataclass(frozen=True)
class Batch:
    images: Tensor  # (n, 3, size, size)
    labels: Tensor  # (n,)
    leaves: Tensor  # (n,): positions in the training set
    seed: int

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, part: slice) -> Self:
        images, labels, leaves = self.images[part], self.labels[part], self.leaves[part]
        return replace(self, images=images, labels=labels, leaves=leaves)

    def generator(self) -> torch.Generator:
        """Draws that are the same for every part of this batch, in every process."""
        return torch.Generator().manual_seed(self.seed)


class TrainingSet:
    """Leaves as bytes in a mapped file: in memory while they fit, on disk when they do not."""

    def __init__(
        self,
        encoder: Encoder,
        photos: Sequence[Photo],
        labels: Sequence[int],
        progress: Progress,
        crop: bool = True,
    ) -> None:
        """To `crop` enlarged leaves, the encoder must be one that keeps its cut-outs."""
        self.photos = photos
        self.device = encoder.backbone.device
        self._size, self._views = encoder.size, encoder.teaching
        side = round(encoder.size * OVERSIZE) if crop else encoder.size
        counts: list[int] = []
        with tempfile.TemporaryFile() as file:
            for batch in encoder.read(photos):
                progress(Step("Preparing photos", len(counts), len(photos)))
                for specimen in batch:
                    cutouts = specimen.cutouts
                    assert cutouts
                    file.write((cutouts.larger if crop else cutouts.pixels).tobytes())
                    counts.append(specimen.leaves)
            file.flush()
            self._pixels = np.memmap(file, np.uint8, "r", shape=(sum(counts), side, side, 4))
        self.owners = torch.arange(len(photos)).repeat_interleave(torch.tensor(counts))
        self.labels = torch.tensor(labels)[self.owners]

    def __len__(self) -> int:
        return len(self.labels)

    def epoch(self, batch_size: int, seed: int) -> Iterator[Batch]:
        """Every leaf once, shuffled, in a random view, cropped and flipped at random."""
        generator = torch.Generator().manual_seed(seed)

        def draw(limit: int, *shape: int) -> Tensor:
            return torch.randint(limit, shape, generator=generator)

        span = torch.arange(self._size)
        slack = self._pixels.shape[1] - self._size + 1  # The places where a crop can start.
        for leaves in torch.randperm(len(self), generator=generator).split(batch_size):
            n = len(leaves)
            top, left = draw(slack, n, 1), draw(slack, n, 1)
            mirrored = draw(2, n, 1) == 1
            rows = top + span
            columns = left + torch.where(mirrored, span.flip(0), span)
            pixels = send(torch.from_numpy(np.asarray(self._pixels[leaves.numpy()])), self.device)
            crops = pixels[
                torch.arange(n, device=self.device)[:, None, None],
                send(rows, self.device)[:, :, None],
                send(columns, self.device)[:, None, :],
            ]
            images = render(crops, self._views[int(draw(len(self._views)))])
            labels = send(self.labels[leaves], self.device)
            yield Batch(images, labels, send(leaves, self.device), int(draw(2**62)))
