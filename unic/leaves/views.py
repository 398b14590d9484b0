"""The views of a leaf that a learner sees: turned, mirrored and relit, on one background."""

import zlib
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F

from unic.backbone.devices import send
from unic.leaves.degradations import Degradation, Dice, harshened, softened

BACKGROUND = 1.0  # white, like the research sets and most scans


@dataclass(frozen=True)
class View:
    """One way to show a cut-out leaf. The default changes nothing."""

    turn: int = 0  # quarter turns, anticlockwise
    mirrored: bool = False
    gains: tuple[float, float, float] = (1.0, 1.0, 1.0)  # on red, green and blue
    edge: Literal["as cut", "thinned", "blurred"] = "as cut"
    rim: tuple[float, float, float] = (0.0, 0.0, 0.0)  # added along an edge that is not as cut
    degrade: Degradation | None = None
    one_of: tuple["View", ...] = ()  # In place of all the above: one drawn for each leaf by lot.

    @property
    def is_degraded(self) -> bool:
        return bool(self.degrade or self.one_of)


class Views(NamedTuple):
    teaching: tuple[View, ...]
    identifying: tuple[View, ...]  # The first of those, so that one cache entry serves both.


_WARM = View(gains=(1.12, 1.0, 0.85), edge="thinned", rim=(0.1, 0.0, -0.08))
_COOL = View(mirrored=True, gains=(0.88, 1.0, 1.15), edge="blurred", rim=(-0.06, -0.02, 0.12))

# Cut-outs are already upright and evenly exposed. The views teach what is left: which side is
# which, a base mistaken for the tip, the colour of the light, and the trace that a surface leaves
# on the edge. That trace is hard to see, but enough to be learned as the cultivar.
_TURNS = tuple(View(turn, mirrored) for turn in (0, 2) for mirrored in (False, True))
# A view costs a pass of every network, so each degraded one also teaches that the sides may be
# exchanged, or the base mistaken for the tip.
_DEGRADED = View(mirrored=True, degrade=softened), View(turn=2, degrade=harshened)
_ONE_DEGRADED = Views((View(), View(one_of=_DEGRADED)), (View(),))
SETS = {
    "plain": Views((View(),), (View(),)),
    "quick": Views((*_TURNS[:2], replace(_WARM, turn=2), replace(_COOL, turn=2)), _TURNS[:2]),
    "thorough": Views((*_TURNS, _WARM, _COOL), _TURNS),
    "quick-degraded": _ONE_DEGRADED,
    "fine-degraded": _ONE_DEGRADED,  # Its name gives `thorough` a shelf of its own in the cache.
    "thorough-degraded": Views((*_TURNS, *_DEGRADED), _TURNS),
}


def render(pixels: torch.Tensor, view: View) -> torch.Tensor:
    """Show uint8 RGBA cut-outs (n, size, size, 4) as images (n, 3, size, size) in 0..1."""
    return with_masks(pixels, view)[0]


def with_masks(pixels: torch.Tensor, view: View) -> tuple[torch.Tensor, torch.Tensor]:
    """The images, and the leaves' masks (n, 1, size, size)."""
    colour, mask = _layers(pixels, view)
    return mask * colour + (1 - mask) * BACKGROUND, mask


def as_cutouts(pixels: torch.Tensor, view: View) -> torch.Tensor:
    return (255 * torch.cat(_layers(pixels, view), dim=1)).round().byte().permute(0, 2, 3, 1)


def _layers(pixels: torch.Tensor, view: View) -> tuple[torch.Tensor, torch.Tensor]:
    """The colours and the masks.

    Each leaf is degraded in its own way, drawn from its content, so that one such view of each
    leaf adds up to many cameras, and a leaf's views never depend on its batch.
    """
    if view.one_of:
        drawn = [view.one_of[seed % len(view.one_of)] for seed in _seeds(pixels)]
        images, masks = zip(*map(_layers, pixels.split(1), drawn), strict=True)
        return torch.cat(images), torch.cat(masks)
    colour, mask = (pixels.permute(0, 3, 1, 2) / 255).split([3, 1], dim=1)
    if view.degrade:
        colour, mask = view.degrade(colour, mask, Dice(_seeds(pixels), pixels.device))
    gains, rim = send(torch.tensor([view.gains, view.rim]), pixels.device)[..., None, None]
    if view.edge != "as cut":
        inner = -F.max_pool2d(-mask, 3, 1, 1)
        colour = colour + (1 - _blur(inner)) * rim
        mask = (mask + inner) / 2 if view.edge == "thinned" else _blur(mask)
    colour = (colour * gains).clamp(0, 1)

    def turned(layer: torch.Tensor) -> torch.Tensor:
        return (layer.flip(3) if view.mirrored else layer).rot90(view.turn, (2, 3)).contiguous()

    return turned(colour), turned(mask)


def _seeds(pixels: torch.Tensor) -> list[int]:
    return [zlib.crc32(leaf.tobytes()) for leaf in pixels.cpu().numpy()]


def _blur(mask: torch.Tensor) -> torch.Tensor:
    return F.avg_pool2d(mask, 3, 1, 1, count_include_pad=False)
