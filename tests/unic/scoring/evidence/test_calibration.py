import numpy as np
import pytest

from unic.evaluation import metrics
from unic.scoring.evidence.calibration import MIN_PHOTOS, calibrate, softmax


def draw(count, seed, scale=25):
    """Scores whose true probabilities are the softmax of `scale` times them."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(0, 0.2, (count, 5))
    return scores, (scale * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


@pytest.mark.parametrize("scale", [5, 25])
def test_finds_the_true_scale(scale):
    assert calibrate(*draw(4000, 0, scale), 5).scale == pytest.approx(scale, rel=0.08)


def test_its_promises_hold_on_other_photos():
    fitted, (scores, labels) = calibrate(*draw(4000, 0), 5), draw(8000, 1)
    probabilities, right = softmax(fitted.scale * scores), scores.argmax(axis=1) == labels
    confidence, claimed = probabilities.max(axis=1), probabilities[np.arange(8000), labels]
    assert metrics.calibration_error(confidence, right) < 0.02
    assert (scores.max(axis=1) < fitted.unknown_below).mean() == pytest.approx(0.03, abs=0.01)
    assert 1 - right[confidence >= fitted.identified_from].mean() == pytest.approx(0.02, abs=0.008)
    assert 0.003 < (claimed < fitted.mismatch_below).mean() < 0.015


def test_a_few_right_answers_claim_less_than_many():
    def certainty(count):
        labels = np.arange(count) % 2
        fitted = calibrate(np.eye(2)[labels], labels, 2)
        assert fitted.mismatch_below == 0.05
        return softmax(fitted.scale * np.eye(2))[0, 0]

    assert 0.95 < certainty(20) < 0.98 < certainty(500) < 0.9995


def test_a_model_that_guesses_never_identifies():
    assert calibrate(*draw(200, 0, scale=0), 5).identified_from > 1


def test_needs_enough_photos_and_two_cultivars():
    assert calibrate(*draw(MIN_PHOTOS, 0), 5)
    assert calibrate(*draw(MIN_PHOTOS - 1, 0), 5) is None
    assert calibrate(np.ones((50, 1)), np.zeros(50, int), 1) is None
