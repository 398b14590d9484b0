"""Roughly how long learning will take on this computer, before anything is downloaded."""

import time
from functools import cache

import torch

from unic.backbone import devices
from unic.backbone.weights import BACKBONES, Origin
from unic.encoder import sampling
from unic.encoder.pipeline import Pipeline, vit_size
from unic.learners.base import Learner
from unic.leaves import views
from unic.settings import Settings

START_SECONDS = 10
BLOCKS = 12  # of each ViT that has a name here
EFFICIENCY = 0.7  # Of a whole ViT, against its matrix products alone.
COMPANION_OPERATIONS = 200_000  # a pixel, counting how much slower its convolutions run
PHOTO_SECONDS = 0.03  # Decoding, and finding the leaves.


def learning_seconds(
    method: type[Learner], settings: Settings, photos: int, cached: int = 0
) -> float:
    """For `photos`, of which `cached` already have their frozen features."""
    assert settings.quality and settings.image_size
    shape = BACKBONES.get(settings.backbone, BACKBONES["dinov2-small"])
    tokens = (vit_size(settings) // shape.patch) ** 2 + 1
    projections = 24 * shape.width**2  # for one token in one block, as is the attention
    attention = 4 * tokens * shape.width
    operations = BLOCKS * tokens * (projections + attention)
    pipeline = Pipeline.of(settings, Origin(settings.backbone))
    if settings.companion != "none":
        areas = 1.25 if pipeline.sees_two_sizes else 1
        operations += round(COMPANION_OPERATIONS * areas * settings.image_size**2)
    new = photos - cached
    passes: float = new * len(views.SETS[pipeline.views].teaching)
    if pipeline.samples_degraded and method.traits.only_sums:
        passes -= max(0, new - sampling.MOST)  # if they are one trial
    passes += photos * method.extra_passes(settings)
    computing = passes * operations / (EFFICIENCY * _operations_a_second())
    return START_SECONDS + computing + new * PHOTO_SECONDS


@cache
def _operations_a_second() -> float:
    device = devices.choose()
    size = 768 if device.type == "cpu" else 4096
    with devices.exactly():
        matrix, times = torch.ones(size, size, device=device), []
        for _ in range(5):
            start = time.perf_counter()
            (matrix @ matrix)[0, 0].item()
            times.append(time.perf_counter() - start)
    return 2 * size**3 / min(times)
