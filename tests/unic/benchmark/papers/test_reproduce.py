"""`bench paper` from end to end, on the tiny ViT."""

import json
from statistics import fmean, stdev
from xml.etree import ElementTree

import pytest

from tests.unic.benchmark.running import bench, read_csv, table
from unic.benchmark import compare

pytestmark = pytest.mark.usefixtures("shrunken")


@pytest.fixture
def paper(on_tiny, tmp_path):
    return lambda *words: bench("paper", *words, *on_tiny, "--set=epochs=1", "--out", tmp_path)


def results_of(out, column, method):
    """Its runs, whose names go on with the settings of these tests."""
    runs = json.loads((out / "results.json").read_bytes())
    return [
        run
        for run in runs
        if run["title"].startswith(column) and run["method"].startswith(f"{method} ")
        if run["method"].endswith("epochs=1")
    ]


def figures(file):
    return {(row["method"], row["data"], row["measure"]): row for row in read_csv(file)}


@pytest.mark.slow
def test_the_unic_paper(paper, ufg, started, tmp_path, capsys):
    paper("unic", ufg)
    said, folder = capsys.readouterr(), tmp_path / "unic"
    assert said.err.index("Time left") < said.err.index("Run 1 of 42")
    assert len({one.key for one in started}) == len(started) == 42
    assert said.out == (folder / "tables.md").read_text(encoding="utf-8")
    assert "not finished" not in said.out and "Left out" not in said.out
    assert "LAE, HiDe-Prompt and VQ-Prompt" in said.out
    tables = {f"table-{n}.{kind}" for n in range(1, 7) for kind in ("md", "csv", "tex")}
    columns = ["SoyGene-C", "SoyGlobal-C", "SoyAgeing-C", "UniUFG-C"]
    drawings = {f"figure-{column}.svg" for column in columns}
    assert {file.name for file in folder.iterdir()} == {"tables.md", *tables, *drawings}

    first = table((folder / "table-1.md").read_text(encoding="utf-8"))
    for heading, method in (("L2P", "l2p"), ("S-Prompts", "s-prompts"), ("L2P++", "l2p++")):
        runs = [run for column in columns for run in results_of(tmp_path, column, method)]
        assert [len(run["matrix"]) for run in runs] == [3, 2, 5, 6]
        assert first[heading] == [f"{run[key]:.2f}" for run in runs for key in ("faa", "caa")]
        assert " & ".join([heading, *first[heading]]) in (folder / "table-1.tex").read_text()
    assert [cell != "–" for cell in first["Unic-H"]] == [0, 0, 0, 0, 1, 1, 0, 0]
    assert [cell != "–" for cell in first["Upper bound"]] == [1, 0] * 4

    [ours] = results_of(tmp_path, "SoyGene-C", "unic-v")
    with_aca = figures(folder / "table-4.csv")["With ACA", "SoyGene-C", "CAA"]
    assert float(with_aca["mean"]) == ours["caa"]
    drawing = ElementTree.parse(folder / "figure-SoyGene-C.svg")
    bars = [title.text for title in drawing.findall(".//{*}title")]
    assert len(bars) == 6 * 3 * 2
    assert f"Unic-V, task 1, final: {ours['matrix'][-1][0]:.1f}" in bars


@pytest.mark.slow
def test_the_facet_paper(paper, pilot, started, tmp_path, capsys):
    paper("facet", pilot, "--set=alignment_epochs=1")
    out = capsys.readouterr().out
    assert "Left out CIFAR-100, 10 tasks: There is no folder CIFAR-100." in out
    assert "Left out ImageNet-R, 50 tasks: This folder has only 6 classes." in out
    written = {file.stem for file in (tmp_path / "facet").glob("*.tex")}
    assert written == {f"table-{n}" for n in (1, 4, 7, 10, 11, 12, 13)}
    assert len(started) == 26 and "not finished" not in out

    [run] = results_of(tmp_path, "ImageNet-R, 20", "facet-paper")
    assert [name[-1] for task in run["tasks"] for name in task] == list("023415")
    predictions = read_csv(tmp_path / run["model"] / "predictions.csv")
    final = figures(tmp_path / "facet" / "table-1.csv")["FACET", "ImageNet-R, 20 tasks", "Final"]
    assert float(final["mean"]) == pytest.approx(fmean(100 * int(p["right"]) for p in predictions))


def test_it_resumes_and_shows_what_has_finished(paper, ufg, started, tmp_path, monkeypatch, capsys):
    command, run = ["unic", ufg / "SoyGene", "--tables", 4, "--seeds", 0, 1], compare.run_apart

    def stop_at_the_third(experiment, out):
        if len(started) == 2:
            raise InterruptedError
        return run(experiment, out)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(compare, "run_apart", stop_at_the_third)
        paper(*command)
    assert "2 of 4 runs not finished" in (tmp_path / "unic" / "table-4.tex").read_text()
    assert {row["seeds"] for row in read_csv(tmp_path / "unic" / "table-4.csv")} == {"1"}

    paper(*command, "--estimate")
    assert table(capsys.readouterr().out)["4"][:3] == ["SoyGene-C", "4", "2"]
    assert len(started) == 2
    paper(*command)
    paper(*command)
    assert [one.seed for one in started] == [0, 0, 1, 1]
    values = [run["faa"] for run in results_of(tmp_path, "SoyGene-C", "unic-v")]
    row = figures(tmp_path / "unic" / "table-4.csv")["With ACA", "SoyGene-C", "FAA"]
    assert (float(row["mean"]), float(row["deviation"])) == (fmean(values), stdev(values))


def test_each_run_has_a_process_of_its_own(paper, ufg, monkeypatch, capsys):
    monkeypatch.delattr("unic.training.loop._Stepper")
    paper("unic", ufg / "SoyGene", "--tables", 4)
    assert "–" not in table(capsys.readouterr().out)["With ACA"]
