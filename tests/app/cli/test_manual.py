"""The command is what the manual says it is."""

import json
import re
import shlex
import zipfile

import pytest
import typer

from app.cli import command
from tests.manual import PAGES, code, examples, lay_out_files, rows, text

COMMANDS = "docs/commands.md"
VERBS = typer.main.get_command(command).commands


def flags_of(verb):
    return {flag for one in verb.params for flag in one.opts + one.secondary_opts}


def flags_in(words):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", words)) - {"--help"}


def keys_in(value):
    """At any depth."""
    if isinstance(value, dict):
        return value.keys() | keys_in(list(value.values()))
    return {key for one in value for key in keys_in(one)} if isinstance(value, list) else set()


def names_in(words):
    """What is set as code outside brackets, which hold values and the keys of optional parts."""
    return set(code(re.sub(r"\([^)]*\)", "", words)))


@pytest.mark.parametrize("page", ["README.md", "docs/commands.md"])
def test_the_examples_run_as_written(page, unic, tmp_path, monkeypatch):
    lay_out_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"^unic (.*)", "".join(examples(page, "sh")), re.MULTILINE):
        unic(*shlex.split(line, comments=True))
    assert (tmp_path / "verification.xlsx").exists()


def test_the_table_lists_every_verb_and_only_flags_that_it_has():
    listed = set()
    for usages, does in rows(COMMANDS, "Verb", "Does"):
        for verb in (usage.split()[0] for usage in code(usages)):
            assert flags_in(" ".join(code(does))) <= flags_of(VERBS[verb]), verb
            listed.add(verb)
    assert listed == VERBS.keys()


@pytest.mark.parametrize("page", PAGES)
def test_a_command_in_the_text_has_its_verb_and_flags(page):
    for line in re.findall(r"(?:`|^)unic ([a-z][^`#\n]*)", text(page), re.MULTILINE):
        name, *words = line.split()
        verb = VERBS[name]
        if name == "bench" and words:
            verb = verb.commands[words[0]]
        assert flags_in(line) <= flags_of(verb), line


def test_the_benchmarks_table_of_flags_is_that_of_run():
    listed = flags_in(" ".join(row[0] for row in rows("docs/papers.md", "Flag", "Meaning")))
    assert listed and listed <= flags_of(VERBS["bench"].commands["run"])


def test_identify_and_status_have_the_listed_keys(unic, taught, leaves):
    [answer] = unic("identify", leaves([0], [20]), "--one-plant", "--json")
    listed = {key for keys, _ in rows(COMMANDS, "Key", "Holds") for key in code(keys)}
    assert listed <= answer.keys()

    sentence = re.search(r"^`status --json` has (.*), each with", text(COMMANDS), re.MULTILINE)
    assert names_in(sentence[1]) <= unic("status", "--json").keys()


@pytest.mark.parametrize("row", rows(COMMANDS, "Verb", "Its JSON"), ids=lambda row: row[0])
def test_a_verb_has_the_listed_keys(row, unic, taught, leaves):
    [verb], listed = code(row[0]), names_in(row[1])
    lot = leaves([0], range(20, 26))
    arguments = {"similar": [], "why": [min(lot.rglob("*.jpg"))]}.get(verb, [lot])
    assert listed - keys_in(unic(verb, *arguments, "--json")) == set()


def test_a_bundle_has_the_listed_keys(unic, taught, tmp_path):
    unic("export", tmp_path / "model.zip")
    with zipfile.ZipFile(tmp_path / "model.zip") as bundle:
        description = json.loads(bundle.read("unic.json"))
    listed = rows("docs/formats.md", "Key of `unic.json`")
    assert {key for keys, _ in listed for key in code(keys)} == description.keys()
