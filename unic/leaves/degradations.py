"""What other cameras and other light do to a cut-out leaf, for teaching that it does not matter."""

import math
from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.leaves.filters import blur, blur_within, grey, mean_within

BLOCK = 4  # JPEG's block of 8 pixels, in a cut-out that is about half the photo's size


class Dice:
    """Random numbers for a batch of leaves, each from its own seed, the same on every device."""

    def __init__(self, seeds: Sequence[int], device: torch.device) -> None:
        self._generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        self._device = device

    def between(self, low: float, high: float, channels: int = 1) -> Tensor:
        """(n, channels, 1, 1)."""
        draws = [torch.rand(channels, 1, 1, generator=one) for one in self._generators]
        return low + (high - low) * torch.stack(draws).to(self._device)

    def noise(self, size: int, channels: int = 1) -> Tensor:
        """(n, channels, size, size)."""
        draws = [torch.randn(channels, size, size, generator=one) for one in self._generators]
        return torch.stack(draws).to(self._device)

    def waves(self, size: int) -> Tensor:
        """Noise so smooth that it rises and falls about once across the leaf."""
        return F.interpolate(self.noise(3), size=size, mode="bicubic")


Degradation = Callable[[Tensor, Tensor, Dice], tuple[Tensor, Tensor]]
"""From a colour (n, 3, size, size) and a mask (n, 1, size, size), both in 0..1, to new ones."""


def softened(colour: Tensor, mask: Tensor, dice: Dice) -> tuple[Tensor, Tensor]:
    """Blurred, compressed and flat, with rounded teeth."""
    level = mean_within(grey(colour), mask)
    radius = dice.between(0.5, 1.4)
    colour = blur_within(colour, mask, radius)
    hue = blur_within(colour - grey(colour), mask, dice.between(1, 4))
    colour = _quantised(grey(colour), step=dice.between(0.01, 0.05)) + hue
    colour = level + (colour - level) * dice.between(0.6, 1.1)
    outline = _recut(blur(mask, 1.2 * radius), dice.between(0.4, 0.6), steepness=2)
    return _relit(colour, mask, level, dice), outline


def harshened(colour: Tensor, mask: Tensor, dice: Dice) -> tuple[Tensor, Tensor]:
    """Sharpened, grainy and contrasty, with shadows across it."""
    size, level = colour.shape[-1], mean_within(grey(colour), mask)
    detail = colour - blur_within(colour, mask, dice.between(0.7, 2))
    grain = dice.noise(size) + 0.4 * dice.noise(size, channels=3)
    colour = colour + dice.between(0, 1.5) * detail + dice.between(0, 0.1) * level * grain
    colour = level + (colour - level) * dice.between(0.9, 1.25)
    shadows = torch.tanh(dice.between(2, 15) * dice.waves(size))
    colour = colour * torch.exp(dice.between(0, 0.25) * shadows)
    outline = _recut(mask, dice.between(0.4, 0.6), steepness=dice.between(1.3, 2))
    return _relit(colour, mask, level, dice), outline


def _relit(colour: Tensor, mask: Tensor, level: Tensor, dice: Dice) -> Tensor:
    """In uneven, tinted light and at another saturation, then exposed to `level` again."""
    colour = colour * torch.exp(dice.between(0, 0.15) * dice.waves(colour.shape[-1]))
    colour = torch.lerp(grey(colour), colour, dice.between(0.65, 1.5))
    colour = (colour * dice.between(0.87, 1.15, channels=3)).clamp(min=0)
    exposure = level / (mean_within(grey(colour), mask) + 1e-4)
    return (colour * exposure).clamp(max=1)


def _recut(mask: Tensor, threshold: Tensor, steepness: Tensor | float) -> Tensor:
    return ((mask - threshold) * steepness + 0.5).clamp(0, 1)


def _quantised(images: Tensor, step: Tensor) -> Tensor:
    """Round each block's cosine transform, as JPEG does."""
    size = images.shape[-1]
    orders = torch.arange(BLOCK, device=images.device)
    cosines = F.normalize(torch.cos(math.pi * (orders + 0.5) * orders[:, None] / BLOCK))
    blocks = [cosines] * (size // BLOCK)
    transform = torch.block_diag(*blocks, torch.eye(size % BLOCK, device=images.device))
    rounded = (transform @ images @ transform.T / step).round() * step
    return transform.T @ rounded @ transform
