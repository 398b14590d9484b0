import json
import shutil

import pytest

from tests.manual import ROOT
from unic import checkpoint
from unic.errors import DamagedModel


@pytest.fixture
def first(tmp_path):
    """A model of the first format."""
    shutil.unpack_archive(ROOT / "tests/frozen/answers-1.zip", tmp_path)
    return tmp_path / "unic"


def edit(folder, **changes):
    file = folder / checkpoint.MANIFEST
    file.write_text(json.dumps(json.loads(file.read_bytes()) | changes))


@pytest.mark.parametrize("changes", [{}, {"unic_format": 2, "features": None}], ids=["1", "as 2"])
def test_the_first_format_is_read_as_the_present_one(first, changes):
    edit(first, **changes)
    manifest = checkpoint.read_manifest(first)
    later = {"preprocessing": 1, "features": "depths", "companion": "none", "scales": "first"}
    assert later.items() <= manifest.settings.items()
    assert (manifest.features.preprocessing, manifest.features.finder) == (1, "surface")
    tensors = checkpoint.read_tensors(first, manifest)
    assert len(tensors["standard"]) == len(tensors["pool.start"]) == 0

    checkpoint.write_manifest(first, manifest)  # As an export does.
    written = json.loads((first / checkpoint.MANIFEST).read_bytes())
    assert written["unic_format"] == checkpoint.FORMAT
    assert checkpoint.read_manifest(first) == manifest


@pytest.mark.parametrize(
    "changes",
    [{"settings": []}, {"settings": {"quality": "best"}}, {"backbone": "tiny-vit"}],
    ids=str,
)
def test_an_old_description_that_makes_no_sense_is_damage(first, changes):
    edit(first, **changes)
    with pytest.raises(DamagedModel):
        checkpoint.read_manifest(first)
