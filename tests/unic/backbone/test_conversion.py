"""Our networks against `transformers` and timm, which the publishers' files were made for."""

import shutil

import pytest
import timm
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from transformers import AutoModel, ViTConfig, ViTModel

from unic import UnicError
from unic.backbone import weights
from unic.backbone.loader import load_backbone, load_companion

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
HALVES = (0.5,) * 3, (0.5,) * 3


@torch.no_grad()
def difference(name, folder, size, normalisation, **options):
    """The largest gap in the CLS token, and in the patches' mean and deviation at four depths."""
    images = torch.rand(2, 3, size, size, generator=torch.Generator().manual_seed(0))
    mean, std = (torch.tensor(values).view(3, 1, 1) for values in normalisation)
    model = AutoModel.from_pretrained(folder, dtype=torch.float32)
    theirs = model((images - mean) / std, output_hidden_states=True, **options)
    step = (len(theirs.hidden_states) - 1) // 4
    taps = [*map(model.layernorm, theirs.hidden_states[step:-1:step]), theirs.last_hidden_state]
    expected = [
        part for x in taps for part in (x[:, 0], x[:, 1:].mean(1), x[:, 1:].std(1, correction=0))
    ]
    backbone = load_backbone(str(name), size)
    ours = backbone(images.to(backbone.device))
    gaps = ours.features.cpu() - torch.cat(expected, dim=1), ours.cls.cpu() - taps[-1][:, 0]
    return max(gap.abs().max().item() for gap in gaps)


@pytest.mark.parametrize("size", [32, 16, 56])
def test_a_tiny_dinov2_at_its_own_size_and_others(tiny, size):
    assert difference(tiny["backbone"], tiny["backbone"], size, IMAGENET) < 1e-4


@pytest.mark.parametrize("size", [32, 48])
def test_a_tiny_vit(tmp_path, size):
    shape = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2}
    model = ViTModel(
        ViTConfig(**shape, intermediate_size=40, image_size=32, patch_size=8, layer_norm_eps=0.01)
    )
    generator = torch.Generator().manual_seed(0)
    for parameter in model.parameters():  # As they start, no two norms or biases differ.
        parameter.data.normal_(std=0.3, generator=generator)
    model.save_pretrained(tmp_path)
    assert difference(tmp_path, tmp_path, size, HALVES, interpolate_pos_encoding=True) < 1e-4


def test_the_real_dinov2_small():
    assert difference("dinov2-small", weights.fetch("dinov2-small"), 112, IMAGENET) < 1e-3


@torch.no_grad()
def test_the_real_convnext():
    theirs = timm.create_model("convnext_tiny.fb_in22k").eval()
    theirs.load_state_dict(load_file(weights.fetch("convnext-tiny") / "model.safetensors"))
    ours = load_companion(weights.pinned("convnext-tiny"), torch.device("cpu"))
    images = torch.rand(2, 3, 96, 96, generator=torch.Generator().manual_seed(0))
    mean, std = (torch.tensor(values).view(3, 1, 1) for values in IMAGENET)
    second = theirs.stages[:2](theirs.stem((images - mean) / std))
    third = theirs.stages[2]
    taps = [second, *(third.blocks[:depth](third.downsample(second)) for depth in (3, 6, 9))]
    for tokens, maps in zip(ours(images), taps, strict=True):
        assert (tokens - F.layer_norm(maps.flatten(2).mT, maps.shape[1:2])).abs().max() < 1e-3


def test_every_way_through_a_block_gives_the_same(tiny, monkeypatch):
    monkeypatch.setattr("unic.backbone.layers.CONVOLVE", True)
    block = load_backbone(tiny["backbone"], 32).vit.blocks[0]
    x = torch.randn(2, 5, block.norm1.weight.numel(), generator=torch.Generator().manual_seed(0))
    frozen, block.attn.fused_attn = block(x), False
    assert torch.allclose(frozen, block(x.requires_grad_()), atol=1e-5)


def test_a_folder_that_holds_no_backbone_is_refused(tiny, tmp_path):
    shutil.copy(f"{tiny['backbone']}/config.json", tmp_path)
    with pytest.raises(UnicError, match="not a backbone"):
        load_backbone(str(tmp_path), 32)
    (tmp_path / "model.safetensors").write_text("no weights")
    with pytest.raises(UnicError, match="damaged"):
        load_backbone(str(tmp_path), 32)
