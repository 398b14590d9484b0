import pytest

from app.workflows.keeping import doctor
from tests.app.station import A
from unic import UnicError


def troubles(home):
    checks = doctor.examine(home)
    return {c.subject: c for c in checks if c.remedy and c.subject not in ("Disk", "Device")}


def test_lost_photos_are_named_and_adding_them_again_mends_them(taught, leaves):
    assert troubles(taught.home) == {}
    gone, cut = (taught.home.photos.path(photo.checksum) for photo in taught.photos(A)[:2])
    gone.unlink()
    cut.write_bytes(cut.read_bytes()[:-1])
    finding = troubles(taught.home)["Photos"].finding
    assert finding == f"2 missing or damaged: “{A}/s0-0.jpg”, “{A}/s0-1.jpg”"
    taught.add(leaves([0]))
    assert troubles(taught.home) == {}


def test_a_damaged_version_is_named_and_a_rebuild_mends_it(taught, leaves):
    (taught.home.versions.path(taught.plan.active.folder) / "model.safetensors").write_bytes(b"")
    with pytest.raises(UnicError, match=r"damaged.*unic train --rebuild"):
        taught.names(leaves([0], [20]))
    assert "unic train --rebuild" in troubles(taught.home)["Versions"].remedy
    taught.train(rebuild=True)
    assert taught.names(leaves([0], [20])) == [A]


def test_a_missing_backbone_is_named(taught, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path))
    assert troubles(taught.home)["Backbone"].finding == "tiny-vit is not on this computer"


def test_a_damaged_database_is_found(taught):
    with taught.home.db.path.open("r+b") as stream:
        stream.seek(-8192, 2)
        stream.write(b"\xff" * 8192)
    assert "unic restore" in troubles(taught.home)["Database"].remedy
