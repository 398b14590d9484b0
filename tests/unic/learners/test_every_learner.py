"""What holds for any learner, in our default forms and in the papers' own."""

import copy
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import unic
from tests.unic.probes import accuracy, assert_same_state, cancelling, scores, snapshot, uncached
from unic.encoder import encoder
from unic.learners import LEARNERS

PAPER = {"head": "linear", "quality": "plain"}
FORMS = {name: (name, {}) for name in LEARNERS} | {
    "unic-paper": ("unic", PAPER | {"routing": "keys"}),
    "facet-paper": ("facet", PAPER | {"routing": "entropy", "alignment_epochs": 2}),
    "unic-plain": ("unic", {"quality": "plain"}),
}


@pytest.fixture(scope="module", params=FORMS)
def form(request, teach):
    method, settings = FORMS[request.param]
    return partial(teach, method, **settings)


@pytest.fixture(scope="module")
def trained(form, grow):
    return form(grow([0, 1]), grow([2, 3]))


@pytest.fixture
def learner(trained):
    """Knows two groups of two cultivars. Learning replaces attributes, so a shallow copy does."""
    return copy.copy(trained)


@pytest.fixture(scope="module")
def unseen(grow):
    return grow(range(4), range(20, 23))


def test_never_reads_an_earlier_tasks_photos(form, trained, grow, tmp_path):
    learner = uncached(form())
    for photos in (grow([0, 1]), grow([2, 3])):
        copies = [
            replace(photo, path=shutil.copyfile(photo.path, tmp_path / f"{i}-{photo.digest}.jpg"))
            for i, photo in enumerate(photos)
        ]
        learner.learn(unic.Task(copies))
        for photo in copies:
            photo.path.unlink()
    assert_same_state(learner.state(), trained.state())


def test_cuts_each_photo_out_once(form, grow, monkeypatch):
    cut, cut_out = [], encoder.cut_out
    monkeypatch.setattr(
        encoder, "cut_out", lambda path, *a, **k: cut.append(path) or cut_out(path, *a, **k)
    )
    uncached(form()).learn(unic.Task(photos := grow(range(2), range(12))))
    assert sorted(cut) == sorted(photo.path for photo in photos)


def test_takes_no_task_or_stage_at_inference(learner, unseen):
    bare = [unic.Photo(photo.path) for photo in unseen]
    misleading = [replace(photo, cultivar=learner.cultivars[0], stage="R9") for photo in unseen]
    assert np.array_equal(scores(learner, bare), scores(learner, unseen))
    assert np.array_equal(scores(learner, bare), scores(learner, misleading))


def test_a_photos_scores_do_not_depend_on_its_batch(learner, unseen):
    alone = np.concatenate([scores(uncached(learner), [photo]) for photo in unseen])
    outnumbered = scores(uncached(learner), [*unseen[:3], *unseen[:3], unseen[-1]])[-1]
    np.testing.assert_allclose(scores(uncached(learner), unseen), alone, atol=5e-3)
    np.testing.assert_allclose(outnumbered, alone[-1], atol=5e-3)


def test_saving_and_loading_midway_changes_nothing(learner, grow, unseen, tmp_path):
    learner.save(tmp_path / "model")
    loaded = unic.load(tmp_path / "model")
    assert (loaded.cultivars, loaded.settings) == (learner.cultivars, learner.settings)
    for one in (learner, loaded):
        one.learn(unic.Task(grow([0, 1], stage=1) + grow([4])))
    assert_same_state(loaded.state(), learner.state(), tolerance=1e-5)
    np.testing.assert_allclose(scores(loaded, unseen), scores(learner, unseen), atol=1e-3)


def test_learns_one_new_cultivar(form, grow):
    """A softmax over the new cultivar alone would have no loss, and so teach nothing."""
    learner, steps = form(grow([0, 1])), []
    learner.learn(unic.Task(grow([2])), steps.append)
    assert all(step.loss > 0 for step in steps if step.loss is not None)
    if learner.name != "unic" or learner.settings.head != "linear":  # That takes a real backbone.
        assert min(accuracy(learner, grow(some)) for some in ([0, 1], [2])) > 0.8


def test_can_begin_with_a_single_photo(form, grow):
    learner = form(grow([0], [0]), calibrate=True)
    [answer] = learner.identify(grow([0], [1])[0].path)
    assert (answer.verdict, answer.cultivar) == ("uncertain", learner.cultivars[0])
    learner.learn(unic.Task(grow([1], [0])))
    assert np.isfinite(scores(learner, grow([0, 1], [1]))).all()


@pytest.mark.parametrize("covered", [[0], [1, 2]], ids=["part of a group", "parts of two groups"])
def test_a_stage_may_cover_only_some_cultivars(learner, grow, covered):
    names, later = learner.cultivars, grow(covered, stage=2)
    before = scores(learner, later)
    learner.learn(unic.Task(later))
    after = scores(learner, later)
    assert learner.cultivars == names
    assert learner.lessons[-1].taught == [(label, "R3") for label in covered]
    assert np.isfinite(after).all()
    assert not np.allclose(after, before)


@pytest.mark.parametrize("moment", ["at once", "midway", "at the end"])
def test_cancelling_leaves_the_learner_as_it_was(learner, grow, unseen, moment):
    task, steps = unic.Task(grow([0], stage=1) + grow([4, 5])), []
    state, names, before = snapshot(learner), learner.cultivars, scores(learner, unseen)
    copy.copy(learner).learn(task, steps.append)
    left = iter(range({"at once": 0, "midway": len(steps) * 3 // 4}.get(moment, len(steps) - 1)))

    def progress(step):
        if next(left, None) is None:
            raise unic.Cancelled

    with pytest.raises(unic.Cancelled):
        learner.learn(task, progress)
    assert_same_state(learner.state(), state)
    assert (learner.cultivars, len(learner.lessons)) == (names, 2)
    assert np.array_equal(scores(learner, unseen), before)


def test_a_failed_task_names_the_file_and_changes_nothing(learner, grow, tmp_path):
    state, names = snapshot(learner), learner.cultivars
    (tmp_path / "torn.jpg").write_text("no photo")
    with pytest.raises(unic.UnicError, match=r"torn\.jpg"):
        learner.learn(unic.Task([*grow([4]), unic.Photo(tmp_path / "torn.jpg", "Torn")]))
    assert_same_state(learner.state(), state)
    assert learner.cultivars == names


def test_a_resumed_run_equals_an_uninterrupted_one(form, trained, grow, tmp_path):
    learner, task, steps = form(grow([0, 1])), unic.Task(grow([2, 3])), []
    takes_steps = hasattr(learner.settings, "epochs")

    def first_epoch(step):
        if step.loss is not None:
            raise unic.Cancelled

    with pytest.raises(unic.Cancelled):
        learner.learn(task, first_epoch if takes_steps else cancelling("Reading leaves"), tmp_path)
    learner.learn(task, steps.append, tmp_path)
    assert_same_state(learner.state(), trained.state())
    assert sum(step.loss is not None for step in steps) == (1 if takes_steps else 0)


def test_identify_answers_each_file_in_order(learner, unseen, tmp_path):
    (tmp_path / "torn.jpg").write_text("no photo")
    paths = [unseen[0].path, tmp_path / "torn.jpg", tmp_path / "absent.jpg", unseen[-1].path]
    first, torn, absent, last = learner.identify(paths)
    best = scores(learner, [unseen[0], unseen[-1]]).argmax(axis=1)
    assert [first.cultivar, last.cultivar] == [learner.cultivars[label] for label in best]
    # It is not calibrated, so a stranger is as likely as all its cultivars together.
    assert first.verdict == "uncertain"
    assert sum(candidate.probability for candidate in first.candidates) == pytest.approx(0.5)
    for answer in (torn, absent):
        assert (answer.verdict, answer.cultivar) == ("unreadable", None)
        assert answer.reason


def test_identify_keeps_to_the_cultivars_given(learner, unseen):
    among = learner.cultivars[2:]
    [answer] = learner.identify([unseen[0].path], among=among)
    assert {candidate.cultivar for candidate in answer.candidates} == set(among)
    with pytest.raises(unic.UnicError, match="has not learned Merlot"):
        learner.identify([unseen[0].path], among=["Merlot"])


def test_identify_gives_one_answer_for_one_plant(learner, unseen, tmp_path):
    paths = [*(photo.path for photo in unseen[:3]), tmp_path / "absent.jpg"]
    [answer] = learner.identify(paths, one_plant=True)
    assert answer.cultivar == learner.cultivars[scores(learner, unseen[:3]).mean(axis=0).argmax()]
    assert len(answer.leaves) == 3
    assert any("absent.jpg" in note for note in answer.notes)
    assert learner.identify(paths[-1:], one_plant=True)[0].verdict == "unreadable"


def test_calibrates_itself_on_held_out_plants(form, grow):
    half = {"holdout": 0.5} if hasattr(form().settings, "holdout") else {}
    learner = form(grow(range(4), range(16)), calibrate=True, **half)
    assert learner.calibration.photos == len(learner.lessons[0].held_out)
    assert learner.calibration.covered == [0, 1, 2, 3]


def test_has_nothing_to_say_or_save_before_a_task(form, unseen, tmp_path):
    with pytest.raises(unic.UnicError, match="learned nothing"):
        form().identify([unseen[0].path])
    with pytest.raises(unic.UnicError, match="nothing to save"):
        form().save(tmp_path)
