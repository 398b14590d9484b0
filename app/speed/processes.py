"""Running the real command, as a user would, and what it costs."""

import math
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from app import queue
from app.home import Home
from unic.benchmark.speed.bench import Bench
from unic.errors import UnicError
from unic.settings import Settings


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float  # The most that was resident.


def start(home: Home, *arguments: object, module: str = "app") -> subprocess.Popen[bytes]:
    with home.log.open("ab") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", module, *map(str, arguments)],
            env=os.environ | {"UNIC_HOME": str(home.root), "UNIC_PASSWORD": ""},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )


def run(home: Home, *arguments: object, module: str = "app") -> Cost:
    began, peak = time.perf_counter(), math.nan
    process = start(home, *arguments, module=module)
    while process.returncode is None:
        peak = peak_of(process, peak)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
    if process.returncode:
        raise failure(home)
    return Cost(time.perf_counter() - began, peak)


def peak_of(process: subprocess.Popen[bytes], otherwise: float = math.nan) -> float:
    """Gigabytes, on Linux only. `getrusage` would count the memory of the parent as well."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(found[1]) * 1024 / 1e9
    return otherwise


def failure(home: Home) -> UnicError:
    return UnicError(f"A timed command failed:\n{home.log.read_text('utf-8', 'replace')[-2000:]}")


def settle(home: Home, collection: int) -> None:
    """Cancel what was left running, which would slow the next row."""
    for job in queue.unfinished(home, collection):
        queue.cancel(home, job.id)
    while queue.is_working(home):
        time.sleep(0.1)


def settings_of(bench: Bench) -> dict[str, object]:
    """Those of the benchmark's settings that `instant` has."""
    return {key: value for key, value in bench.settings.items() if hasattr(Settings, key)}


def flags(bench: Bench) -> list[str]:
    return [f"--set={key}={value}" for key, value in settings_of(bench).items()]
