import pytest

from unic.evaluation import metrics


def test_the_figures_of_an_accuracy_matrix():
    matrix = [[80], [90, 70], [60, 80, 40]]
    assert metrics.final_average(matrix) == 60
    assert metrics.cumulative_average(matrix) == pytest.approx((80 + 80 + 60) / 3)
    assert metrics.forgetting(matrix) == (30 - 10) / 2
