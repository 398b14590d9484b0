import json

import pytest

from models import published
from tests.hub_server import Handler, local_hub
from unic import UnicError
from unic.backbone import loader, weights
from unic.checkpoint.listing import TAG, Listing

SOUND = {"crop": "Soybean", "cultivars": 2, "examples": ["A", "B"], "size": 9, "figures": None}
FIGURES = {"leaves": 1, "misnamed": 0, "photos": 9, "cultivars": 2, "tested_on": "plants"}


@pytest.fixture
def hub(tmp_path):
    with local_hub(tmp_path) as hub:
        yield hub


def card(tag=TAG, **metadata):
    return {"README.md": f"---\n{json.dumps({'tags': [tag], **metadata})}\n---\n".encode()}


def test_a_broken_card_costs_only_its_own_details(hub):
    broken = [
        {},
        {"unic": "text"},
        {"unic": SOUND | {"crop": ["a", "list"]}},
        {"unic": SOUND | {"size": 10**400}},
        {"unic": SOUND | {"figures": FIGURES | {"named": 7}}},
        {"model-index": 5, "ignore_metadata_errors": 1},  # The Hub's own client fails on this.
    ]
    for number, metadata in enumerate(broken):
        hub.add(f"them/{number}", card(**metadata))
    hub.add("them/sound", card(unic=SOUND))
    hub.add("them/untagged", card("agriculture", unic=SOUND))
    hub.add("them/private", card(unic=SOUND), private=True)
    hub.add("them/no address", card(unic=SOUND))
    expected = {f"them/{number}": None for number in range(len(broken))}
    found = {one.address: one.listing for one in published.every()}
    assert found == expected | {"them/sound": Listing(**SOUND)}


def test_a_strangers_text_is_one_short_line(hub):
    hub.add("them/odd", card(unic=SOUND | {"crop": "a\n\x1b\u202eb", "examples": ["x" * 999] * 99}))
    [one] = published.every()
    assert (one.listing.crop, one.listing.examples) == ("a   b", ["x" * 59 + "…"] * 5)


@pytest.mark.parametrize("answer", [b"<html>Log in</html>", {"error": "busy"}])
def test_an_answer_that_is_no_list_is_explained(hub, monkeypatch, answer):
    monkeypatch.setattr(Handler, "models", lambda self: self.reply(answer))
    with pytest.raises(UnicError, match="HF_ENDPOINT"):
        published.every()


def test_offline_the_list_says_so_and_a_first_download_names_the_ways_round(hub):
    hub.go_offline()
    with pytest.raises(UnicError, match="could not be reached for the list of models"):
        published.every()
    with pytest.raises(UnicError) as error:
        weights.fetch("dinov2-base")
    page = f"{hub.url}/facebook/dinov2-base/tree/{weights.BACKBONES['dinov2-base'].revision}"
    for part in ("HF_ENDPOINT", "config.json and model.safetensors", page, "unic backbone FOLDER"):
        assert part in str(error.value)


def test_a_backbone_that_timm_cannot_fetch_names_the_ways_round(hub):
    with pytest.raises(UnicError, match="HF_ENDPOINT") as error:
        loader.load_backbone("vit_tiny_patch16_224", 32)
    assert hub.env["HF_HUB_CACHE"] in str(error.value)
    assert any("vit_tiny_patch16_224" in path for _, path in hub.requests)
