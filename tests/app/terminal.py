"""The `unic` command in a process of its own, as a user runs it."""

import os
import subprocess
import sys
import time

PATIENCE = 600  # Only so that a hang ends.


def start(home, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "app", *map(str, arguments)],
        env=os.environ | {"UNIC_HOME": str(home.root), "OMP_NUM_THREADS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        **options,
    )


def output(process):
    """What a command that must succeed prints as its result."""
    out, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, err
    return out


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def assignments(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]
