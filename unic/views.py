"""The views of a leaf that a learner sees: turned, mirrored and relit, on one background."""

from dataclasses import dataclass

import torch

from unic.devices import send

BACKGROUND = 1.0  # white, like the research sets and most scans


@dataclass(frozen=True)
class View:
    """One way to show a cut-out leaf. The default changes nothing."""

    turn: int = 0  # quarter turns, anticlockwise
    mirrored: bool = False
    gains: tuple[float, float, float] = (1.0, 1.0, 1.0)  # on red, green and blue


_WARM, _COOL = (1.12, 1.0, 0.85), (0.88, 1.0, 1.15)

# Cut-outs are already upright and evenly exposed. The views teach what is left: which side is
# which, a base mistaken for the tip, and the colour of the light.
TEACHING: dict[str, tuple[View, ...]] = {
    "plain": (View(),),
    "quick": (View(), View(0, True), View(2, False, _WARM), View(2, True, _COOL)),
    "thorough": (
        *(View(turn, mirrored) for turn in (0, 2) for mirrored in (False, True)),
        View(0, False, _WARM),
        View(0, True, _COOL),
    ),
}

# A leaf is identified from this many of the first teaching views.
IDENTIFYING: dict[str, int] = {"plain": 1, "quick": 2, "thorough": 4}


def render(pixels: torch.Tensor, view: View) -> torch.Tensor:
    """Show uint8 RGBA cut-outs (n, size, size, 4) as images (n, 3, size, size) in 0..1."""
    colour, mask = (pixels.permute(0, 3, 1, 2) / 255).split([3, 1], dim=1)
    gains = send(torch.tensor(view.gains), pixels.device)
    colour = (colour * gains[:, None, None]).clamp(max=1)
    images = mask * colour + (1 - mask) * BACKGROUND
    return (images.flip(3) if view.mirrored else images).rot90(view.turn, (2, 3)).contiguous()
