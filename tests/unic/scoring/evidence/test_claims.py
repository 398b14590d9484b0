from dataclasses import replace

import numpy as np
import pytest

from unic.scoring.evidence.claims import finding
from unic.scoring.evidence.spreads import Spread

A, B, STRANGER = [0.65, 0, 0, 0], [0, 0.65, 0, 0], [0.35, 0, 0, 0]
HUNDRED = [f"No. {number}" for number in range(100)]


def found(judge, leaves, label=0):
    return finding(judge, leaves, label, range(len(leaves)))


@pytest.mark.parametrize(
    ("leaves", "kind", "looks_like", "more"),
    [
        ([A], "matches", "A", 0),
        ([B], "does not match", "B", 0),
        ([[0.46, 0, 0, 0]], "cannot tell", "A", 2),
        ([[0.6, 0.61, 0, 0]], "cannot tell", "B", 2),
        ([[0.55, 0.68, 0, 0]], "suspect", "B", 2),
        ([STRANGER], "suspect", None, 2),
        ([[0, 0, 0, 0]], "suspect", None, 2),
        ([STRANGER] * 3, "does not match", None, 0),
    ],
)
def test_a_tag_must_beat_both_a_stranger_and_the_other_cultivars(
    judge, plant, leaves, kind, looks_like, more
):
    said = found(judge(), plant(*leaves))
    assert (said.finding, said.looks_like, said.more_leaves) == (kind, looks_like, more)


@pytest.mark.parametrize(
    ("leaves", "kind", "strays"),
    [
        ([A] * 8 + [B] * 2, "mixed", [8, 9]),
        ([A] * 7 + [STRANGER] * 3, "mixed", [7, 8, 9]),
        ([A, A, B], "mixed", [2]),
        ([A] * 9 + [B], "matches", [9]),
        ([A] * 10, "matches", []),
    ],
)
def test_a_plot_is_mixed_once_errors_cannot_explain_its_strays(judge, plant, leaves, kind, strays):
    said = found(judge(), plant(*leaves))
    assert (said.finding, [one.photo for one in said.strays]) == (kind, strays)


def test_with_one_leaf_a_cultivar_wrong_tags_match_and_pass_at_the_stated_rates(judge, plant):
    untested, leaf = judge(HUNDRED, usual=None, covered=[]), plant(np.linspace(0.1, 0, 100))
    kinds = [found(untested, leaf, label).finding for label in range(100)]
    assert kinds == ["matches"] * 5 + ["cannot tell"] * 25 + ["suspect"] * 70
    assert "ranks 2 of 100" in found(untested, leaf, 1).reason


def test_first_place_among_a_few_is_no_match(judge, plant):
    assert found(judge(usual=None, covered=[]), plant(A)).finding == "cannot tell"


def test_another_crop_matches_no_tag(judge, plant):
    leaf = plant(np.linspace(0.1, 0, 100), remoteness=3)
    assert found(judge(HUNDRED, usual=None, covered=[]), leaf).finding == "does not match"


def test_the_rank_counts_only_where_the_evidence_could_never_confirm_a_name(judge, plant, fit):
    leaf = plant(np.linspace(0.45, 0.35, 100))
    look_alikes = judge(HUNDRED, usual=replace(fit, strangers=Spread(0.6, 0.001, 0.009)))
    assert found(look_alikes, leaf, 1).finding == "matches"
    assert found(look_alikes, leaf, 20).finding == "cannot tell"
    assert found(judge(HUNDRED), leaf, 0).finding == "cannot tell"
