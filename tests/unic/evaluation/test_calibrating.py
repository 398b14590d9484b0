"""The judge stays true as a model grows, travels and is corrected."""

from dataclasses import replace

import numpy as np
import pytest

import unic
from tests.scenery import through_a_camera
from unic.encoder.cache import FeatureCache
from unic.evaluation.strangers import as_strangers
from unic.evaluation.whole_trials import without_their_trials
from unic.progress import quiet
from unic.task import CORRECTIONS


def verdicts(learner, photos):
    return [answer.verdict for answer in learner.identify([photo.path for photo in photos])]


def test_a_stranger_is_scored_as_by_the_model_that_never_met_its_cultivar(teach, grow):
    others, stranger = grow(range(5), range(8), trial="t"), grow([5], range(8), trial="t")
    whole = teach("instant", others + stranger)
    found = {r.photo: r for r in as_strangers(whole, stranger, quiet) if not r.degraded}
    left_out = np.array([found[photo].scores for photo in stranger])
    never, masked = (
        np.array([one.scores[0, :5] for one in learner.score(stranger)])
        for learner in (teach("instant", others), whole)
    )
    assert np.isneginf(left_out[:, 5]).all()
    assert np.abs(left_out[:, :5] - never).mean() < np.abs(masked - never).mean() / 2


@pytest.mark.parametrize("method", ["instant", "unic", "facet"])
def test_every_learner_names_the_taught_and_not_a_stranger(teach, grow, method):
    settings = {} if method == "instant" else {"holdout": 0.5, "epochs": 1}
    learner = teach(method, grow(range(3), range(16)), calibrate=True, **settings)
    assert verdicts(learner, grow(range(3), [21])) == ["identified"] * 3
    assert "identified" not in verdicts(learner, grow([4, 5], [20, 21]))


def test_a_model_that_travels_and_learns_more_names_both_old_and_new(teach, grow, tmp_path):
    teach("instant", grow(range(3), range(12)), calibrate=True).save(tmp_path)
    assert "What it is good for" in (card := (tmp_path / "README.md").read_text())
    assert "Noticing a stranger" in card and "Good from one leaf" in card
    learner = unic.load(tmp_path)
    learner.learn(unic.Task(grow([4], range(8)) + grow([5], [0])))
    assert learner.calibration.covered == [0, 1, 2, 3]
    assert verdicts(learner, grow([0, 1, 2, 4, 5], [21])) == ["identified"] * 4 + ["uncertain"]


def test_a_merged_model_is_sure_only_of_what_one_of_them_had_tested(teach, grow):
    ours = teach("instant", grow([4], range(12)), calibrate=True)
    ours.merge(teach("instant", grow(range(3), range(12)), calibrate=True))
    assert verdicts(ours, grow([4, 0, 1, 2], [21])) == ["uncertain"] + ["identified"] * 3
    assert not ours.judge.knows_its_coverage


def test_a_held_out_trial_is_scored_by_the_model_that_never_met_it(teach, grow):
    first, second = grow(range(3), range(6)), grow(range(2), range(6, 10))
    learner = teach("instant", first, second)
    results = list(without_their_trials(learner, first + second, second, quiet))
    expected = [one.scores[0] for one in teach("instant", first).score(second)]
    assert np.allclose([one.scores for one in results], expected, atol=1e-3)
    assert not list(without_their_trials(learner, second[1:], second, quiet))


def test_the_shortlist_is_tested_on_other_trials_where_there_are_any(teach, grow):
    years = [grow(range(3), range(8 * n, 8 * n + 8), trial=str(2025 + n)) for n in range(2)]
    tested = [teach("instant", one, calibrate=True) for one in (years[0], years[0] + years[1])]
    assert [one.calibration.usual.tested_on for one in tested] == ["plants", "trials"]


def test_corrections_are_no_part_of_the_self_test(teach, grow):
    photos = grow(range(3), range(12)) + grow(range(3), [20, 21], trial=CORRECTIONS)
    learner = teach("instant", photos, calibrate=True)
    assert learner.calibration.photos == 3 * 12


@pytest.mark.slow  # The segmenter takes seconds on each noisy photo.
@pytest.mark.parametrize("trial", [CORRECTIONS, "Two leaves"])
def test_two_leaves_from_a_new_camera_do_not_make_it_a_taught_one(teach, grow, trial, tmp_path):
    retaken = []
    for photo in grow(range(3), [20], trial=trial):
        through_a_camera(photo.path).save(path := tmp_path / f"{photo.digest}.png")
        retaken.append(replace(photo, path=path))
    learner = teach("instant", grow(range(3), range(12)), retaken[:2], calibrate=True)
    [scored] = learner.score(retaken[2:])
    assert learner.judge.weigh(scored.leaves).is_unlike
    assert len(learner.frozen.trials.keys) == (1 if trial == CORRECTIONS else 2)


@pytest.mark.slow
def test_a_loaded_model_tests_itself_on_its_segmented_photos_too(teach, grow, tmp_path):
    photos = grow(range(2), range(10))
    through_a_camera(photos[0].path).save(noisy := tmp_path / "noisy.png")
    photos[0] = replace(photos[0], path=noisy)
    learner = teach("instant", photos, calibrate=True)
    assert learner.lessons[0].variants.keys() == {photos[0].digest}
    learner.save(tmp_path / "model")
    loaded = unic.load(tmp_path / "model", cache=FeatureCache())
    assert len(list(unic.evaluation.held_out(loaded, photos))) == 20
