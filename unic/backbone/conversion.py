"""Build a ViT from a folder in the `transformers` layout, without `transformers`."""

import json
import math
import re
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from unic.backbone.layers import Block, ViT
from unic.backbone.vit import Backbone
from unic.backbone.weights import Origin

_NORMALISATION = {
    "dinov2": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    "vit": ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
}
_RENAMES = {
    r"^embeddings\.cls_token": "cls_token",
    r"^embeddings\.position_embeddings": "pos_embed",
    r"^embeddings\.patch_embeddings\.projection": "patch_embed.proj",
    r"^layernorm": "norm",
    r"^encoder\.layer": "blocks",
    r"attention\.attention": "attn",
    r"attention\.output\.dense": "attn.proj",
    r"layernorm_before": "norm1",
    r"layernorm_after": "norm2",
    r"intermediate\.dense": "mlp.fc1",
    r"output\.dense": "mlp.fc2",
    r"layer_scale(\d)\.lambda1": r"ls\1.gamma",
}
_UNUSED = ("embeddings.mask_token", "pooler.")


def convert(folder: Path, image_size: int, origin: Origin) -> Backbone:
    config = json.loads((folder / "config.json").read_bytes())
    mean, std = _NORMALISATION[config["model_type"]]
    width, patch, eps = config["hidden_size"], config["patch_size"], config["layer_norm_eps"]
    hidden = int(config.get("mlp_ratio", 0) * width) or config["intermediate_size"]
    shape = width, hidden, config["num_attention_heads"], eps, bool(config.get("layerscale_value"))
    with torch.device("meta"):  # Every weight is about to be replaced, so none is initialised.
        blocks = [Block(*shape) for _ in range(config["num_hidden_layers"])]
        vit = ViT(image_size, patch, width, blocks, eps)
    weights = _rename(load_file(folder / "model.safetensors"))
    weights["pos_embed"] = _resized(weights["pos_embed"], image_size // patch)
    vit.load_state_dict(weights, strict=True, assign=True)
    return Backbone(vit, mean, std, origin)


def _resized(positions: Tensor, side: int) -> Tensor:
    """For another grid of patches: plain bicubic, as in the publishers' own code."""
    grid = positions[:, 1:].mT.unflatten(2, (math.isqrt(positions.shape[1] - 1), -1))
    grid = F.interpolate(grid, (side, side), mode="bicubic")
    return torch.cat([positions[:, :1], grid.flatten(2).mT], dim=1)


def _rename(published: dict[str, Tensor]) -> dict[str, Tensor]:
    weights = {}
    for key, tensor in published.items():
        if not key.startswith(_UNUSED):
            for pattern, replacement in _RENAMES.items():
                key = re.sub(pattern, replacement, key)
            weights[key] = tensor.float()
    for key in [key for key in weights if ".query." in key]:
        parts = [weights.pop(key.replace("query", part)) for part in ("query", "key", "value")]
        weights[key.replace("query", "qkv")] = torch.cat(parts)
    return weights
