"""A plain ViT, whose parts have timm's names, so that either can be a `Backbone`.

Importing timm takes as long as importing torch, which is too much to wait for one answer.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# torch gives convolutions to oneDNN, and products to MKL, which leaves AMD's AVX-512 unused.
_PROCESSOR: object = getattr(torch.cpu, "get_capabilities", dict)()  # An older torch does not tell.
CONVOLVE = "AMD" in str(_PROCESSOR) and torch.backends.cpu.get_cpu_capability() == "AVX512"


class Linear(nn.Linear):
    """Frozen on a processor where that is quicker, it runs as a 1 × 1 convolution."""

    def forward(self, x: Tensor) -> Tensor:
        trains = x.requires_grad or self.weight.requires_grad or torch.is_autocast_enabled("cpu")
        if trains or not x.is_cpu or not CONVOLVE:
            return super().forward(x)
        maps = x.reshape(1, -1, 1, self.in_features).permute(0, 3, 1, 2)
        maps = F.conv2d(maps, self.weight[..., None, None], self.bias)
        return maps.permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)


class Mlp(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.fc1, self.fc2 = Linear(width, hidden), Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        x = self.fc1(x)
        # In place, since the system would clear a second tensor of this size page by page.
        return self.fc2(F.gelu(x) if x.requires_grad else torch.ops.aten.gelu_(x))


class Attention(nn.Module):
    fused_attn = True

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.num_heads = heads
        self.qkv, self.proj = Linear(width, 3 * width), Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        parts = self.qkv(x).unflatten(2, (3, self.num_heads, -1)).permute(2, 0, 3, 1, 4)
        queries, keys, values = parts.unbind()
        if self.fused_attn:
            mixed = F.scaled_dot_product_attention(queries, keys, values)
        else:
            mixed = (queries * queries.shape[3] ** -0.5 @ keys.mT).softmax(dim=3) @ values
        return self.proj(mixed.transpose(1, 2).flatten(2))


class Scale(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gamma = nn.Parameter(torch.empty(width))

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gamma


class Block(nn.Module):
    def __init__(self, width: int, hidden: int, heads: int, eps: float, scaled: bool) -> None:
        super().__init__()
        self.norm1, self.attn = nn.LayerNorm(width, eps), Attention(width, heads)
        self.norm2, self.mlp = nn.LayerNorm(width, eps), Mlp(width, hidden)
        self.ls1, self.ls2 = (Scale(width) if scaled else nn.Identity() for _ in range(2))

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.ls1(self.attn(self.norm1(x)))
        return x + self.ls2(self.mlp(self.norm2(x)))


class Patches(nn.Module):
    def __init__(self, side: int, patch: int, width: int) -> None:
        super().__init__()
        self.img_size, self.proj = (side, side), nn.Conv2d(3, width, patch, stride=patch)

    def forward(self, images: Tensor) -> Tensor:
        return self.proj(images).flatten(2).mT


class ViT(nn.Module):
    num_prefix_tokens = 1

    def __init__(self, side: int, patch: int, width: int, blocks: list[Block], eps: float) -> None:
        super().__init__()
        self.embed_dim, self.patch_embed = width, Patches(side, patch, width)
        self.cls_token = nn.Parameter(torch.empty(1, 1, width))
        self.pos_embed = nn.Parameter(torch.empty(1, 1 + (side // patch) ** 2, width))
        self.norm_pre, self.norm = nn.Identity(), nn.LayerNorm(width, eps)
        self.blocks = nn.Sequential(*blocks)

    def _pos_embed(self, patches: Tensor) -> Tensor:
        cls = self.cls_token.expand(len(patches), -1, -1)
        return torch.cat([cls, patches], dim=1) + self.pos_embed
