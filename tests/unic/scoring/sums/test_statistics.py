import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.unic.probes import assert_same_state
from unic.scoring.sums.statistics import Removal, Statistics

SIZE = 12
_generator = torch.Generator().manual_seed(0)
LABELS = torch.arange(48) % 4
ROWS = torch.randn(4, SIZE, generator=_generator)[LABELS] + 5
ROWS = ROWS + torch.randn(48, SIZE, generator=_generator) @ torch.randn(
    SIZE, SIZE, generator=_generator
)
QUERIES = 5 + 3 * torch.randn(7, SIZE, generator=_generator)
WHOLE = Statistics.empty(SIZE).add(ROWS, LABELS)


def by_definition(rows, labels):
    means = torch.stack([rows[labels == label].mean(dim=0) for label in labels.unique()])
    residuals = rows - means[labels]
    return Statistics(labels.bincount().float(), means, residuals.T @ residuals)


def refit(rows, labels, queries, standard, shrinkage=0.3, borrowing=False):
    """The scores from their definition, with features scaled as in the rows `standard`."""
    centre, deviation = rows.mean(dim=0), standard.std(dim=0, correction=0)
    rows = ((rows - centre) / deviation).double()
    fitted = by_definition(rows, labels)
    scatter = rows.T @ rows if borrowing else fitted.scatter
    values, vectors = torch.linalg.eigh(scatter / len(standard) + shrinkage * torch.eye(SIZE))
    root = vectors / values.sqrt()
    queries = ((queries - centre) / deviation).double()
    return (F.normalize(queries @ root) @ F.normalize(fitted.means @ root).T).float()


@settings(max_examples=25)
@given(st.permutations(range(48)), st.sets(st.integers(1, 47), max_size=6))
def test_any_order_and_grouping_gives_the_sums_of_all_rows(order, cuts):
    statistics = Statistics.empty(SIZE)
    for part in torch.tensor(order).tensor_split(sorted(cuts)):
        statistics = statistics.add(ROWS[part], LABELS[part])
    assert_same_state(statistics.state(""), by_definition(ROWS, LABELS).state(""), tolerance=1e-3)


def test_merging_matches_cultivars_by_the_labels_given_and_changes_neither_side():
    ours = (torch.arange(48) < 20) & (LABELS < 3)
    one = Statistics.empty(SIZE).add(ROWS[ours], LABELS[ours])
    other = Statistics.empty(SIZE).add(ROWS[~ours], 3 - LABELS[~ours])
    before = [{key: value.clone() for key, value in s.state("").items()} for s in (one, other)]
    merged = one.merge(other, torch.tensor([3, 2, 1, 0]))
    assert_same_state(merged.state(""), WHOLE.state(""), tolerance=1e-3)
    assert_same_state([one.state(""), other.state("")], before)


@pytest.mark.parametrize("shrinkage", [0.03, 1.5])
def test_scores_are_cosines_after_whitening(shrinkage):
    scores = Statistics.empty(SIZE, shrinkage).add(ROWS, LABELS).match(QUERIES).cosines
    assert_same_state(scores, refit(ROWS, LABELS, QUERIES, ROWS, shrinkage), tolerance=1e-4)


def test_scores_without_rows_equal_a_refit_at_the_same_scale():
    removed = [torch.tensor([1]), torch.tensor([2, 6, 10]), torch.arange(7, 48, 4)]
    removals = [
        Removal(int(LABELS[out[0]]), ROWS[out], torch.cat([ROWS[out], QUERIES])) for out in removed
    ]
    for out, removal, match in zip(removed, removals, WHOLE.match_without(removals), strict=True):
        kept = ~torch.isin(torch.arange(48), out)
        expected = refit(ROWS[kept], LABELS[kept], removal.queries, ROWS)
        assert_same_state(match.cosines, expected, tolerance=1e-4)


@pytest.mark.parametrize(
    ("cultivars", "views", "borrowing"), [(20, 2, True), (20, 1, False), (16, 3, False)]
)
def test_many_cultivars_of_one_leaf_borrow_the_scatter_between_them(cultivars, views, borrowing):
    labels = torch.arange(48) % cultivars
    statistics = Statistics.empty(SIZE, views=views).add(ROWS, labels)
    expected = refit(ROWS, labels, QUERIES, ROWS, borrowing=borrowing)
    assert_same_state(statistics.match(QUERIES).cosines, expected, tolerance=1e-4)

    out = torch.isin(torch.arange(48), torch.tensor([0, cultivars]))
    [(scores, *_)] = statistics.match_without([Removal(0, ROWS[out], QUERIES)])
    expected = refit(ROWS[~out], labels[~out], QUERIES, ROWS, borrowing=borrowing)
    assert_same_state(scores, expected, tolerance=1e-4)


def test_scores_without_rows_are_close_to_those_of_a_model_that_never_saw_them():
    """With few rows for their length, where having seen a row flatters most."""
    generator, labels = torch.Generator().manual_seed(0), torch.arange(120) % 20
    rows = torch.randn(120, 200, generator=generator)
    rows += 0.4 * torch.randn(20, 200, generator=generator)[labels]
    whole, out = Statistics.empty(200).add(rows, labels), torch.isin(torch.arange(120), labels[:1])
    never = Statistics.empty(200).add(rows[~out], labels[~out]).match(rows[out]).cosines
    [(without, *_)] = whole.match_without([Removal(0, rows[out], rows[out])])
    assert (without - never).abs().max() < 0.02
    assert (whole.match(rows[out]).cosines - never).abs().max() > 0.3


def test_familiarity_falls_with_the_distance_from_all_that_was_learned():
    centre = ROWS.mean(dim=0)
    queries = centre + torch.tensor([[0.5], [20], [40]]) * (ROWS[0] - centre)
    near, far, farther = WHOLE.match(queries).familiarity.flatten().tolist()
    assert near == 1
    assert farther == pytest.approx(far / 2)

    [without] = WHOLE.match_without([Removal(0, ROWS[:1], queries)])
    never = Statistics.empty(SIZE).add(ROWS[1:], LABELS[1:]).match(queries)
    assert without.familiarity == pytest.approx(never.familiarity, rel=0.03)
    assert without.familiarity[1] < far


def test_one_row_a_cultivar_and_a_constant_feature_still_score():
    rows = F.pad(ROWS[:4], (0, 1), value=7.0)
    scores = Statistics.empty(SIZE + 1).add(rows, LABELS[:4]).match(rows).cosines
    torch.testing.assert_close(scores.diagonal(), torch.ones(4))


def test_draws_have_the_cultivars_mean_and_the_pooled_covariance():
    draws = WHOLE.sample(torch.full((20_000,), 2), torch.Generator().manual_seed(0))
    torch.testing.assert_close(draws.mean(dim=0), WHOLE.means[2], atol=0.15, rtol=0)
    torch.testing.assert_close(draws.T.cov(), WHOLE.scatter / 48, atol=0.6, rtol=0)


def test_the_stored_triangle_restores_the_whole_scatter():
    state = WHOLE.state("frozen")
    assert len(state["frozen.scatter"]) == SIZE * (SIZE + 1) // 2
    restored = Statistics.empty(SIZE).restored("frozen", state)
    assert_same_state(restored.scatter, WHOLE.scatter, tolerance=1e-5)
    assert_same_state(restored.match(QUERIES).cosines, WHOLE.match(QUERIES).cosines, tolerance=1e-5)
