from pathlib import Path

import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from unic import Photo
from unic.evaluation import splits
from unic.scoring.repeats import near_duplicates


def photo(number, plant=None, trial=None):
    return Photo(Path(f"{number}.jpg"), "A", plant=plant, trial=trial, checksum=str(number))


def grouped(photos, positions):
    units = splits.units(photos, torch.tensor(positions, dtype=torch.float)[:, None])
    return [([int(p.digest) for p in unit.photos], unit.whole_plant) for unit in units]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from([None, *"abcde"]), st.integers(0, 12)), min_size=1))
def test_no_unit_parts_near_duplicates_or_a_plant_that_it_calls_whole(drawn):
    photos = [photo(i, plant) for i, (plant, _) in enumerate(drawn)]
    units = grouped(photos, [position for _, position in drawn])
    assert sorted(i for members, _ in units for i in members) == list(range(len(drawn)))
    for members, whole in units:
        outside = [one for i, one in enumerate(drawn) if i not in members]
        assert not {drawn[i][1] for i in members} & {position for _, position in outside}
        assert not (whole and {drawn[i][0] for i in members} & {plant for plant, _ in outside})


def test_a_plants_name_holds_only_within_its_trial():
    photos = [photo(0, "1", "2025"), photo(1, "1", "2026"), photo(2, "1", "2025"), photo(3)]
    assert grouped(photos, range(4)) == [([0, 2], True), ([1], True), ([3], False)]


def test_a_near_duplicate_joins_two_plants():
    photos = [photo(i, plant) for i, plant in enumerate("aabbc")]
    assert grouped(photos, [0, 1, 1.1, 2, 3]) == [([0, 1, 2, 3], True), ([4], True)]


def test_a_cultivar_of_one_plant_is_split_by_leaf_and_says_so():
    photos = [photo(i, "a") for i in range(3)]
    assert grouped(photos, [0, 1, 1.1]) == [([0], False), ([1, 2], False)]


def test_a_plant_draws_the_same_lot_whatever_its_photos():
    spring, summer, other = (splits.Unit([photo(i, p)], True) for i, p in enumerate("aab"))
    assert spring.lot() == summer.lot() != other.lot()


def test_near_duplicates_are_found_across_blocks_of_rows():
    rows = 10 * torch.randn(1100, 8, generator=torch.Generator().manual_seed(0))
    rows[1090], rows[1060] = rows[3], rows[1050]
    assert near_duplicates(rows) == [(3, 1090), (1050, 1060)]
