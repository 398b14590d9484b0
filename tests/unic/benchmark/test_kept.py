"""What can be done with the model that a run leaves."""

import shutil
from itertools import product

import pytest

import unic
from tests.unic.benchmark.running import bench, read_csv, table
from unic.benchmark.runner import run
from unic.samples import write_leaves


def kept(data, tiny, out, **options):
    [result] = unic.benchmark.run(data, "unic-paper", out=out, epochs=1, **tiny, **options)
    return result, out / result["model"]


def test_a_model_is_tested_again_without_training(folder, tiny, tmp_path, monkeypatch, capsys):
    result, model = kept(folder, tiny, tmp_path, tasks=2)
    monkeypatch.delattr("unic.training.loop._Stepper")
    bench("test", model, folder, "--out", tmp_path / "again.csv")
    shown = table(capsys.readouterr().out)
    assert [shown[task] for task in "12"] == [["6", f"{one:.1f}"] for one in result["matrix"][-1]]
    assert shown["Mean (FAA)"] == ["12", f"{result['faa']:.1f}"]
    rows = read_csv(model / "predictions.csv")
    assert read_csv(tmp_path / "again.csv") == rows
    for row in rows:
        assert (row["predicted"] == row["cultivar"]) == (row["right"] == "1")
        assert (row["rank"] == "1") == (row["right"] == "1")
    assert 100 * sum(int(row["right"]) for row in rows) / 12 == pytest.approx(result["faa"])


def test_a_folder_with_no_split_is_tested_by_stage_on_what_was_not_learned(tiny, tmp_path):
    for stage in (0, 1):
        write_leaves(tmp_path / "data" / f"R{stage + 1}", [0, 1], range(3), stage, size=64)
    _, model = kept(tmp_path / "data", tiny, tmp_path / "out", protocol="hc")
    bench("test", model, tmp_path / "data", "--out", tmp_path / "again.csv")
    first, again = (
        sorted((row["task"], row["photo"]) for row in read_csv(file))
        for file in (model / "predictions.csv", tmp_path / "again.csv")
    )
    assert first == again and {task for task, _ in again} == {"1", "2"}


def test_a_stage_that_the_run_did_not_teach_is_left_out(tiny, tmp_path, capsys):
    for stage, (split, leaves) in product(range(3), {"train": [0, 1], "test": [5]}.items()):
        write_leaves(tmp_path / "data" / split / f"R{stage + 1}", [0, 1], leaves, stage, size=64)
    _, model = kept(tmp_path / "data", tiny, tmp_path / "out", protocol="hc", stages=["R1", "R2"])
    bench("test", model, tmp_path / "data", "--out", tmp_path / "again.csv")
    assert read_csv(tmp_path / "again.csv") == read_csv(model / "predictions.csv")
    assert "Left out 2 photos" in capsys.readouterr().err


def test_a_deleted_model_is_not_listed(experiment, tmp_path):
    shutil.rmtree(tmp_path / run(experiment("instant"), tmp_path)["model"])
    assert "model" not in run(experiment("instant"), tmp_path)


def test_what_cannot_be_tested_is_named(experiment, folder, tmp_path, capsys):
    model = tmp_path / run(experiment("instant"), tmp_path)["model"]
    with pytest.raises(unic.UnicError, match="not a model that the benchmark kept"):
        bench("test", tmp_path, folder)
    write_leaves(tmp_path / "other", [4, 5], [30], size=64)
    with pytest.raises(unic.UnicError, match="no photos of the model's cultivars"):
        bench("test", model, tmp_path / "other")
    write_leaves(tmp_path / "other", [0], [30], size=64)
    bench("test", model, tmp_path / "other")
    assert "Left out 2 photos" in capsys.readouterr().err


def test_a_subclass_does_not_open_as_its_parent(experiment, tmp_path):
    model = tmp_path / run(experiment("sequential"), tmp_path)["model"]
    with pytest.raises(unic.UnicError, match=r"no method 'sequential'.*unic bench test"):
        unic.load(model)


def test_a_run_stopped_after_its_last_task_still_keeps_its_model(experiment, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    one = experiment("unic-paper")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("unic.benchmark.kept.keep", stop)
        run(one, tmp_path)
    result = run(one, tmp_path, lambda step: pytest.fail("It ran again"))
    assert len(read_csv(tmp_path / result["model"] / "predictions.csv")) == 8
    assert len(result["history"]) == 2
