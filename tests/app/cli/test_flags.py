"""A verb refuses a flag that it would not use."""

import ast
import inspect
import textwrap

import pytest
import typer

from app.cli import command, flags

TOP = typer.main.get_command(command).commands
VERBS = {name: verb for name, verb in TOP.items() if name != "bench"}
VERBS |= {f"bench {name}": verb for name, verb in TOP["bench"].commands.items()}
WHOLE_HOME = {"backup", "restore", "doctor", "backbone", "sheet", "sample"}


def labels(name):
    return set(map(flags.label, VERBS[name].params))


@pytest.mark.parametrize("name", VERBS)
def test_a_verb_reads_everything_that_it_takes(name):
    source = textwrap.dedent(inspect.getsource(inspect.unwrap(VERBS[name].callback)))
    [function] = ast.parse(source).body
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    read = {node.id for node in nodes if isinstance(node, ast.Name)}
    assert {parameter.name for parameter in VERBS[name].params} <= read


def test_only_the_verbs_of_one_collection_take_its_name():
    without = {name for name in VERBS if "--collection" not in labels(name)}
    assert without == WHOLE_HOME | {name for name in VERBS if name.startswith("bench")}


def test_the_rules_name_flags_that_exist():
    for name, rules in flags.NEEDS.items():
        assert {*rules, *rules.values()} <= labels(name)
    for name, rules in flags.OVERRIDES.items():
        assert set(rules).union(*rules.values()) <= labels(name)


def test_restoring_one_collection_is_refused_and_replaces_nothing(unic, taught, tmp_path):
    unic("backup", backup := tmp_path / "backup.zip")
    unic("collections", "--rename", "Since the backup")
    refused = unic("restore", backup, "--yes", "--collection", taught.name, fails=True)
    assert "No such option: --collection" in refused.err
    assert unic("collections").out == "Since the backup\n"


@pytest.mark.parametrize("name", [name for name in VERBS if "--collection" in labels(name)])
def test_a_second_value_is_refused(name, unic):
    needed = ["1" for one in VERBS[name].params if one.required]
    refused = unic(name, *needed, "--collection", "A", "--collection=B", fails=True)
    assert refused.error == "Error: --collection takes one value, and was given 2 times."


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("collections --collection Soy", "--collection has no effect without --rename"),
        ("measure --scale 300dpi", "--scale has no effect without PATH"),
        ("names --stage", "--stage has no effect without --remove"),
        ("same --separate", "--separate has no effect without NAMES"),
        ("results --delete --yes", "--delete has no effect without NUMBER"),
        ("results 1 --delete --yes --out a.csv", "--out has no effect with --delete"),
        ("purity lot --plant 1", "--plant has no effect without --add-to"),
        ("purity lot --add-to 1 --standard 1", "--standard has no effect with --add-to"),
        ("traits --field flower --no-field", "--no-field has no effect with --field"),
        ("undo --list --dry-run", "--dry-run has no effect with --list"),
        ("versions --pin v1 --pin v2", "--pin takes one value"),
        ("versions --pin v1 --unpin v1", "both pinned and unpinned"),
        ("bench run set --method a b --tasks 2 --tasks 3", "--tasks takes one value"),
        ("bench robustness --untouched a --rows scenes", "--rows alters the photos of FOLDER"),
        ("bench robustness set --scale 300dpi", "given with --plants"),
        ("bench robustness --plants set --validate", "--validate is for FOLDER"),
        ("bench speed --rows start --photos set", "--photos is for the row finding"),
        ("bench speed --rows start --leaves set", "--leaves is for the row finetune"),
    ],
)
def test_a_flag_that_would_have_no_effect_is_refused(line, message, unic):
    assert message in unic(*line.split(), fails=True).error


def test_swapping_is_refused_where_there_is_one_level(unic, leaves):
    refused = unic("add", leaves([0, 1]), "--swap", "--dry-run", fails=True)
    assert "no two folder levels to swap" in refused.error


def test_a_dry_run_says_what_the_other_flags_would_do(unic, taught, leaves):
    again = leaves(range(3), plots=True), "--stage", "R1", "--dry-run"
    said = unic("add", *again, "--update", "--no-train").out
    assert "Would relabel 24 photos" in said and "without training" in said
    assert taught.overview.stages == ["V3"]
