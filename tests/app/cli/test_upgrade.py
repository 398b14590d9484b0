"""A collection is offered what new ones have, and is never changed unasked."""

from pathlib import Path

import pytest

from tests.app.station import Station
from tests.hub_server import local_hub
from unic.backbone import weights

FROZEN = Path(__file__).parents[2] / "frozen"


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path))


def test_a_released_way_of_seeing_stays_until_its_upgrade_is_taken(unic, station, leaves):
    station.teach_as_released(leaves(range(2), range(3)))
    unic("add", leaves([2], range(3)))
    assert station.learner.settings.preprocessing == 1
    assert "unic configure --upgrade" in unic("status").out

    assert "--yes" in unic("configure", "--upgrade", fails=True).error
    assert unic("status", "--json")["can_upgrade"]
    unic("configure", "--upgrade", "--yes")
    settings = station.learner.settings
    assert (settings.preprocessing, settings.features) == (3, "experts")
    assert not unic("status", "--json")["can_upgrade"]


def test_a_model_without_its_photos_is_offered_no_upgrade(unic, tmp_path, shelf):
    unic("import", FROZEN / "bundle-1.zip")
    assert not unic("status", "--json")["can_upgrade"]


def test_offline_with_one_network_a_collection_starts_and_later_gets_the_other(
    unic, home, leaves, tmp_path, shelf
):
    folder, station = weights.fetch("dinov2-small"), Station(home, {})
    with local_hub(tmp_path):
        unic("backbone", folder)
        assert "convnext-tiny, is not on this computer" in unic("add", leaves([0, 1], [0, 1])).out
        unic("check")
    unic("add", leaves([2], [0, 1]))
    assert station.learner.settings.companion == "none"
    unic("configure", "--upgrade", "--yes")
    assert station.learner.settings.companion == "convnext-tiny"
