"""The one forward pass through a frozen timm ViT. Prompts, adapters and taps plug in here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unic.backbone.weights import Origin

Adapter = Callable[[int, Tensor], Tensor]
"""Given a block's number and the tokens entering its FFN, what to add to the block's output."""

TAPS = 4


@dataclass(frozen=True)
class Output:
    cls: Tensor  # (n, width): the final CLS token
    features: Tensor  # (n, 12 * width): CLS, patch mean and patch deviation at four depths


class Backbone(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, vit: Any, mean: tuple[float, ...], std: tuple[float, ...], origin: Origin):
        super().__init__()
        self.vit = vit.eval().requires_grad_(False)
        self.origin = origin
        self.width: int = vit.embed_dim
        self.depth = len(vit.blocks)
        self._taps = [-(-self.depth * (tap + 1) // TAPS) - 1 for tap in range(TAPS)]
        self.register_buffer("mean", torch.tensor(mean).view(3, 1, 1))
        self.register_buffer("std", torch.tensor(std).view(3, 1, 1))

    @property
    def device(self) -> torch.device:
        return self.mean.device

    def forward(
        self,
        images: Tensor,  # (n, 3, size, size), from 0 to 1
        prompts: Tensor | None = None,  # (n, prompted blocks, tokens, width)
        adapter: Adapter | None = None,
        taps: bool = True,
        compiled: bool = False,
    ) -> Output:
        """Without `taps`, which training never needs, `features` is empty."""
        vit = self.vit
        attend, feed = _compiled() if compiled else (_attend, _feed)
        x = self._embed(images)
        length = x.shape[1]
        tapped = [x.new_empty(len(x), 0)]
        for number, block in enumerate(vit.blocks):
            if prompts is not None and number < prompts.shape[1]:
                x = torch.cat([x[:, :length], prompts[:, number]], dim=1)
            x = attend(block, x)
            if not taps and number == self.depth - 1:
                x = x[:, :1]  # Only the CLS token is read after the last attention.
            bypass = x if adapter is None else x + adapter(number, x)
            x = bypass + feed(block, x)
            if taps and number in self._taps:
                tapped += [self._summarise(x[:, :length])] * self._taps.count(number)
        return Output(vit.norm(x[:, 0]), torch.cat(tapped, dim=1))

    def maps(self, images: Tensor, quarters: Sequence[int]) -> list[Tensor]:
        """The patches' tokens, (n, patches, width), after these quarters of the depth.

        Images of another size than its own are resized.
        """
        size = self.vit.patch_embed.img_size
        x = self._embed(F.interpolate(images, size, mode="bilinear", antialias=True))
        wanted, maps = [self._taps[quarter - 1] for quarter in quarters], []
        for number, block in enumerate(self.vit.blocks):
            x = block(x)
            if number in wanted:
                maps += [self.vit.norm(x[:, self.vit.num_prefix_tokens :])] * wanted.count(number)
        return maps

    def _embed(self, images: Tensor) -> Tensor:
        vit = self.vit
        return vit.norm_pre(vit._pos_embed(vit.patch_embed((images - self.mean) / self.std)))

    def _summarise(self, tokens: Tensor) -> Tensor:
        tokens = self.vit.norm(tokens)
        patches = tokens[:, self.vit.num_prefix_tokens :]
        mean = patches.mean(dim=1)
        deviation = (patches - mean[:, None]).square().mean(dim=1).sqrt()
        return torch.cat([tokens[:, 0], mean, deviation], dim=1)


def _attend(block: Any, x: Tensor) -> Tensor:
    return x + block.ls1(block.attn(block.norm1(x)))


def _feed(block: Any, x: Tensor) -> Tensor:
    return block.ls2(block.mlp(block.norm2(x)))


@cache
def _compiled() -> tuple[Any, Any]:
    """Halves of a block serve every block, task and method. A whole pass would compile for each."""
    return torch.compile(_attend, dynamic=True), torch.compile(_feed, dynamic=True)
