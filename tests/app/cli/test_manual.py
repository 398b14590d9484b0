import re
import shlex

import pytest
import typer

from app.cli import command
from tests.manual import examples, lay_out_files, text


@pytest.mark.parametrize("page", ["README.md", "docs/commands.md"])
def test_the_examples_run_as_written(page, unic, tmp_path, monkeypatch):
    lay_out_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"^unic (.*)", "".join(examples(page, "sh")), re.MULTILINE):
        unic(*shlex.split(line, comments=True))
    assert (tmp_path / "verification.xlsx").exists()


def test_every_verb_is_listed():
    listed = re.findall(r"(?:^\| |, )`([a-z-]+)", text("docs/commands.md"), re.MULTILINE)
    assert set(typer.main.get_command(command).commands) <= set(listed)
