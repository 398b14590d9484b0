"""Pooling a network's map of a leaf over its margin and its interior."""

import torch
import torch.nn.functional as F
from torch import Tensor

GRID = 56  # the side at which regions are drawn
MARGIN = 3  # the margin's depth on that grid
PARTS = 3  # a tap gives this many times its width
LEAST_DEVIATION = 1e-4  # A map of one position has none, and the cache takes zeros for damage.


def pooled(maps: list[Tensor], masks: Tensor) -> Tensor:
    weights = regions(masks)
    return torch.cat([pool(tokens, weights) for tokens in maps], dim=1)


def regions(mask: Tensor) -> Tensor:
    """Weights (n, 2, GRID, GRID) of the margin and the interior, from masks (n, 1, size, size)."""
    leaf = resampled(mask, GRID)
    interior = -F.max_pool2d(-F.pad(leaf, (MARGIN,) * 4), 2 * MARGIN + 1, stride=1)
    margin = F.max_pool2d(leaf, 3, stride=1, padding=1) - interior
    # A leaf of narrow lobes has no interior, and then the whole of it stands in.
    return torch.cat([margin, interior + 0.01 * leaf], dim=1)


def resampled(maps: Tensor, side: int) -> Tensor:
    """Adaptive average pooling, which Apple's GPU refuses where the sizes do not divide."""
    if maps.is_cpu:
        return F.adaptive_avg_pool2d(maps, side)
    windows = F.adaptive_avg_pool1d(torch.eye(maps.shape[-1]), side).to(maps.device)
    return windows.T @ maps @ windows


def pool(tokens: Tensor, regions: Tensor) -> Tensor:
    """The margin's mean, and the interior's mean and deviation: (n, PARTS * width).

    `tokens` is a square map, row by row: (n, positions, width).
    """
    side = round(tokens.shape[1] ** 0.5)
    weights = F.normalize(resampled(regions, side).flatten(2) + 1e-6, p=1, dim=2)
    means = weights @ tokens  # (n, 2, width)
    variance = weights[:, 1:] @ (tokens - means[:, 1:]).square()
    return torch.cat([means, variance.clamp_min(LEAST_DEVIATION**2).sqrt()], dim=1).flatten(1)
