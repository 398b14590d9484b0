"""The forward pass through a frozen ConvNeXt, as far as its third stage."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor, nn

from unic.backbone.layers import Mlp

STAGES = ((96, 3), (192, 3), (384, 9))  # ConvNeXt-T's widths and depths.
THIRD_STAGE_TAPS = 3
EPS = 1e-6


class Convolution(nn.Conv2d):
    """On maps of (n, height, width, channels), as all are here."""

    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(maps.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv_dw = Convolution(width, width, 7, padding=3, groups=width)
        self.norm, self.mlp = nn.LayerNorm(width, EPS), Mlp(width, 4 * width)
        self.gamma = nn.Parameter(torch.empty(width))

    def forward(self, maps: Tensor) -> Tensor:
        return maps.addcmul(self.mlp(self.norm(self.conv_dw(maps))), self.gamma)


class Stage(nn.Module):
    def __init__(self, width: int, depth: int, halves: bool) -> None:
        super().__init__()
        halving = nn.LayerNorm(width // 2, EPS), Convolution(width // 2, width, 2, stride=2)
        self.downsample = nn.Sequential(*halving if halves else ())
        self.blocks = nn.Sequential(*(Block(width) for _ in range(depth)))

    def forward(self, maps: Tensor) -> Tensor:
        return self.blocks(self.downsample(maps))


class ConvNeXt(nn.Module):
    """Tapped after its second stage, and at each third of its third. The fourth adds nothing."""

    mean: Tensor
    std: Tensor

    def __init__(self, folder: Path) -> None:
        """`folder` has timm's `config.json` and `model.safetensors`."""
        super().__init__()
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        first, second, third = (width for width, _ in STAGES)
        with torch.device("meta"):
            self.stem = nn.Sequential(Convolution(3, first, 4, stride=4), nn.LayerNorm(first, EPS))
            self.stages = nn.ModuleList(Stage(*one, halves=one[0] > first) for one in STAGES)
        with safe_open(folder / "model.safetensors", framework="pt") as file:
            weights = {name: file.get_tensor(name).float() for name in self.state_dict()}
        self.load_state_dict(weights, assign=True)
        for name in ("mean", "std"):
            self.register_buffer(name, torch.tensor(config["pretrained_cfg"][name]).view(3, 1, 1))
        self.eval().requires_grad_(False)
        self.widths: tuple[int, ...] = (second, *[third] * THIRD_STAGE_TAPS)

    def forward(self, images: Tensor) -> list[Tensor]:
        """Each tap's tokens (n, positions, width), of images (n, 3, size, size) in 0..1."""
        taps = self._taps(images.to(self.mean.device))  # The GPU may have had no room for it.
        return [tokens.to(images.device) for tokens in taps]

    def _taps(self, images: Tensor) -> Iterator[Tensor]:
        first, second, third = cast(Iterable[Stage], self.stages)
        x = ((images - self.mean) / self.std).permute(0, 2, 3, 1).contiguous()
        x = second(first(self.stem(x)))
        yield _tokens(x)
        x = third.downsample(x)
        stride = len(third.blocks) // THIRD_STAGE_TAPS
        for number, block in enumerate(third.blocks, start=1):
            x = block(x)
            if number % stride == 0:
                yield _tokens(x)


def _tokens(maps: Tensor) -> Tensor:
    return F.layer_norm(maps.flatten(1, 2), maps.shape[3:])
