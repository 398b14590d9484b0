import pytest

from tests.unic.benchmark.running import bench
from unic.errors import UnicError
from unic.samples import draw_leaf


def test_a_midrib_counts_only_if_it_runs_the_traced_way(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("unic.benchmark.field.midribs.WIDTHS", [32])
    monkeypatch.setattr("unic.benchmark.field.midribs.BOWS", [16])
    rows = ["file,cultivar,group,midrib"]
    for number, traced in enumerate([-90, 270, -90, 90]):  # Each is drawn with its tip up.
        draw_leaf(5 * (number % 2), leaf=number, size=96).save(tmp_path / f"{number}.jpg")
        rows.append(f"{number}.jpg,{number % 2},{number},{traced}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))

    bench("midribs", tmp_path, *(f"--set={key}={value}" for key, value in tiny.items()))
    lines = capsys.readouterr().out.splitlines()[2:]
    laid, named, error = (float(line.split("|")[2]) for line in lines)
    assert (laid, named) == (75, 100)
    assert 0 < error < 3


def test_a_folder_without_traced_midribs_is_refused(tmp_path):
    with pytest.raises(UnicError, match="columns file, cultivar, group and midrib"):
        bench("midribs", tmp_path)
