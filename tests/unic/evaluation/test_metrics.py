import numpy as np
import pytest

from unic.evaluation import metrics


def test_the_figures_of_an_accuracy_matrix():
    matrix = [[80], [90, 70], [60, 80, 40]]
    assert metrics.final_average(matrix) == 60
    assert metrics.cumulative_average(matrix) == pytest.approx((80 + 80 + 60) / 3)
    assert metrics.forgetting(matrix) == (30 - 10) / 2


def test_auroc_counts_a_tie_as_a_half():
    assert metrics.auroc(np.array([3, 2]), np.array([2, 1])) == 3.5 / 4


def test_calibration_error_lets_gaps_cancel_only_within_a_bin():
    confidence, right = np.array([0.5, 0.5, 1.0, 0.2]), np.array([1, 0, 0, 1])
    assert metrics.calibration_error(confidence, right) == pytest.approx(1.8 / 4)
