from dataclasses import replace

import numpy as np
import pytest
import torch

from unic import UnicError
from unic.scoring.sums.statistics import Centres
from unic.similarity import Similarity, _by_direction, similarity


def with_a_twin(grow, cultivars, leaves):
    twin = [replace(p, cultivar="Twin") for p in grow([1], range(leaves, 2 * leaves))]
    return grow(cultivars, range(leaves)) + twin


@pytest.mark.parametrize(("leaves", "alike"), [(6, True), (2, True), (1, None)])
def test_a_cultivar_under_two_names_comes_first(teach, grow, leaves, alike):
    first, *others = similarity(teach("instant", with_a_twin(grow, range(3), leaves))).pairs()
    assert (first.cultivars, first.alike) == (("Generated B", "Twin"), alike)
    assert not any(pair.alike for pair in others)
    assert [pair.distance for pair in others] == sorted(pair.distance for pair in others)


def test_two_accessions_alone(teach, grow):
    both = with_a_twin(grow, [1], 8), grow([0, 1], range(8))
    assert [similarity(teach("instant", one)).pairs()[0].alike for one in both] == [True, False]
    with pytest.raises(UnicError, match="at least two"):
        similarity(teach("instant", grow([0])))


def test_the_tree_joins_by_average_distance():
    places = np.array([0, 10, 1, 13, 30.0])
    found = Similarity(list("abcde"), np.abs(places[:, None] - places), np.full(5, 10))
    joins = found.tree()
    assert sorted(distance for *_, distance in joins) == pytest.approx([1, 3, 11, 24])
    assert sorted(node for join in joins for node in join[:2]) == list(range(8))
    assert {frozenset(join[:2]) for join in joins} >= {frozenset({0, 2}), frozenset({1, 3})}


def test_the_chance_of_few_leaves_does_not_set_two_halves_apart():
    chance = torch.randn(3, 2000, generator=torch.Generator().manual_seed(0))
    halves = Centres(chance[0] + chance[1:], noise=torch.full([2], 2000.0))
    assert abs(_by_direction(halves)[0, 1]) < 0.1  # Their plain cosine is a half.


@pytest.mark.parametrize(
    ("distance", "accessions", "leaves", "alike"),
    [(0.2, 20, 9, True), (0.5, 20, 9, None), (0.9, 20, 9, False), (1.3, 3, 4, None)],
)
def test_a_pair_is_distinct_only_well_beyond_alike(distance, accessions, leaves, alike):
    names = list(map(str, range(accessions)))
    found = Similarity(names, distance * (1 - np.eye(accessions)), np.full(accessions, leaves))
    assert found.pair(0, 1).alike is alike
