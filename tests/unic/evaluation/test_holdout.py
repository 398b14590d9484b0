"""A plant, and near-duplicates, are never on both sides."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import unic
from tests.unic.probes import leaves_learned, scores
from unic import datacheck
from unic.evaluation import holdout
from unic.progress import quiet
from unic.scoring.sums.statistics import Removal
from unic.training.batches import TrainingSet


@pytest.fixture(scope="module")
def photos(grow):
    return grow(range(4), range(12))


@pytest.fixture(scope="module")
def learner(teach, photos):
    return teach("instant", photos)


def retaken(photo, folder):
    """The same leaf in a file of other bytes."""
    path = folder / f"again-{photo.digest}.png"
    with Image.open(photo.path) as image:
        image.point(lambda level: level - 1).save(path)
    return replace(photo, path=path)


def assert_judged_without(without, result, learner):
    def rows(photos):
        specimens = learner.encoder.specimens(photos, learner.encoder.teaching)
        return torch.cat([specimen.features for specimen in specimens])

    asked = rows([result.photo])[:, : len(learner.encoder.identifying)].mean(dim=1)

    def gap(left_out):
        removal = Removal(0, rows(left_out), asked)
        [match] = learner.frozen.match_without([removal])
        return np.abs(match.scores.numpy() - result.scores).max()

    assert gap(without) < 1e-4
    assert min(gap(without[1:]), gap(without[:-1])) > 1e-2


def test_each_photo_is_judged_without_its_whole_plant(learner, photos):
    results = {result.photo: result for result in holdout.held_out(learner, photos)}
    assert results.keys() == set(photos)
    assert all(result.whole_plant for result in results.values())
    assert_judged_without(photos[2:4], results[photos[2]], learner)


def test_a_photo_is_judged_without_its_near_duplicate(teach, photos, tmp_path):
    nameless = [replace(photo, plant=None) for photo in photos]
    nameless.append(retaken(nameless[2], tmp_path))
    learner = teach("instant", nameless)
    [result] = [one for one in holdout.held_out(learner, nameless) if one.photo == nameless[2]]
    assert not result.whole_plant
    assert_judged_without([nameless[2], nameless[-1]], result, learner)
    assert datacheck.near_duplicates(learner, nameless, quiet) == [(nameless[2], nameless[-1])]


def test_a_test_photo_is_judged_without_the_learned_photos_of_its_plant(learner, photos, grow):
    sibling = replace(grow([0], [20])[0], plant=photos[2].plant)
    stranger, untaught = grow([1, 5], [20])
    results = holdout.unseen(learner, [sibling, stranger, untaught, photos[0]], photos)
    first, second = sorted(results, key=lambda result: result.photo.cultivar)
    assert (first.photo, second.photo) == (sibling, stranger)
    assert_judged_without(photos[2:4], first, learner)
    np.testing.assert_allclose(second.scores, scores(learner, [stranger])[0], atol=1e-5)


def test_what_cannot_be_taken_out_is_not_scored(teach, grow):
    alone, others = grow([0], [0]), grow([1, 2])
    learner = teach("instant", alone + others)
    relabelled = replace(others[0], cultivar=others[-1].cultivar)
    results = holdout.held_out(learner, [*alone, relabelled, *others[2:], *grow([1], [20])])
    assert {result.photo for result in results} == set(others[2:])


def test_a_sample_is_of_whole_plants_from_every_cultivar_in_any_order(learner, photos):
    sample, again = (
        {result.photo for result in holdout.held_out(learner, some, limit=24)}
        for some in (photos, photos[::-1])
    )
    assert sample == again
    assert (len(sample), len({p.plant for p in sample})) == (24, 12)
    assert len({photo.cultivar for photo in sample}) == 4


@pytest.mark.parametrize("method", ["unic", "facet"])
def test_gradient_steps_never_see_a_held_out_plant(method, teach, photos, monkeypatch):
    trained = []

    def watched(encoder, some, *rest, **named):
        trained.extend(some)
        return TrainingSet(encoder, some, *rest, **named)

    monkeypatch.setattr("unic.learners.tuning.TrainingSet", watched)
    learner = teach(method, photos, holdout=0.5, epochs=1)
    tested = [result.photo for result in holdout.held_out(learner, photos)]
    assert tested and len(tested) + len(trained) == len(photos)
    assert not {photo.plant for photo in tested} & {photo.plant for photo in trained}
    assert sum(leaves_learned(learner.tuned)) == len(trained)


def test_setting_aside_leaves_each_cultivar_a_plant(learner, photos):
    kept = set(photos) - set(holdout.set_aside(learner, photos, share=1))
    assert len({p.plant for p in kept}) == len({p.cultivar for p in kept}) == 4


def test_a_narrower_calibration_does_not_replace_a_wider_one(teach, photos, grow):
    learner, later = teach("instant", photos, calibrate=True), grow([0, 1], range(12), stage=1)
    learner.learn(unic.Task(later))
    assert learner.calibration.covered == [0, 1, 2, 3]
    learner.calibrate(photos + later)
    assert learner.calibration.photos == len(photos + later)


def test_a_learned_photo_is_scored_from_the_views_that_a_new_one_is(teach, grow):
    photos = grow(range(3), range(4))
    learner, plant = teach("instant", photos), photos[:2]
    cases = [holdout.Case(asked, plant) for asked in (plant, list(map(replace, plant)))]
    (_, learned), (_, as_new) = holdout.score_apart(learner, cases)
    assert np.allclose([one.scores for one in learned], [one.scores for one in as_new], atol=1e-5)


def test_a_photo_that_is_only_taken_out_needs_no_file(teach, grow, tmp_path):
    learner = teach("unic", photos := grow(range(2), range(8)), holdout=0.5, epochs=1)
    own = next(filter(holdout.removable(learner), photos))
    gone = replace(own, path=tmp_path / "gone.jpg", checksum=own.digest)
    [(_, [scored])] = holdout.score_apart(learner, [holdout.Case(grow([0], [20]), [gone])])
    assert scored.scores.shape == (1, 2)
