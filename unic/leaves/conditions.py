"""How a leaf was photographed: sharpness, contrast, evenness of light and colour, as numbers."""

from itertools import pairwise

import torch
from torch import Tensor

from unic.leaves.filters import blur_within, grey, mean_within

RADII = (1, 2.5, 8)  # These part a leaf's texture into fine, middling and coarse.

# About how much each condition varies among the leaves of one crop under one camera.
UNITS = {
    "sharpness": 0.1,
    "clarity": 0.15,
    "contrast": 0.2,
    "unevenness": 0.25,
    "redness": 0.03,
    "blueness": 0.05,
}


def conditions(pixels: Tensor) -> Tensor:
    """(n, conditions) in their `UNITS`, of uint8 RGBA cut-outs (n, size, size, 4)."""
    colour, mask = (pixels.permute(0, 3, 1, 2) / 255).split([3, 1], dim=1)
    inside = mask.square()
    tones = torch.log(grey(colour) + 0.1)
    blurred = [blur_within(tones, inside, radius) for radius in RADII]
    ladder = [tones, *blurred, mean_within(tones, inside)]
    bands = torch.cat([finer - coarser for finer, coarser in pairwise(ladder)], dim=1)
    fine, middling, coarse, light = torch.log(mean_within(bands.abs(), inside) + 0.004).unbind(1)
    red, green, blue = torch.log(mean_within(colour, inside) + 0.04).unbind(1)
    found = {
        "sharpness": fine - middling,
        "clarity": middling - coarse,
        "contrast": coarse,
        "unevenness": light - coarse,
        "redness": red - green,
        "blueness": blue - green,
    }
    return torch.stack([found[name].flatten() / unit for name, unit in UNITS.items()], dim=1)
