from xml.etree import ElementTree

import pytest

from unic.charts import line_chart


def words(chart):
    return [text.text for text in ElementTree.fromstring(chart).findall("{*}text")]


@pytest.mark.parametrize(
    ("highest", "ticks"),
    [
        (2.873, "0 0.8 1.6 2.4 3.2"),
        (0.0371, "0 0.01 0.02 0.03 0.04"),
        (100, "0 25 50 75 100"),
        (0, "0 0.25 0.5 0.75 1"),
    ],
)
def test_the_axis_has_round_ticks_and_holds_the_highest_point(highest, ticks):
    chart = line_chart({"loss": [(1, highest), (2, 0)]}, "epoch", "loss")
    assert words(chart)[2:7] == ticks.split()


def test_the_legend_gives_a_tasks_whole_name_and_tells_longer_ones_apart():
    usual = "Task 12: More photos (filed from identifications)"
    long = [f"Northern <trial> & its checks, {'sown late, ' * 9}stage R{i}" for i in (1, 3)]
    chart = line_chart({name: [(1, 50)] for name in (usual, *long)}, "version", "right, %")
    first, *others = words(chart)[-3:]
    assert (first, [name[-2:] for name in others]) == (usual, ["R1", "R3"])
    assert all(name.startswith("Northern <trial> &") and len(name) <= 56 for name in others)
