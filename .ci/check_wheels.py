"""Checks that constraints.txt resolves to wheels on every system and Python that Unic supports.

It reads the packages' metadata alone, from the index that uv is set to use, and installs nothing.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LAUNCH = runpy.run_path(str(ROOT / "launch.py"))
MANYLINUX = f"manylinux_{LAUNCH['OLDEST_GLIBC'].replace('.', '_')}"
SYSTEMS = {
    "Windows": "x86_64-pc-windows-msvc",
    f"macOS {LAUNCH['OLDEST_MACOS']}": "aarch64-apple-darwin",
    "Linux": f"x86_64-{MANYLINUX}",
    "Linux on ARM": f"aarch64-{MANYLINUX}",
}
MINORS = range(LAUNCH["OLDEST_PYTHON"][1], LAUNCH["NEWEST_PYTHON"][1] + 1)
FOLLOW_TORCH = re.compile(r"nvidia-|cuda-|triton|setuptools")


def trouble(system, python):
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--extra=test"]
    command += ["--constraint=constraints.txt", "--only-binary=:all:", "--python", sys.executable]
    command += ["--python-platform", system, "--python-version", python]
    command += ["--no-header", "--annotation-style=line"]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{LAUNCH['OLDEST_MACOS']}.0"}
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    if done.returncode:
        return done.stderr
    unpinned = [
        line.split()[0]
        for line in done.stdout.splitlines()
        if "-c constraints.txt" not in line and not FOLLOW_TORCH.match(line)
    ]
    return f"constraints.txt lacks {', '.join(unpinned)}" if unpinned else None


failed = False
for name, system in SYSTEMS.items():
    for minor in MINORS:
        found = trouble(system, f"3.{minor}")
        print(f"{name}, Python 3.{minor}: {found or 'all wheels'}", flush=True)
        failed = failed or bool(found)
sys.exit(failed)
