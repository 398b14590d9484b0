"""The gradient loop when things go wrong, and on several processes."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import unic
from tests.unic.probes import assert_same_state, scores, snapshot, uncached
from unic.backbone.vit import Backbone

EXACT = {"mixed_precision": False, "holdout": 0, "epochs": 2, "batch_size": 11}
PAPER = EXACT | {"head": "linear", "quality": "plain"}
FORMS = {
    "instant": {},
    "unic": PAPER | {"routing": "keys"},
    "facet": PAPER | {"routing": "entropy", "alignment_epochs": 0, "width": 16},
}


@pytest.fixture(scope="module")
def tasks(grow):
    """Twelve photos leave a last batch of one, and so one process without a photo."""
    return [grow([0, 1]), grow([2, 3])]


@pytest.fixture
def memory_for(monkeypatch):
    """Makes the backbone run out of memory beyond so many images, and lists the times it did."""
    forward, failures = Backbone.forward, []

    def limit(count):
        def limited(self, images, *more, **options):
            if len(images) > count:
                failures.append(len(images))
                raise torch.OutOfMemoryError
            return forward(self, images, *more, **options)

        monkeypatch.setattr(Backbone, "forward", limited)
        return failures

    return limit


@pytest.mark.parametrize("method", ["unic", "facet"])
def test_a_run_that_diverges_stops_with_advice_and_keeps_nothing(teach, tasks, tmp_path, method):
    learner = teach(method, learning_rate=1e30, batch_size=4, holdout=0)
    with pytest.raises(
        unic.UnicError, match=r"epoch 1: .* no longer a number. Lower learning_rate"
    ):
        learner.learn(unic.Task(tasks[0]), checkpoints=tmp_path)
    assert (learner.cultivars, learner.lessons, list(tmp_path.iterdir())) == ([], [], [])


def test_a_nan_gradient_in_the_very_last_step_is_caught(teach, tasks, monkeypatch):
    backward = torch.Tensor.backward
    monkeypatch.setattr(torch.Tensor, "backward", lambda loss: backward(loss * torch.nan))
    with pytest.raises(unic.UnicError, match="Lower learning_rate"):
        teach("unic", tasks[0], **FORMS["unic"] | {"epochs": 1, "batch_size": 64})


@pytest.mark.parametrize("method", FORMS)
def test_running_out_of_memory_gives_the_same_model_in_smaller_parts(
    teach, tasks, memory_for, method
):
    roomy, tight = teach(method, *tasks, **FORMS[method]), teach(method, **FORMS[method])
    tight = uncached(tight)
    failures = memory_for(3)
    for photos in tasks:
        tight.learn(unic.Task(photos), calibrate=False)
    assert failures
    assert_same_state(tight.state(), roomy.state(), tolerance=5e-3)
    np.testing.assert_allclose(scores(tight, tasks[0]), scores(roomy, tasks[0]), atol=5e-3)


@pytest.mark.parametrize(("method", "settings"), [("instant", {}), ("facet", FORMS["facet"])])
def test_no_memory_for_even_one_photo_says_what_to_change(
    teach, tasks, memory_for, method, settings
):
    learner = teach(method, tasks[0], **settings)
    learner, before = uncached(learner), snapshot(learner)
    memory_for(0)
    with pytest.raises(unic.UnicError, match=r"out of memory.*smaller image_size"):
        learner.learn(unic.Task(tasks[1]))
    assert_same_state(learner.state(), before)


def test_the_rate_falls_along_a_cosine_to_a_hundredth(teach, tasks, monkeypatch):
    rates, step = [], torch.optim.Adam.step

    def watched(optimizer):
        rates.append(optimizer.param_groups[0]["lr"])
        step(optimizer)

    monkeypatch.setattr(torch.optim.Adam, "step", watched)
    teach("unic", tasks[0], **EXACT, learning_rate=0.03)
    cosine = (1 + np.cos(np.pi * np.arange(4) / 4)) / 2
    assert rates == pytest.approx(0.0003 + (0.03 - 0.0003) * cosine)


ONE_OF_TWO = """
import pathlib, pickle, sys
import torch.distributed as dist
import unic

folder, rank = pathlib.Path(sys.argv[1]), int(sys.argv[2])
dist.init_process_group("gloo", (folder / "meeting").as_uri(), rank=rank, world_size=2)
forms, tasks = pickle.loads((folder / "job").read_bytes())
for method, settings in forms.items():
    learner = unic.create(method, **settings)
    for photos in tasks:
        learner.learn(unic.Task(photos), calibrate=False)
    learner.save(folder / f"{method}-{rank}")
dist.destroy_process_group()
"""


def test_two_processes_agree_with_one(teach, tasks, tiny, tmp_path):
    forms = {method: tiny | own for method, own in FORMS.items()}
    (tmp_path / "job").write_bytes(pickle.dumps((forms, tasks)))
    loopback = {"linux": "lo", "darwin": "lo0"}.get(sys.platform, "")
    environment = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", ONE_OF_TWO, tmp_path, rank],
            cwd=Path(unic.__file__).parents[1],
            env=environment | {"GLOO_SOCKET_IFNAME": loopback},
        )
        for rank in "01"
    ]
    try:
        assert [process.wait(timeout=300) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    for method, settings in FORMS.items():
        first, second = (unic.load(tmp_path / f"{method}-{rank}").state() for rank in "01")
        assert_same_state(first, second)
        assert_same_state(first, teach(method, *tasks, **settings).state(), tolerance=5e-3)


@pytest.mark.parametrize("method", ["unic", "facet"])
def test_training_goes_on_in_eager_where_compiling_fails(teach, tasks, monkeypatch, method):
    def no_compiler(function, **options):
        raise RuntimeError("no compiler here")

    monkeypatch.setattr(torch, "compile", no_compiler)
    eager = teach(method, tasks[0], **FORMS[method])
    with pytest.warns(UserWarning, match="without torch.compile: no compiler here"):
        fallen = teach(method, tasks[0], **FORMS[method], compile=True)
    assert_same_state(fallen.state(), eager.state())
