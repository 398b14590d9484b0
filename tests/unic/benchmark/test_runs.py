"""Whole runs on the tiny ViT, from the command line where that can be done."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pytest
from PIL import ImageOps

import unic
from tests.unic.benchmark.running import bench, read_csv, table
from tests.unic.probes import scores
from unic.benchmark import methods, results
from unic.benchmark.field.alterations import ALTERATIONS
from unic.benchmark.field.cameras import CAMERAS
from unic.benchmark.runner import run
from unic.leaves.decoder import decode
from unic.samples import write_leaves


@pytest.mark.parametrize("name", methods.METHODS)
def test_every_method_runs(experiment, tmp_path, name):
    result = run(one := experiment(name, seed=3), tmp_path)
    assert [len(row) for row in result["matrix"]] == (
        [2] if methods.METHODS[name].joint else [1, 2]
    )
    assert result["faa"] == fmean(result["matrix"][-1])
    assert result["settings"].get("seed", 3) == 3
    routed = "unic-v", "unic-without-aca", "unic-untuned", "l2p++", "dualprompt", "s-prompts"
    has_routes = name.endswith(("paper", "hybrid")) or name in routed
    assert (result["routing"] is not None) == has_routes

    rows = read_csv(tmp_path / result["model"] / "predictions.csv")
    photos = [photo for task in one.tasks for photo in task.test]
    assert [row["photo"] for row in rows] == [str(photo.path) for photo in photos]
    again = scores(unic.benchmark.load(tmp_path / result["model"]), photos)
    assert [float(row["score"]) for row in rows] == pytest.approx(again.max(axis=1), abs=1e-3)


def test_the_oracle_routes_every_photo_rightly(experiment, tmp_path):
    assert run(experiment("facet-paper", routing="oracle"), tmp_path)["routing"] == 100


def test_a_stopped_run_resumes_from_its_last_epoch(experiment, tmp_path):
    one, losses, whole, later = experiment("unic-paper", epochs=2), [], [], []

    def stop_in_the_second_task(step):
        losses.extend([] if step.loss is None else [step.loss])
        if len(losses) == 3:
            raise KeyboardInterrupt

    expected = run(one, tmp_path / "whole", whole.append)
    with pytest.raises(KeyboardInterrupt):
        run(one, tmp_path, stop_in_the_second_task)
    resumed = run(one, tmp_path, later.append)
    losses += [step.loss for step in later if step.loss is not None]
    assert losses == [step.loss for step in whole if step.loss is not None]
    assert [epoch["loss"] for epoch in resumed["history"]] == losses
    assert json.dumps(resumed["matrix"]) == json.dumps(expected["matrix"])
    assert [path.suffix for path in (tmp_path / "runs").iterdir()] == [".json"]
    assert run(one, tmp_path, lambda step: pytest.fail("It ran again"))["faa"] == resumed["faa"]


def test_another_seed_or_setting_is_another_run(experiment):
    runs = [experiment("unic"), experiment("unic", seed=1), experiment("unic", prompts=4)]
    assert len({one.key for one in [*runs, experiment("unic")]}) == 3


def test_several_seeds_give_a_mean_and_a_spread(experiment, tmp_path):
    result = run(experiment("instant"), tmp_path)
    summary = results.summary([result | {"faa": faa} for faa in (50, 60, 70)])
    assert table(summary)["generated"][:3] == ["instant", "3", "60.0 ± 10.0"]


def test_runs_on_other_photos_are_not_averaged(tiny, grow, tmp_path):
    for cultivars, seeds in ((range(4), [0, 1]), (range(2), [0])):
        data = grow(cultivars), grow(cultivars, [20])
        unic.benchmark.run(data, "instant", out=tmp_path, tasks=2, seeds=seeds, **tiny)
    assert [len(one["tasks"][0]) for one in results.read_runs(tmp_path)] == [1]


def test_a_copy_of_a_training_photo_is_not_tested(tiny, grow):
    data = grow(range(2), range(3)), grow(range(2), [2, 20])
    [result] = unic.benchmark.run(data, "instant", tasks=1, **tiny)
    assert result["test_photos"] == [2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--seeds 0 1 --set seed=7", "the same one"), ("--photos 0", "1 or more")],
)
def test_flags_that_would_give_false_figures_are_refused(folder, flags, message, tmp_path):
    with pytest.raises(unic.UnicError, match=message):
        bench("run", folder, "--method", "unic-paper", "--out", tmp_path, *flags.split())


def test_a_run_is_done_by_one_command_at_a_time(experiment, tmp_path):
    one, tried = experiment("instant"), []

    def again(_):
        with pytest.raises(unic.UnicError, match="Another command"):
            run(one, tmp_path)
        tried.append(True)

    run(one, tmp_path, again)
    assert tried


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_a_runs_process_ends_with_its_command(folder, on_tiny, end, tmp_path):
    flags = "--tasks", "1", "--method", "unic-paper", "l2p++", "--set", "epochs=10000"
    command = sys.executable, "-m", "app", "bench", "run", folder, "--out", tmp_path
    with subprocess.Popen(
        [*command, *flags, *on_tiny], stderr=subprocess.PIPE, text=True
    ) as parent:
        assert any("loss" in line for line in parent.stderr)
        getattr(parent, end)()
        parent.communicate(timeout=120)  # The pipe closes once no process holds it.
    assert not list(tmp_path.glob("runs/*.json"))


def test_an_exported_class_order_can_be_supplied_again(folder, on_tiny, tmp_path, capsys):
    def tasks(order, out):
        options = ["--method", "instant", "--tasks", "2", "--order", order, "--out", str(out)]
        bench("run", str(folder), *options, *on_tiny)
        [result] = json.loads((out / "results.json").read_bytes())
        assert result["faa"] > 80
        return result["tasks"]

    shuffled = tasks("1993", tmp_path / "one")
    assert shuffled != [["Generated A", "Generated B"], ["Generated C", "Generated D"]]
    assert tasks(str(tmp_path / "one" / "order.txt"), tmp_path / "two") == shuffled
    ElementTree.parse(tmp_path / "one" / "results.svg")
    capsys.readouterr()
    bench("table", str(tmp_path / "one"))
    assert capsys.readouterr().out in (tmp_path / "one" / "results.md").read_text(encoding="utf-8")


def test_a_bad_setting_is_refused_before_any_method_runs(folder, on_tiny, tmp_path):
    options = ["--method", "unic", "instant", "--tasks", "2", "--out", str(tmp_path)]
    with pytest.raises(unic.UnicError, match="no setting 'epochs'"):
        bench("run", str(folder), *options, *on_tiny, "--set", "epochs=1")
    assert not any(tmp_path.iterdir())


CONTRARY = """
from unic.learners.base import Learner
from unic.scoring import Prediction

class Contrary(Learner):
    def fit(self, task, room):
        return []

    def predict(self, leaves):
        return Prediction(-leaves.scores)
"""


def test_runs_a_researchers_class_where_there_is_no_web_stack(folder, on_tiny, tmp_path):
    """The researcher's folder has an `app` and `models` of its own, which hide ours."""
    (tmp_path / "mine.py").write_text(CONTRARY)
    for name in ("gradio", "sqlalchemy", "alembic", "app", "models", "storage"):
        (tmp_path / f"{name}.py").write_text(f"raise ModuleNotFoundError('No {name} here')")
    options = ["--method", "mine:Contrary", "--tasks", "2", *on_tiny]
    done = subprocess.run(
        [sys.executable, "-m", "unic.benchmark", "run", folder, *options],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(unic.__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    [result] = json.loads((tmp_path / "bench" / "results.json").read_bytes())
    assert result["method"].startswith("mine:Contrary") and result["method"] in done.stdout
    assert result["faa"] < 20


@pytest.mark.slow
def test_robustness_shows_what_finding_the_leaf_is_worth(folder, on_tiny, capsys):
    def accuracies(quality):
        flags = ["--set", f"quality={quality}", "--rows", "untouched", "altered"]
        bench("robustness", str(folder), *on_tiny, *flags)
        _, _, *rows = table(capsys.readouterr().out).items()
        assert {count for _, (_, count, *_) in rows} == {"12"}
        return {name: float(figure) for name, (figure, *_) in rows}

    plain, quick = accuracies("plain"), accuracies("quick")
    assert list(quick)[:-1] == ["Untouched", *ALTERATIONS]
    assert min(plain["Untouched"], quick["Untouched"]) > 80
    for name in ("On a blue background with a shadow", list(quick)[-1]):
        assert quick[name] > plain[name] + 20


def test_robustness_has_a_row_for_each_camera_and_each_age_of_cultivar(folder, on_tiny, capsys):
    flags = ["--set", "quality=plain", "--rows", "cameras", "tasks"]
    bench("robustness", str(folder), *on_tiny, *flags)
    rows = table(capsys.readouterr().out)
    for camera in CAMERAS:
        assert rows[f"Another camera: {camera}"][1] == "12"
        ages = [rows[f"Second task {camera}: the {age} cultivars"][1] for age in ("old", "new")]
        assert ages == ["6", "6"]


def test_verdicts_are_measured_for_each_crop(folder, on_tiny, tmp_path, capsys):
    for path in write_leaves(tmp_path / "negative", [4, 5], range(6), size=64):
        ImageOps.invert(decode(path)).save(path)
    folders = [str(folder), str(tmp_path / "negative")]
    bench("verdicts", *folders, *on_tiny, "--set", "quality=plain")
    rows = table(capsys.readouterr().out)
    assert rows["Check"] == [folder.name, "negative"]
    assert rows["Top-1 as the report gives it"][0].endswith(" of 24")
    assert rows["False tags on one leaf: match"] == ["0.0% of 120", "0.0% of 40"]
    assert rows["True tags on three leaves: flagged"][0] == "0.0% of 12"
    named = rows["Taught, from one leaf: identified rightly"]
    assert named[1] == "0.0% of 4"  # It has too few photos to test itself on.
    assert rows["Other crops: unknown"][0] == "100.0% of 4"
    assert rows["Untaught, from one leaf: identified"][0].endswith(" of 12")
    first = rows["A cultivar under two names: that pair first"][0]
    assert float(first.partition("%")[0]) > 60  # Chance is one pair in ten.
