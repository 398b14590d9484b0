"""Every learner on a device that is not the CPU: a stand-in, and the real GPU if there is one."""

import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import unic
from tests.stand_in import NAME, stand_in
from tests.unic.probes import scores
from unic.benchmark import methods
from unic.checkpoint import read_manifest
from unic.learners import load_as
from unic.samples import cultivar_name, write_leaves

ROOT = Path(__file__).parents[3]
BRIEF = {"backbone": str(ROOT / "tests/tiny-vit"), "image_size": 32, "epochs": 1, "width": 16}
BRIEF |= {"mixed_precision": False, "alignment_epochs": 1, "contexts": 4, "projections": 64}
FORMS = [(name, {}) for name in methods.METHODS]
FORMS += [(name, {"scales": "first"}) for name in ("unic-paper", "facet-paper")]
FORMS += [(name, {"quality": "quick", "holdout": 0.5}) for name in ("unic-hybrid", "facet-hybrid")]
FORMS += [("instant", {"quality": "quick", "companion": "convnext-tiny"})]
GPUS = ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available()


@pytest.mark.parametrize("device", [NAME, *GPUS])
def test_every_learner_learns_saves_and_answers_as_on_the_cpu(device):
    command = [sys.executable, "-m", "tests.unic.backbone.test_second_device", device]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, len(FORMS)), done.stderr


def course(name, own, device, folder):
    """The scores after new cultivars, a single one and a new stage, of the model as it reloads."""
    _, method = methods.find(name, None)
    cls = methods.learner_of(method)
    brief = {key: value for key, value in (BRIEF | own).items() if hasattr(cls.Settings, key)}
    learner = cls.create(device=device, **methods.settings_for(method, None, brief))
    assert learner.backbone.device.type == device
    for cultivars, stage in (([0, 1], 0), ([2], 0), ([0, 1], 1)):
        photos = [
            unic.Photo(path, cultivar_name(cultivar), str(stage))
            for cultivar in cultivars
            for path in write_leaves(folder, [cultivar], range(3), stage, size=64)
        ]
        learner.learn(unic.Task(photos), checkpoints=tempfile.mkdtemp(dir=folder))
    learner.save(model := folder / "model")
    return scores(load_as(cls, model, read_manifest(model), device=device), photos)


def main(device):
    with stand_in() if device == NAME else nullcontext(), tempfile.TemporaryDirectory() as folder:
        ones = torch.ones(2, device=device)
        with pytest.raises(RuntimeError):
            ones + torch.ones(2)
        with pytest.raises(TypeError) if device != "cuda" else nullcontext():
            ones.double()
        if device == NAME:
            with pytest.raises(RuntimeError, match="cannot pool"):
                F.adaptive_avg_pool2d(torch.ones(1, 56, 56, device=device), 12)
        for name, own in FORMS:
            here, there = (course(name, own, one, Path(folder)) for one in ("cpu", device))
            assert np.linalg.norm(here - there) < 0.05 * np.linalg.norm(here), (name, own)
            print(name, own)


if __name__ == "__main__":
    main(sys.argv[1])
