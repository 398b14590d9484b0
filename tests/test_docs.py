"""The examples run as written, and what the tables list exists.

The pages of the command and the API are tested with them.
"""

import inspect
import pkgutil
import re
import shlex
from dataclasses import fields
from typing import get_args
from unittest import mock

import pytest

import unic
from tests.manual import PAGES, ROOT, code, examples, lay_out_files, rows, text
from tests.unic.benchmark.running import bench
from unic.answers import Problem
from unic.benchmark import methods
from unic.learners import LEARNERS, learner_class
from unic.samples import write_leaves
from unic.scoring.evidence import fitting, rates


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/architecture.md"])
def test_the_python_examples_identify_the_leaf(page, tmp_path, monkeypatch, capsys):
    lay_out_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(page, "python")), {})
    assert "Generated A" in capsys.readouterr().out.splitlines()[0]


def test_the_example_learner_trains_is_benchmarked_and_loads(tmp_path, monkeypatch, capsys):
    write_leaves(tmp_path / "2025", range(3), range(3))
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(unic.learners.LEARNERS):
        exec(examples("docs/example.md", "python")[0], {"__name__": "notebook"})
        assert capsys.readouterr().out.split() == ["Shift", "100.0", "instant", "100.0"]
        learner = unic.create("shift", quality="plain", epochs=1, holdout=0)
        learner.learn(unic.Task.from_folder("2025"))
        learner.save("model")
        assert learner.shifts.any() and unic.load("model").shifts.equal(learner.shifts)


def test_the_learners_page_creates_the_papers_forms():
    (example,) = examples("docs/learners.md", "python")
    learners = [eval(line, {"unic": unic}) for line in example.splitlines()]
    assert [one.settings.routing for one in learners] == ["statistics", "keys", "entropy"]


def test_the_benchmark_commands_name_real_flags_methods_and_settings(monkeypatch):
    """They take hours, and some need data that is not ours, so they are checked and not run."""
    checked = []

    def check(study, out):
        for name in study.methods:
            _, method = methods.find(name, study.preset)
            settings = methods.settings_for(method, study.preset, study.settings)
            checked.append(methods.learner_of(method).configure(settings))

    monkeypatch.setattr("unic.benchmark.compare.compare", check)
    monkeypatch.setattr("unic.benchmark.diagnosis.diagnose", check)
    for action in (
        "field.midribs.measure",
        "field.robustness.measure",
        "field.scans.measure",
        "field.verdicts.measure",
        "kept.retest",
        "papers.reproduce.estimate",
        "papers.reproduce.reproduce",
        "speed.table.measure",
        "speed.table.gpu",
    ):
        monkeypatch.setattr(f"unic.benchmark.{action}", lambda *_, **__: None)
    script = "".join(one for page in PAGES for one in examples(page, "sh")).replace("\\\n", "")
    for line in re.findall(r"^unic bench (.*)", script, re.MULTILINE):
        bench(*shlex.split(line, comments=True))
    assert len(checked) > 20


def test_the_tables_list_every_setting_and_no_other():
    tables = rows("docs/methods.md", "Setting") + rows("docs/learners.md", "Setting")
    listed = {name for row in tables for name in code(row[0])}
    present = {one.name for method in LEARNERS for one in fields(learner_class(method).Settings)}
    assert {name.partition("=")[0] for name in listed} == present


def assert_takes_its_keywords(function, call):
    """Of a call as the docs show it, such as `load(source, backbone=None)`."""
    if keywords := re.findall(r"[(,] ?(\w+)=", call):
        inspect.signature(function).bind_partial(**dict.fromkeys(keywords))


@pytest.mark.parametrize("page", PAGES)
def test_the_python_names_in_the_text_exist(page):
    for call in re.findall(r"`((?:unic|storage)\.[^`]+)`", text(page)):
        name = call.partition("(")[0]
        if not name.endswith((".json", ".db", ".log")):  # Those are files.
            assert_takes_its_keywords(pkgutil.resolve_name(name), call)


def test_a_learner_and_its_answer_have_the_listed_members(tiny, tmp_path):
    lay_out_files(tmp_path)
    learner = unic.create(**tiny)
    learner.learn(unic.Task.from_folder(tmp_path / "2025"))
    [answer] = learner.identify([tmp_path / "leaf.jpg"])
    for heading, owner in (("Member", learner), ("Field", answer)):
        for call in (call for row in rows("docs/python.md", heading) for call in code(row[0])):
            assert_takes_its_keywords(getattr(owner, call.partition("(")[0]), call)


def test_the_table_of_rates_has_the_judges():
    rules = " ".join(when for _, when in rows("docs/answers.md", "What is said"))
    verdicts = [rates.SURE, rates.SHOWN, rates.SUSPECT, rates.REFUTED]
    another_crop = [fitting.FOREIGN_MARGIN - 1, 1 - rates.FOREIGN]
    assert re.findall(r"\d+%", rules) == [f"{rate:.0%}" for rate in verdicts + another_crop]


def test_the_table_of_poor_photos_lists_every_problem():
    listed = {name for row in rows("docs/leaves.md", "Problem") for name in code(row[0])}
    assert listed == set(get_args(Problem))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
