"""The views of a leaf that a learner sees: turned, mirrored and relit, on one background."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F

from unic.backbone.devices import send

BACKGROUND = 1.0  # white, like the research sets and most scans


@dataclass(frozen=True)
class View:
    """One way to show a cut-out leaf. The default changes nothing."""

    turn: int = 0  # quarter turns, anticlockwise
    mirrored: bool = False
    gains: tuple[float, float, float] = (1.0, 1.0, 1.0)  # on red, green and blue
    edge: Literal["as cut", "thinned", "blurred"] = "as cut"
    rim: tuple[float, float, float] = (0.0, 0.0, 0.0)  # added along an edge that is not as cut


class Views(NamedTuple):
    teaching: tuple[View, ...]
    identifying: tuple[View, ...]  # The first of those, so that one cache entry serves both.


_WARM = View(gains=(1.12, 1.0, 0.85), edge="thinned", rim=(0.1, 0.0, -0.08))
_COOL = View(mirrored=True, gains=(0.88, 1.0, 1.15), edge="blurred", rim=(-0.06, -0.02, 0.12))

# Cut-outs are already upright and evenly exposed. The views teach what is left: which side is
# which, a base mistaken for the tip, the colour of the light, and the trace that a surface leaves
# on the edge. That trace is hard to see, but enough to be learned as the cultivar.
_TURNS = tuple(View(turn, mirrored) for turn in (0, 2) for mirrored in (False, True))
SETS = {
    "plain": Views((View(),), (View(),)),
    "quick": Views((*_TURNS[:2], replace(_WARM, turn=2), replace(_COOL, turn=2)), _TURNS[:2]),
    "thorough": Views((*_TURNS, _WARM, _COOL), _TURNS),
}


def render(pixels: torch.Tensor, view: View) -> torch.Tensor:
    """Show uint8 RGBA cut-outs (n, size, size, 4) as images (n, 3, size, size) in 0..1."""
    colour, mask = (pixels.permute(0, 3, 1, 2) / 255).split([3, 1], dim=1)
    gains, rim = send(torch.tensor([view.gains, view.rim]), pixels.device)[..., None, None]
    if view.edge != "as cut":
        inner = -F.max_pool2d(-mask, 3, 1, 1)
        colour = colour + (1 - _blur(inner)) * rim
        mask = (mask + inner) / 2 if view.edge == "thinned" else _blur(mask)
    colour = (colour * gains).clamp(0, 1)
    images = mask * colour + (1 - mask) * BACKGROUND
    return (images.flip(3) if view.mirrored else images).rot90(view.turn, (2, 3)).contiguous()


def _blur(mask: torch.Tensor) -> torch.Tensor:
    return F.avg_pool2d(mask, 3, 1, 1, count_include_pad=False)
