"""FACET's backbone, as a stand-in: its name, files and head, on a network of four narrow blocks."""

import json

import pytest
import timm
import torch
from safetensors.torch import save

import unic
from tests.hub_server import local_hub
from tests.unic.probes import scores
from unic.backbone.loader import load_backbone
from unic.benchmark import methods

NAME = "vit_base_patch16_224.augreg_in21k"
NARROW = {"embed_dim": 16, "depth": 4, "num_heads": 2}


@pytest.fixture
def published(monkeypatch):
    """The network with its ImageNet-21k head, and its files."""
    create = timm.create_model
    monkeypatch.setattr(timm, "create_model", lambda name, **own: create(name, **own, **NARROW))
    vit = timm.create_model(NAME).eval()
    generator = torch.Generator().manual_seed(0)
    for parameter in vit.parameters():
        parameter.data.normal_(std=0.3, generator=generator)
    assert vit.head.out_features == 21_843
    own = {key: vit.pretrained_cfg[key] for key in ("tag", "mean", "std", "input_size")}
    own |= {"num_classes": 21_843, "first_conv": "patch_embed.proj", "classifier": "head"}
    config = {"architecture": "vit_base_patch16_224", "num_classes": 21_843, "pretrained_cfg": own}
    files = {"config.json": json.dumps(config).encode()}
    return vit, files | {"model.safetensors": save(vit.state_dict())}


@torch.no_grad()
def assert_gives_what_its_head_reads(backbone, vit):
    images = torch.rand(2, 3, 224, 224, generator=torch.Generator().manual_seed(0))
    expected = vit.forward_head(vit.forward_features(images * 2 - 1), pre_logits=True)
    assert torch.allclose(backbone(images).cls, expected, atol=1e-4)


def test_facets_preset_fetches_the_augreg_weights(published, grow, tmp_path):
    vit, files = published
    method, photos = methods.METHODS["facet-paper"], grow([0, 1], [0, 1])
    settings = methods.settings_for(method, "paper", {"epochs": 1, "width": 8})
    with local_hub(tmp_path) as hub:
        hub.add(f"timm/{NAME}", files)
        learner = methods.learner_of(method).create(**settings)
        assert_gives_what_its_head_reads(learner.backbone, vit)
        assert load_backbone(f"timm/{NAME}", 224).origin == learner.backbone.origin
        learner.learn(unic.Task(photos), calibrate=False)
        learner.save(tmp_path / "model")
        again = scores(unic.load(tmp_path / "model"), photos)
    assert again == pytest.approx(scores(learner, photos))


def test_where_they_do_not_download_their_folder_serves(published, tmp_path):
    vit, files = published
    advice = f"HF_ENDPOINT.*timm/{NAME}.*folder"
    with local_hub(tmp_path), pytest.raises(unic.UnicError, match=advice):
        load_backbone(NAME, 224)
    (folder := tmp_path / "by hand").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    assert_gives_what_its_head_reads(load_backbone(str(folder), 224), vit)
