"""A judge of known numbers, so that each rule is tested at a known distance from its limit."""

from dataclasses import replace

import numpy as np
import pytest

from unic.scoring.evidence.calibration import Calibration, Fit
from unic.scoring.evidence.judge import Judge
from unic.scoring.evidence.leaf_scores import LeafScores
from unic.scoring.evidence.spreads import Spread


@pytest.fixture
def fit():
    """Taught leaves score 0.6 and strangers 0.3, each give or take 0.1."""
    return Fit(Spread(0.6, 0.001, 0.009), Spread(0.3, 0.001, 0.009), 30, [0.1, 0.05], "plants")


@pytest.fixture
def judge(fit):
    """Makes one, of cultivars A to D unless `names` says otherwise."""

    def made(names="ABCD", varieties=(), confounded=False, **changes):
        count = len(names)
        calibration = Calibration(2, fit, covered=list(range(count)), among=count, photos=50)
        return Judge(list(names), replace(calibration, **changes), 20, varieties, confounded)

    return made


@pytest.fixture
def plant():
    """Makes one from a row of scores for each leaf."""

    def made(*rows, remoteness=1, strangeness=1):
        scores, ones = np.array(rows, dtype=float), np.ones(len(rows))
        return LeafScores(scores, scores, remoteness * ones, strangeness * ones)

    return made
