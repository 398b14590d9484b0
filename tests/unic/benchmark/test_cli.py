from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.unic.benchmark.running import bench
from unic.benchmark.cli import verbs


@pytest.mark.parametrize(
    "line",
    [
        "leaves --method a b --seeds 0 1 2 --set x=1 --set y=2",
        "--set x=1 leaves --method a --seeds 0 1 2 --method b --set=y=2",
        "--method a b --seeds=0 --seeds 1 2 --set x=1 --set y=2 -- leaves",
    ],
)
def test_a_flag_takes_several_values_at_once_or_one_at_a_time(line, monkeypatch):
    studies = []
    monkeypatch.setattr("unic.benchmark.compare.compare", lambda study, _: studies.append(study))
    bench("run", *line.split())
    [study] = studies
    assert (study.data, study.methods, study.seeds) == (Path("leaves"), ["a", "b"], [0, 1, 2])
    assert study.settings == {"x": "1", "y": "2"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run leaves", "--method"),
        ("run leaves --method instant --seeds 0 one", "--seeds"),
        ("run leaves --method instant --protocol vx", "'vx' is not one of vc, hc"),
        ("robustness leaves --rows few many", "'many' is not one of untouched, cameras"),
    ],
)
def test_a_mistake_is_named(line, message):
    result = CliRunner().invoke(verbs, line.split())
    assert result.exit_code == 2
    assert message in result.output
