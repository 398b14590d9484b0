"""Photos that show one leaf, as a burst does or a file that was saved again."""

import torch
from torch import Tensor

from unic.scoring.scorer import Scorer

NEAR_DUPLICATE = 0.35
"""The distance below which two photos show one leaf, in within-cultivar deviations."""
SKETCHED = 512  # features. They are enough for such a distance, and little to keep of each photo.


def near_duplicates(rows: Tensor) -> list[tuple[int, int]]:
    pairs = []
    for start in range(0, len(rows), 1024):
        near = torch.cdist(rows[start : start + 1024], rows[start:]) < NEAR_DUPLICATE
        pairs += [(start + i, start + j) for i, j in near.triu(1).nonzero().tolist()]
    return pairs


def sketch_of(model: Scorer, features: Tensor) -> Tensor | None:
    """A photo's row for `near_duplicates`, from its features (leaves, views, size)."""
    if not model.traits.keeps_statistics:
        return None
    row = model.encoder.layout.seen(features).mean(dim=(0, 1)) / model.frozen.spread
    row = row[:: len(row) // SKETCHED + 1]
    return row / len(row) ** 0.5
