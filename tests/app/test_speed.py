"""The app's quickest rows of `unic bench speed` run, at toy size. No figure is held to a target."""

import pkgutil

from typer.testing import CliRunner

from app.cli import command
from app.speed import ROWS


def test_every_row_names_a_function():
    assert all(callable(pkgutil.resolve_name(row)) for row in ROWS.values())


def test_rows_give_their_figures_and_leave_the_users_home_alone(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("UNIC_HOME", str(tmp_path / "home"))
    settings = [f"--set={key}={value}" for key, value in tiny.items()]
    arguments = ["bench", "speed", "--scale=0.01", *settings, "--rows", "start", "finding"]
    table = CliRunner().invoke(command, arguments, catch_exceptions=False).stdout
    assert "`unic status`" in table
    assert "3-megapixel photo" in table
    assert not (tmp_path / "home").exists()
