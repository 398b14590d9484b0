import pytest

from app.workflows.inspecting.duplicates import Duplicates, SavedPair
from unic.similarity import MOST_PAIRS


@pytest.mark.parametrize(
    ("listed", "ending"),
    [
        ([True, True, None], "apart 2 pairs"),
        ([True] * MOST_PAIRS, "apart at least 2,000 pairs"),
        ([True] * MOST_PAIRS + [False], "apart 2,000 pairs"),
    ],
)
def test_a_list_that_is_cut_short_is_not_given_as_the_number_of_alike_pairs(listed, ending):
    pairs = [
        SavedPair(cultivars=("A", "B"), distance=0, alike=alike, one_variety=False)
        for alike in listed
    ]
    result = Duplicates(title="", model="v1", pairs=pairs, cultivars=[], joins=[], examples={})
    assert result.summary.endswith(ending)
