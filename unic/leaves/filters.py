"""Blurs and means that see only the leaf. Images are (n, channels, size, size)."""

import torch
from torch import Tensor

SIDE = 224  # the size at which radii are pixels


def blur(images: Tensor, radius: Tensor | float) -> Tensor:
    """A Gaussian blur, with one `radius` or one for each image: (n, 1, 1, 1)."""
    size = images.shape[-1]
    places = torch.arange(size, device=images.device) * SIDE / size
    exponents = -0.5 * ((places[:, None] - places) / radius).square()
    weights = exponents.clamp(min=-30).softmax(dim=-1)  # Any smaller would be slow subnormals.
    return weights @ images @ weights.mT


def blur_within(images: Tensor, mask: Tensor, radius: Tensor | float) -> Tensor:
    weights = mask + 1e-4
    return blur(images * weights, radius) / blur(weights, radius)


def mean_within(images: Tensor, mask: Tensor) -> Tensor:
    """(n, channels, 1, 1)."""
    weights = mask + 1e-4
    return (images * weights).sum((2, 3), keepdim=True) / weights.sum((2, 3), keepdim=True)


def grey(colour: Tensor) -> Tensor:
    return colour.mean(dim=1, keepdim=True)
