"""The forward pass through a frozen ConvNeXt, as far as its third stage."""

import json
from pathlib import Path
from typing import Any

import timm
import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor, nn

THIRD_STAGE_TAPS = 3


class ConvNeXt(nn.Module):
    """Tapped after its second stage, and at each third of its third. The fourth adds nothing."""

    mean: Tensor
    std: Tensor

    def __init__(self, folder: Path) -> None:
        """`folder` has timm's `config.json` and `model.safetensors`."""
        super().__init__()
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        with torch.device("meta"):
            whole: Any = timm.create_model(config["architecture"])
        self.stem, self.stages = whole.stem, whole.stages[:3]
        with safe_open(folder / "model.safetensors", framework="pt") as file:
            weights = {name: file.get_tensor(name).float() for name in self.state_dict()}
        self.load_state_dict(weights, assign=True)
        for name in ("mean", "std"):
            self.register_buffer(name, torch.tensor(config["pretrained_cfg"][name]).view(3, 1, 1))
        self.eval().requires_grad_(False)

        second, third = (whole.feature_info[stage]["num_chs"] for stage in (1, 2))
        self.widths: tuple[int, ...] = (second, *[third] * THIRD_STAGE_TAPS)

    def forward(self, images: Tensor) -> list[Tensor]:
        """Each tap's tokens (n, positions, width), of images (n, 3, size, size) in 0..1."""
        first, second, third = self.stages
        x = ((images - self.mean) / self.std).contiguous(memory_format=torch.channels_last)
        x = second(first(self.stem(x)))
        taps = [_tokens(x)]
        x = third.downsample(x)
        stride = len(third.blocks) // THIRD_STAGE_TAPS
        for number, block in enumerate(third.blocks, start=1):
            x = block(x)
            if number % stride == 0:
                taps.append(_tokens(x))
        return taps


def _tokens(maps: Tensor) -> Tensor:
    return F.layer_norm(maps.flatten(2).mT, maps.shape[1:2])
