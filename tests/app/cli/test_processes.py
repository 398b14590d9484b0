"""The command and the worker as real processes."""

import time

import pytest

from app.jobs import queue
from tests.app.station import A, B, C, D, E
from tests.app.terminal import output, start


@pytest.mark.parametrize("arguments", [["--help"], ["status", "--json"], ["report"]])
def test_looking_imports_neither_torch_nor_gradio(taught, monkeypatch, arguments):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    out, err = (process := start(taught.home, *arguments)).communicate()
    imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert (process.returncode, bool(out)) == (0, True)
    assert ("sqlalchemy" in imported) == (arguments != ["--help"])
    assert not imported & {"torch", "gradio"}
    assert arguments == ["report"] or not imported & {"numpy", "PIL"}


def test_a_mistake_exits_with_one_line_on_standard_error(home):
    process = start(home, "identify", "leaf.jpg")
    message = "Error: There is no collection yet. Start one with `unic add FOLDER`.\n"
    assert (*process.communicate(), process.returncode) == ("", message, 1)


def test_terminals_import_and_identify_at_once_while_a_job_trains(taught, other, leaves, tmp_path):
    """They are started in a folder with a researcher's own `app.py`, which is not ours."""
    (tmp_path / "app.py").write_text("raise SystemExit('not ours')")
    home, queries = taught.home, leaves(range(3), [20])
    sources = [leaves([3]), leaves([4]), leaves([3, 4])]
    adding = [start(home, "add", source, cwd=tmp_path) for source in sources]
    answered = []
    while len(answered) < 3 or any(process.poll() is None for process in adding):
        answered.append(taught.names(queries))
        taught.add(leaves([0], [30 + len(answered) % 3]))
        queue.recent(*taught.at)
        time.sleep(0.3)
    assert all("Added" in output(process) for process in adding)
    taught.train()

    assert answered == [[A, B, C]] * len(answered)
    assert taught.counts == {A: 11, B: 8, C: 8, D: 8, E: 8}
    other.add(leaves([0], range(30, 33)))
    other.add(leaves(range(3)), trial="2025")
    other.teach(leaves([3, 4]))
    assert taught.scores(queries) == pytest.approx(other.scores(queries), abs=1e-3)
    jobs = queue.recent(*taught.at, limit=100)
    assert {job.state for job in jobs} == {"done"}
    assert sum("is ready and active" in job.outcome for job in jobs) == len(taught.versions)
    assert (home.db.problems(), home.log.read_text()) == ([], "")
