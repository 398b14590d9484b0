from xml.etree import ElementTree

import pytest

from unic.benchmark.plots import line_chart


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


def test_long_names_that_differ_at_the_end_are_told_apart():
    lines = {f"Northern <trial> & its checks, stage R{i}": [(1, 50)] for i in (1, 3)}
    legend = words(line_chart(lines, "version", "right, %"))[-2:]
    assert legend == ["Northern <tr…cks, stage R1", "Northern <tr…cks, stage R3"]
