"""Noticing, before they are taught, that new cultivars come with a new camera or light."""

from collections.abc import Sequence

import torch

from unic.leaves.conditions import conditions
from unic.progress import Progress, quiet
from unic.scoring.scorer import Scorer
from unic.task import Photo

SAMPLE = 12
ADVICE = (
    "The photos of the new cultivars are unlike the earlier ones in sharpness, light or colour. "
    "The model allows for that, but tells old from new cultivars better if you add a few leaves of "
    "known cultivars, photographed in the same set-up."
)


def unlike_conditions(
    model: Scorer, photos: Sequence[Photo], progress: Progress = quiet
) -> str | None:
    """What to tell someone who is about to teach `photos`, unless they have such checks."""
    sums = model.frozen
    if not sums.trials.are_kept or not model.lessons:
        return None

    def are_unlike(some: list[Photo]) -> bool:
        sample = sorted(some, key=lambda photo: photo.digest)[:SAMPLE]
        read = model.encoder.read(sample, pixels=True, progress=progress)
        rows = [conditions(one.pixels) for batch in read for one in batch]
        return bool(rows) and sums.trials.are_unlike(torch.cat(rows))

    new = [photo for photo in photos if photo.cultivar not in model.labels]
    checks = [photo for photo in photos if photo.cultivar in model.labels]
    return ADVICE if are_unlike(new) and not are_unlike(checks) else None
