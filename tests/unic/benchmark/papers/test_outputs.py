from xml.etree import ElementTree

import pytest

from unic.benchmark.papers import facet_paper, figure, tables


def test_latex_keeps_names_as_text():
    filled = tables.Filled(1, "In %", [r"a_b & \c"], ["FAA", "CAA"], [("L2P++", [[1, 3], []])])
    lines = tables.as_latex(filled).splitlines()
    assert r"\caption{In \%}" in lines and r"\begin{tabular}{lrr}" in lines
    assert r" & \multicolumn{2}{c}{a\_b \& \textbackslash{}c} \\" in lines
    assert r"L2P++ & 2.00 $\pm$ 1.41 & -- \\" in lines


def test_the_bars_are_each_tasks_best_and_last_accuracy():
    drawing = ElementTree.fromstring(figure.draw("<R&D>", {"A": [[80], [90, 60], [30, 50, 70]]}))
    heights = [float(bar.get("height")) for bar in drawing.findall("{*}rect[{*}title]")]
    percents = [100 * height / figure.BARS for height in heights]
    assert percents == pytest.approx([90, 30, 60, 50, 70, 70])
    assert drawing.find("{*}text").text.startswith("<R&D>")


def test_facets_measures_count_photos_and_not_tasks():
    run = {"matrix": [[100], [100, 0]], "test_photos": [1, 3]}
    measured = {name: measure(run) for name, measure in facet_paper.PAPER.measures.items()}
    assert measured == {"Average": 62.5, "Final": 25}
