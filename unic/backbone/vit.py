"""The one forward pass through a frozen ViT. Prompts, adapters and taps plug in here."""

from collections.abc import Callable, Mapping, Sequence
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
MANY_TOKENS = 300


@dataclass(frozen=True)
class Output:
    cls: Tensor  # (n, width): the final CLS token
    features: Tensor  # (n, 12 * width): CLS, patch mean and patch deviation at four depths
    maps: Sequence[Tensor] = ()  # the patches' tokens at those depths: each (n, patches, width)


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
        prefixes: Mapping[int, Tensor] = {},  # by block: (n, 2, tokens, width), keys and values
        unadapted: int = 0,  # The adapter skips this many blocks, and counts from the next.
        reads_prompts: bool = False,  # Their mean output takes the place of the CLS token.
    ) -> Output:
        """Without `taps`, which training never needs, there is only the CLS token."""
        vit = self.vit
        attend, feed = _compiled() if compiled else (_attend, _feed)
        x = self.embed(images)
        length, tapped = x.shape[1], []
        read = slice(length, None) if reads_prompts else slice(1)
        # A processor's fused attention is four times slower in 16 bits, but spares memory.
        fused = not (torch.is_autocast_enabled("cpu") and length < MANY_TOKENS)
        for number, block in enumerate(vit.blocks):
            block.attn.fused_attn = fused
            if prompts is not None and number < prompts.shape[1]:
                x = torch.cat([x[:, :length], prompts[:, number]], dim=1)
            x = _attend_with(block, x, prefixes[number]) if number in prefixes else attend(block, x)
            if not taps and number == self.depth - 1:
                x, read = x[:, read], slice(None)  # Nothing reads the others from here on.
            bypass = x + adapter(number - unadapted, x) if adapter and number >= unadapted else x
            x = bypass + feed(block, x)
            if taps and number in self._taps:
                tapped += [vit.norm(x[:, :length])] * self._taps.count(number)
        features = torch.cat([x.new_empty(len(x), 0), *map(self._summarise, tapped)], dim=1)
        return Output(vit.norm(x[:, read]).mean(dim=1), features, list(map(self.patches, tapped)))

    def embed(self, images: Tensor) -> Tensor:
        """The tokens that enter the first block. Images of another size are resized."""
        vit = self.vit
        if images.shape[2:] != (size := vit.patch_embed.img_size):
            images = F.interpolate(images, size, mode="bilinear", antialias=True)
        return vit.norm_pre(vit._pos_embed(vit.patch_embed((images - self.mean) / self.std)))

    def patches(self, tokens: Tensor) -> Tensor:
        return tokens[:, self.vit.num_prefix_tokens :]

    def _summarise(self, tokens: Tensor) -> Tensor:
        patches = self.patches(tokens)
        mean = patches.mean(dim=1)
        deviation = (patches - mean[:, None]).square().mean(dim=1).sqrt()
        return torch.cat([tokens[:, 0], mean, deviation], dim=1)


def _attend(block: Any, x: Tensor) -> Tensor:
    return x + block.ls1(block.attn(block.norm1(x)))


def _attend_with(block: Any, x: Tensor, prefix: Tensor) -> Tensor:
    """Attention to further keys and values, which are no tokens and so ask nothing."""
    attention = block.attn

    def by_head(tokens: Tensor) -> Tensor:
        return tokens.unflatten(2, (attention.num_heads, -1)).transpose(1, 2)

    queries, keys, values = attention.qkv(block.norm1(x)).chunk(3, dim=2)
    keys, values = torch.cat([prefix.to(keys.dtype), torch.stack([keys, values], 1)], 2).unbind(1)
    mixed = F.scaled_dot_product_attention(by_head(queries), by_head(keys), by_head(values))
    return x + block.ls1(attention.proj(mixed.transpose(1, 2).flatten(2)))


def _feed(block: Any, x: Tensor) -> Tensor:
    return block.ls2(block.mlp(block.norm2(x)))


@cache
def _compiled() -> tuple[Any, Any]:
    """Halves of a block serve every block, task and method. A whole pass would compile for each."""
    return torch.compile(_attend, dynamic=True), torch.compile(_feed, dynamic=True)
