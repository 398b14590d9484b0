import pytest

from unic.planting import Plot, planting_errors


def errors(tags, looks):
    """Rows are parted by spaces, and a dot is a plot of which nothing is known."""
    field = {
        (row, column): Plot(tag, None if like == "." else like)
        for row, pair in enumerate(zip(tags.split(), looks.split(), strict=True))
        for column, (tag, like) in enumerate(zip(*pair, strict=True))
    }
    return [(one.kind, one.places, one.step) for one in planting_errors(field)]


@pytest.mark.parametrize(
    ("looks", "expected"),
    [
        ("abcde fghij", []),
        ("acbde fghij", [("swap", [(0, 1), (0, 2)], (0, 1))]),
        ("fbcde aghij", [("swap", [(0, 0), (1, 0)], (1, 0))]),
        ("cbade fghij", []),
        ("aab.d fghij", [("shift", [(0, 1), (0, 2), (0, 4)], (0, -1))]),
        ("aabde fghij", []),
        ("abcde abc..", [("shift", [(1, 0), (1, 1), (1, 2)], (-1, 0))]),
    ],
    ids=["none", "in a row", "across rows", "far", "shifted", "two only", "the other row's tags"],
)
def test_swaps_and_shifts(looks, expected):
    assert errors("abcde fghij", looks) == expected


def test_neighbours_of_one_cultivar_are_no_swap():
    assert errors("aaaa", "aaaa") == []
