"""Build a timm ViT from a folder in the `transformers` layout, without `transformers`."""

import json
import re
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from timm.layers import resample_abs_pos_embed
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn

from unic.backbone.vit import Backbone
from unic.backbone.weights import Origin

_NORMALISATION = {
    "dinov2": (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD),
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
    width = config["hidden_size"]
    with torch.device("meta"):  # Every weight is about to be replaced, so none is initialised.
        vit = VisionTransformer(
            img_size=image_size,
            patch_size=config["patch_size"],
            embed_dim=width,
            depth=config["num_hidden_layers"],
            num_heads=config["num_attention_heads"],
            mlp_ratio=config.get("mlp_ratio") or config["intermediate_size"] / width,
            init_values=config.get("layerscale_value"),
            norm_layer=partial(nn.LayerNorm, eps=config["layer_norm_eps"]),
            num_classes=0,
            weight_init="skip",
        )
    weights = _rename(load_file(folder / "model.safetensors"))
    # Plain bicubic, as the publishers' own code resizes it.
    weights["pos_embed"] = resample_abs_pos_embed(
        weights["pos_embed"], list(vit.patch_embed.grid_size), antialias=False
    )
    vit.load_state_dict(weights, strict=True, assign=True)
    return Backbone(vit, mean, std, origin)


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
