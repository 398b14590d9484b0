import json
import shutil
import zipfile
from contextlib import suppress
from itertools import product

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from timm.models.vision_transformer import VisionTransformer

import unic
from tests.unic.probes import scores
from unic import checkpoint
from unic.checkpoint import folder as folders

SPREAD = {"mean": 0.5, "between": 0.01, "within": 0.01}
FITTED = {"own": SPREAD, "strangers": SPREAD, "scale": 20, "gaps": [0.1], "tested_on": "plants"}


@pytest.fixture(scope="module")
def learner(teach, grow):
    return teach("instant", grow(range(4)), calibrate=True)


@pytest.fixture
def saved(learner, tmp_path):
    learner.save(tmp_path / "model")
    return tmp_path / "model"


def edit(folder, **changes):
    file = folder / checkpoint.MANIFEST
    file.write_text(json.dumps(json.loads(file.read_bytes()) | changes))


def bundle(folder, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder.with_suffix(".unic"), "w", compression) as archive:
        for file in folder.iterdir():
            archive.write(file, file.name)
    return folder.with_suffix(".unic")


def test_a_folder_and_a_bundle_give_the_same_answers_as_the_learner(learner, saved, grow):
    assert {path.name for path in saved.iterdir()} == {
        "unic.json",
        "model.safetensors",
        "README.md",
    }
    for source in (saved, bundle(saved)):
        loaded = unic.load(source)
        assert loaded.calibration == learner.calibration
        np.testing.assert_allclose(scores(loaded, grow([0])), scores(learner, grow([0])), atol=1e-3)


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        (checkpoint.TENSORS, lambda data: data[:-1] + bytes([data[-1] ^ 1])),
        (checkpoint.TENSORS, lambda data: data[:100]),
        (checkpoint.MANIFEST, lambda data: data[:100]),
        (checkpoint.MANIFEST, lambda data: b"[]"),
        (checkpoint.MANIFEST, lambda data: b"\xff\x00\xfe"),
    ],
)
def test_a_damaged_file_is_named(saved, name, harm):
    (saved / name).write_bytes(harm((saved / name).read_bytes()))
    with pytest.raises(unic.UnicError, match=f"damaged: {name}"):
        unic.load(saved)


@pytest.mark.parametrize(
    "changes",
    [
        {"cultivars": ["A", "B", "C"]},
        {"cultivars": ["A", "B", "C", "C"]},
        {"cultivars": [1, 2, 3, 4]},
        {"checksums": {}},
        {"backbone": {"name": "tiny-vit", "sha256": "short"}},
        {"backbone": {"sha256": None}},
        {"calibration": {"covered": [4]}},
        {"calibration": {"usual": FITTED | {"scale": "steep"}}},
        {"calibration": {"usual": FITTED | {"scale": -1}}},
        {"calibration": {"usual": FITTED | {"gaps": []}}},
        {"calibration": {"usual": FITTED | {"own": SPREAD | {"within": 0}}}},
        {"calibration": {"usual": FITTED | {"own": SPREAD | {"mean": float("nan")}}}},
        {"preprocessing": "1"},
        {"settings": []},
        {"settings": {"quality": "plain", "image_size": 32}},
        {"method": "unic"},
    ],
    ids=str,
)
def test_a_description_that_does_not_fit_is_damage(saved, changes):
    edit(saved, **changes)
    with pytest.raises(unic.UnicError, match="damaged"):
        unic.load(saved)


def test_another_programs_numbers_are_damage_even_with_the_right_checksum(saved):
    manifest = checkpoint.read_manifest(saved)
    save_file({"weight": torch.ones(3)}, saved / checkpoint.TENSORS)
    checkpoint.write_manifest(saved, manifest)
    with pytest.raises(unic.UnicError, match="do not fit its method"):
        unic.load(saved)


@pytest.mark.parametrize("changes", [{"unic_format": 99, "novelty": 1}, {"preprocessing": 99}])
def test_a_newer_model_asks_for_an_update(saved, changes):
    edit(saved, **changes)
    with pytest.raises(unic.UnicError, match="newer Unic"):
        unic.load(saved)


def test_what_is_not_ours_is_refused(tiny, tmp_path):
    torch.save({"weight": torch.ones(3)}, tmp_path / "pickled.pt")
    (tmp_path / "notes.txt").write_text("no model")
    for source in (tiny["backbone"], tmp_path / "pickled.pt", tmp_path / "notes.txt"):
        with pytest.raises(unic.UnicError, match="not a Unic model"):
            unic.load(source)
    with pytest.raises(unic.UnicError, match="no model at"):
        unic.load(tmp_path / "absent")


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("harm", ["cut", "overwritten"])
def test_a_damaged_bundle_is_refused(saved, compression, harm):
    file = bundle(saved, compression)
    data = file.read_bytes()
    start = data.index(checkpoint.TENSORS.encode()) + len(checkpoint.TENSORS)
    file.write_bytes(data[:start] + b"\xff" * 8 + (b"" if harm == "cut" else data[start + 8 :]))
    with pytest.raises(unic.UnicError, match="damaged"):
        unic.load(file)


def test_only_a_models_own_files_are_unpacked(saved):
    (saved / "extra.py").write_text("")
    with checkpoint.opened(bundle(saved)) as opened:
        assert (opened / checkpoint.MANIFEST).exists()
        assert not (opened / "extra.py").exists()


def test_saving_replaces_a_model_but_nothing_else(learner, teach, grow, saved, tmp_path):
    teach("instant", grow([4])).save(saved)
    assert unic.load(saved).cultivars == ["Generated E"]
    (tmp_path / "thesis.txt").write_text("mine")
    for target in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(unic.UnicError, match="Save elsewhere"):
            learner.save(target)
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_a_save_touches_only_the_models_own_files(learner, saved, grow):
    (saved / "references").mkdir()
    (saved / "references/0-0.jpg").write_bytes(b"a thumbnail")
    checkpoint.write_manifest(saved, checkpoint.read_manifest(saved))
    mine = [saved / name for name in ("notes.txt", "photos/1.jpg", "references/7-7.jpg")]
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    learner.save(saved)
    assert [file.read_text() for file in mine] == ["mine"] * 3
    assert not (saved / "references/0-0.jpg").exists()
    assert checkpoint.read_manifest(saved).checksums.keys() == {checkpoint.TENSORS}
    assert (saved / checkpoint.TENSORS).stat().st_mode == mine[0].stat().st_mode


def test_saves_that_die_at_any_rename_leave_the_old_model_or_the_new(
    teach, grow, saved, monkeypatch
):
    def dying_save(new, renames):
        left, rename = iter(range(renames)), folders.rename
        with monkeypatch.context() as patch, suppress(StopIteration, RuntimeError):
            patch.setattr(folders, "rename", lambda *paths: (next(left), rename(*paths)))
            new.save(saved)

    learners = [teach("instant", grow([cultivar], range(2))) for cultivar in range(3)]
    for first, second in product(range(6), repeat=2):
        learners[0].save(saved)
        dying_save(learners[1], first)
        between = unic.load(saved).cultivars
        assert between == learners[first >= 3].cultivars
        dying_save(learners[2], second)
        assert unic.load(saved).cultivars == (learners[2].cultivars if second >= 3 else between)


@pytest.mark.parametrize(
    ("part", "harm"),
    [
        ("means", lambda means: means.index_fill(1, torch.tensor(0), torch.nan)),
        ("means", lambda means: means[:, :-1].contiguous()),
        ("scatter", lambda scatter: torch.cat([scatter, scatter])),
        ("scatter", lambda scatter: scatter[1:]),
        ("counts", lambda counts: counts * 0),
    ],
)
def test_numbers_that_make_no_sense_are_damage_even_with_the_right_checksum(
    learner, saved, part, harm
):
    manifest, tensors = checkpoint.read_manifest(saved), load_file(saved / checkpoint.TENSORS)
    name = f"frozen.{list(learner.frozen.layout.taps)[-1]}.{part}"
    save_file(tensors | {name: harm(tensors[name])}, saved / checkpoint.TENSORS)
    checkpoint.write_manifest(saved, manifest)
    with pytest.raises(unic.UnicError, match="damaged"):
        unic.load(saved)


def test_a_backbone_inside_the_model_serves_a_computer_that_lacks_it(
    learner, saved, tiny, tmp_path, monkeypatch
):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "empty")
    with pytest.raises(unic.UnicError, match="not on this computer"):
        unic.load(saved)
    shutil.copytree(tiny["backbone"], saved / checkpoint.BACKBONE)
    assert unic.load(saved).backbone.origin == learner.backbone.origin


def test_a_backbone_given_as_a_module_must_be_given_again(grow, tmp_path):
    vit = VisionTransformer(32, 8, embed_dim=16, depth=2, num_heads=2, num_classes=0)
    learner = unic.create(backbone=vit, image_size=32)
    learner.learn(unic.Task(grow([0, 1])))
    learner.save(tmp_path)
    with pytest.raises(unic.UnicError, match="backbone="):
        unic.load(tmp_path)
    loaded = unic.load(tmp_path, backbone=vit)
    np.testing.assert_allclose(scores(loaded, grow([0])), scores(learner, grow([0])), atol=1e-4)
