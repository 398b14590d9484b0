#!/usr/bin/env python3
"""Starts Unic, after installing what it needs into .venv if that is still to do.

    python launch.py             the app; takes the flags of `unic serve`
    python launch.py VERB ...    `unic VERB ...`; --help lists the verbs
    python launch.py --test ...  the tests; takes pytest's arguments

This file keeps to the syntax of Python 3.6, so that it can tell an old Python that it is too old.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

WINDOWS = os.name == "nt"
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
STAMP = VENV / "unic-installed"  # says what was installed; written last
UNFINISHED = VENV / "unic-unfinished"  # there until a first install has succeeded
LOCK = VENV / "unic-lock"

OLDEST_PYTHON = (3, 11)
SERVE_OPTIONS = ("--host", "--port", "--collection", "--password")


class LaunchError(Exception):
    """Says what went wrong and what to do."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: "str | Path", quietly: bool = False) -> bool:
    # Standard input and output belong to the verb, which may be part of a pipe.
    output = subprocess.DEVNULL if quietly else sys.stderr
    try:
        return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output) == 0
    except OSError:
        return False


def describe_install() -> str:
    """All that calls for another install when it changes."""
    import tomllib

    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packaging = settings["project"], settings.get("tool", {}).get("setuptools")
    return ascii((str(ROOT), str(PYTHON.resolve()), packaging))


def is_installed(extra: str) -> bool:
    try:
        installed, _, installed_extra = STAMP.read_text().partition("\n")
    except FileNotFoundError:
        return False
    return PYTHON.exists() and installed == describe_install() and extra in ("", installed_extra)


def lock_venv() -> contextlib.closing:
    """Wait for other launches. SQLite's lock works on every system, and ends with its process."""
    import sqlite3

    VENV.mkdir(exist_ok=True)
    lock = sqlite3.connect(LOCK, timeout=1)  # Ctrl-C is heard only between tries
    waiting = False
    while not lock.in_transaction:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise OSError(error) from error
            if not waiting:
                say("Another launch is installing Unic. Waiting for it to finish.")
            waiting = True
    return contextlib.closing(lock)


def create_venv() -> None:
    say(f"Creating {VENV}. This happens once, and takes some minutes and a few GB.")
    for entry in VENV.iterdir():  # `venv --clear` would take the lock with it
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry != UNFINISHED and not entry.name.startswith(LOCK.name):
            entry.unlink()
    UNFINISHED.touch()
    if not succeeds(sys.executable, "-m", "venv", VENV):
        raise LaunchError(
            f"Python could not create {VENV}; its reason is above. Mend that and launch again. "
            "On Debian or Ubuntu, the package python3-venv is often what is missing."
        )


def install(extra: str) -> None:
    STAMP.unlink(missing_ok=True)
    # A first install that was cut short may have left half a package that pip takes for whole.
    # Any other environment that works is kept: it may hold a build of torch that the user chose.
    pip = (PYTHON, "-P", "-m", "pip", "--disable-pip-version-check")
    if UNFINISHED.exists() or not succeeds(*pip, "--version", quietly=True):
        create_venv()
    say(f"Installing Unic and what it needs into {VENV}.")
    description = describe_install()
    if not succeeds(*pip, "install", "--editable", f"{ROOT}{extra}"):
        raise LaunchError(
            "The install failed; pip's reason is above. Check the internet connection and the "
            f"free disk space, then launch again. If it keeps failing, delete {VENV} first."
        )
    UNFINISHED.unlink(missing_ok=True)
    STAMP.write_text(f"{description}\n{extra}")
    say("Unic is installed.")


def advise_on_cuda() -> None:
    uses_cuda = "import sys, torch; sys.exit(not torch.cuda.is_available())"
    has_card = succeeds("nvidia-smi", "--list-gpus", quietly=True)
    if has_card and not succeeds(PYTHON, "-P", "-c", uses_cuda, quietly=True):
        say(
            "This computer has an NVIDIA card that the installed torch cannot use, so training "
            "will run on the CPU. To get the CUDA build of torch, run\n"
            f'    "{PYTHON}" -m pip uninstall torch torchvision\n'
            "and then the command that https://pytorch.org/get-started/locally/ gives for your "
            f'driver, with "{PYTHON}" -m pip in place of pip3.'
        )


def prepare(extra: str) -> None:
    if sys.version_info < OLDEST_PYTHON:
        raise LaunchError(
            f"Unic needs Python 3.11 or later, and this is {sys.version.split()[0]}. "
            "Install a newer one from https://www.python.org/downloads/ and launch with that."
        )
    if is_installed(extra):
        return
    # Leaving by an exception stops pip too, which would otherwise go on without the lock.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with lock_venv():
            if not is_installed(extra):
                install(extra)
                advise_on_cuda()
    except OSError as error:
        raise LaunchError(
            f"{VENV} could not be written ({error}). Close any Unic that is running, or move "
            "this folder to a disk where you may write and that has room, and launch again."
        ) from error


def means_serve(arguments: "list[str]") -> bool:
    return all(
        word.partition("=")[0] in (*SERVE_OPTIONS, "--no-browser")
        or (position > 0 and arguments[position - 1] in SERVE_OPTIONS)
        for position, word in enumerate(arguments)
    )


def hand_over(*arguments: str) -> int:
    # -P keeps the caller's own app.py or models/ from being taken for ours.
    command = [str(PYTHON), "-P", "-m", *arguments]
    if not WINDOWS:
        os.execv(PYTHON, command)
    # Windows has no true exec. Its console sends Ctrl-C to the child too, so just wait for that.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def main(arguments: "list[str]") -> int:
    try:
        if arguments[:1] == ["--test"]:
            prepare("[test]")
            os.chdir(ROOT)
            return hand_over("pytest", *arguments[1:])
        prepare("")
        return hand_over("app", *(["serve"] if means_serve(arguments) else []), *arguments)
    except LaunchError as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        say("Stopped. Launch again to finish the install.")
        return 130


def keep_window_open() -> None:
    """A double click on Windows opens a console that would close with the error unread."""
    watched = sys.stdin.isatty() and sys.stdout.isatty() and "CI" not in os.environ
    if WINDOWS and watched and not sys.argv[1:]:
        say("Press Enter to close.")
        sys.stdin.readline()


if __name__ == "__main__":
    status = main(sys.argv[1:])
    if status not in (0, 130):
        keep_window_open()
    sys.exit(status)
