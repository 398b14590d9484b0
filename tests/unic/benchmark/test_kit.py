"""As a researcher works in a notebook."""

import json

import numpy as np
import pytest
from PIL import Image

import unic
from unic.benchmark.fingerprints import fingerprint
from unic.learners import LEARNERS

CELL = """
import torch
from unic.learners.base import Learner
from unic.scoring import Prediction

SIGN = 1

def signed(scores):
    return SIGN * scores

class Mine(Learner):
    def fit(self, task, room):
        return []

    @torch.no_grad()
    def predict(self, leaves):
        return Prediction(signed(leaves.scores))
"""


def defined(cell=CELL):
    exec(cell, notebook := {"__name__": "notebook"})
    return notebook["Mine"]


@pytest.fixture(autouse=True)
def own_table(monkeypatch):
    monkeypatch.setattr("unic.learners.LEARNERS", dict(LEARNERS))


def test_a_changed_method_runs_again_and_an_unchanged_one_says_that_it_does_not(
    grow, tiny, tmp_path, capsys
):
    def run(cell):
        data = grow(range(4)), grow(range(4), [20, 21])
        [result] = unic.benchmark.run(data, defined(cell), tasks=2, out=tmp_path, **tiny)
        assert json.loads((tmp_path / "results.json").read_bytes())[0]["faa"] == result["faa"]
        return result["faa"] > 50, "Reused" in capsys.readouterr().err

    cells = CELL, CELL.replace("(leaves.scores", "(-leaves.scores"), CELL
    assert list(map(run, cells)) == [(True, False), (False, False), (True, True)]


@pytest.mark.parametrize("change", [("SIGN = 1", "SIGN = -1"), ("SIGN * scores", "SIGN / scores")])
def test_the_key_follows_what_a_method_refers_to(change):
    assert fingerprint(defined()) != fingerprint(defined(CELL.replace(*change)))


def test_the_key_follows_our_own_code(monkeypatch):
    before = fingerprint(unic.learners.learner_class("instant"))
    monkeypatch.setattr("unic.benchmark.fingerprints._our_source", lambda: b"another release")
    assert fingerprint(unic.learners.learner_class("instant")) != before


def test_the_first_task_may_be_larger(grow, tiny):
    data = grow(range(5), [0]), grow(range(5), [1])
    [result] = unic.benchmark.run(data, ["instant"], tasks=3, first=3, **tiny)
    assert list(map(len, result["tasks"])) == [3, 1, 1]
    with pytest.raises(unic.UnicError, match="cannot make 3 tasks with 4 in the first"):
        unic.benchmark.run(data, ["instant"], tasks=3, first=4, **tiny)


def test_a_registered_learner_saves_and_loads(teach, grow, tmp_path):
    mine = unic.register(defined())
    teach("mine", grow([0, 1])).save(tmp_path)
    assert type(unic.load(tmp_path)) is mine
    del unic.learners.LEARNERS["mine"]
    with pytest.raises(unic.UnicError, match=r"no method 'mine'.*unic\.register"):
        unic.load(tmp_path)
    with pytest.raises(unic.UnicError, match="one of Unic's own"):
        unic.register(type("Instant", (mine,), {}))


def test_images_and_arrays_give_what_their_files_do(teach, grow):
    photos = grow([0, 1])
    learner = teach("instant", [unic.Photo(Image.open(p.path), p.cultivar) for p in photos])
    array = np.asarray(image := Image.open(path := photos[-1].path))
    rows = learner.embed([path, str(path), image, array, array / 255])
    assert rows.shape == (5, sum(learner.encoder.layout.taps.values()))
    assert np.allclose(rows, rows[0], atol=0.02)
    assert not np.allclose(learner.embed(photos[0].path), rows[0], atol=0.02)
    for given in (image, array, array[None]):
        assert [answer.cultivar for answer in learner.identify(given)] == [photos[-1].cultivar]
    for wrong in (array.transpose(2, 0, 1), array * 1.0):
        with pytest.raises(unic.UnicError, match="channels last"):
            learner.identify([wrong])
