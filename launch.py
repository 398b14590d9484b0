#!/usr/bin/env python3
"""Starts Unic, after installing what it needs into .venv if that is still to do.

    python launch.py             the app; takes the flags of `unic serve`
    python launch.py VERB ...    `unic VERB ...`; --help lists the verbs
    python launch.py --test ...  the tests; takes pytest's arguments

This file keeps to the syntax of Python 3.6, so that it can tell an old Python that it is too old.
"""

import contextlib
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

WINDOWS = os.name == "nt"
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
STAMP = VENV / "unic-installed"  # says what was installed; written last
UNFINISHED = VENV / "unic-unfinished"  # there until a first install has succeeded
LOCK = VENV / "unic-lock"
LOG = VENV / "install.log"
TESTED = ROOT / "constraints.txt"  # the versions to install; without it, the newest
PINS = VENV / "unic-constraints.txt"  # those of them that apply to this environment
PIP = (PYTHON, "-P", "-m", "pip", "--disable-pip-version-check")

TORCH_INDEX = "https://download.pytorch.org/whl"
# The CUDA builds of the tested torch, best first: the oldest driver that runs each, and the oldest
# and newest compute capability that it has code for.
CUDA_BUILDS = (("cu130", 580, 7.5, 99.0), ("cu126", 528, 5.0, 9.0))
USES_CUDA = "import sys, torch; sys.exit(not torch.cuda.is_available())"

# Where all that Unic needs comes as wheels. .ci/check_wheels.py holds these to be true.
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 15)
OLDEST_MACOS = 14
OLDEST_GLIBC = "2.28"

# How pip words each cause of a failed install.
DISK_FULL = r"No space left|not enough space|quota exceeded"
UNREACHABLE = (
    r"Retry\(total=0|retrying 1 last time|Could not fetch URL|Max retries exceeded"
    r"|ReadTimeoutError:|ProtocolError:|incomplete-download|(HTTP error|too many) [45]\d\d"
)
NO_WHEEL = r"(?:No matching distribution found for|The user requested \(constraint\)) ([\w.=<>-]+)"

SERVE_OPTIONS = ("--host", "--port", "--collection", "--password")


class LaunchError(Exception):
    """Says what went wrong and what to do."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: "str | Path") -> "tuple[bool, str]":
    """Whether it succeeded, and what it wrote. Our own input and output belong to the verb."""
    try:
        done = subprocess.run(
            command, input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        )
    except OSError as error:
        return False, str(error)
    return done.returncode == 0, done.stdout


def pip_installs(*arguments: "str | Path") -> bool:
    """Its output goes to the log. A terminal shows what it is fetching, on one line."""
    wheels_only = "--only-binary=:all:"  # Compiling takes tools that few computers have.
    command = (*PIP, "install", "--no-input", wheels_only, "--constraint", PINS, *arguments)
    pip = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    with pip, LOG.open("a", encoding="utf-8", buffering=1) as log:
        try:
            for line in pip.stdout or ():
                log.write(line)
                step = re.match(
                    r" *(Collecting|Downloading|Installing) (\S*/)?(\w+).*?( \(\S+ .B\))?$", line
                )
                if step:
                    show(
                        f"  {step[1]} {step[3].replace('collected', 'the packages')}{step[4] or ''}"
                    )
            return pip.wait() == 0
        finally:
            pip.kill()
            show("")


def show(progress: str) -> None:
    if sys.stderr.isatty():
        print(f"{progress:70.70}", end="\r", file=sys.stderr, flush=True)


def tested_versions() -> str:
    return TESTED.read_text(encoding="utf-8") if TESTED.exists() else ""


def describe_install() -> str:
    """All that calls for another install when it changes."""
    import tomllib

    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packaging = settings["project"], settings.get("tool", {}).get("setuptools")
    return ascii((str(ROOT), str(PYTHON.resolve()), packaging, tested_versions()))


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
    made, output = run(sys.executable, "-m", "venv", VENV)
    if not made:
        raise LaunchError(
            f"{output}\nPython could not create {VENV}; its reason is above. Mend that and launch "
            "again. On Debian or Ubuntu, the package python3-venv is often what is missing."
        )


def choose_build() -> str:
    """Torch's build for the first NVIDIA card, as its driver reports it."""
    _, cards = run("nvidia-smi", "--query-gpu=driver_version,compute_cap", "--format=csv,noheader")
    card = re.search(r"^(\d+)[\d.]*, (\d+\.\d+)", cards, re.MULTILINE)
    for build, driver, oldest, newest in CUDA_BUILDS:
        if card and int(card[1]) >= driver and oldest <= float(card[2]) <= newest:
            return build
    return "cpu"


def has_own_index() -> bool:
    _, settings = run(*PIP, "config", "list")  # The PIP_ variables are listed too.
    return bool(re.search(r"\.((extra-)?index-url|no-index)=", settings))


def install_torch() -> None:
    """The default build has no CUDA on Windows, and 5 GB of it on Linux. A Mac has only one."""
    if sys.platform == "darwin" or has_own_index():
        return
    build = choose_build()
    say(f"Fetching torch for {'the CPU' if build == 'cpu' else 'the NVIDIA card'} ({build}).")
    replacing = [] if build == "cpu" else ["--force-reinstall"]  # Builds share a version.
    source = "--index-url", f"{TORCH_INDEX}/{build}", "--retries=1"
    if not pip_installs(*source, *replacing, "--no-deps", "torch", "torchvision"):
        say(f"{TORCH_INDEX} did not give it, so the default build is used.")


def missing_build() -> str:
    """Why there is no torch for this Python, if there is none."""
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        return (
            "PyTorch has no build for Intel Macs, so Unic cannot run on one. If this Mac has Apple "
            f"silicon, install its own Python (arm64), delete {VENV}, and launch with that."
        )
    kind = {"win-arm64": "Windows on ARM", "win32": "32-bit Python"}.get(sysconfig.get_platform())
    return (
        f"PyTorch has no build for {kind} that Unic can install. Install the 64-bit (x64) Python "
        f"from https://www.python.org/downloads/, delete {VENV}, and launch with that."
        if kind
        else ""
    )


def this_computer() -> str:
    if sys.platform == "darwin":
        system = f"macOS {platform.mac_ver()[0]}"
    else:
        system = " ".join([platform.system(), *platform.libc_ver()]).strip()
    return f"Python {platform.python_version()} on {system} ({platform.machine()})"


def no_wheel_advice(package: str) -> str:
    oldest, newest = ("{}.{}".format(*version) for version in (OLDEST_PYTHON, NEWEST_PYTHON))
    lacking = f"pip found no ready-made build of {package} for {this_computer()}."
    if sys.version_info[:2] > NEWEST_PYTHON:
        return (
            f"{lacking} This Python is too new: install Python {newest} from "
            f"https://www.python.org/downloads/, delete {VENV}, and launch with that."
        )
    if sys.platform == "darwin" and int(platform.mac_ver()[0].split(".")[0]) < OLDEST_MACOS:
        return f"{lacking} Update to macOS {OLDEST_MACOS} or later, and launch again."
    return (
        f"{lacking} There are builds for the standard 64-bit Python {oldest} to {newest} on "
        f"Windows, on macOS {OLDEST_MACOS} or later, and on Linux with glibc {OLDEST_GLIBC} or "
        "later. If you have set a package index for pip, see that it has this one. To try "
        f"versions that were not tested, delete {TESTED.name} and launch again."
    )


def install_advice(output: str) -> str:
    """Without a connection pip finds no build either, so that cause is looked for first."""
    if re.search(DISK_FULL, output):
        return "The disk is full. Free a few GB, and launch again."
    if re.search(UNREACHABLE, output):
        return (
            "The package index could not be reached. Check the internet connection and any proxy, "
            "and launch again."
        )
    lacking = re.search(NO_WHEEL, output)
    if lacking:
        return no_wheel_advice(lacking[1])
    return (
        "The install failed; pip's reason is above. Mend that and launch again. If it keeps "
        f"failing, delete {VENV}."
    )


def failure(output: str, advice: str) -> LaunchError:
    ending = "\n".join(output.strip().splitlines()[-6:])
    return LaunchError(f"{ending}\n\n{missing_build() or advice}\nThe whole log is in {LOG}.")


def check_torch() -> None:
    imports, output = run(PYTHON, "-P", "-c", "import torch")
    if imports:
        return
    with LOG.open("a", encoding="utf-8") as log:
        log.write(output)
    if re.search(r"WinError (126|1114)|DLL load failed|Visual C\+\+", output):
        raise failure(
            output,
            "Torch is installed, but Windows lacks the Microsoft Visual C++ runtime that it needs. "
            "Install https://aka.ms/vs/17/release/vc_redist.x64.exe and launch again.",
        )
    raise failure(output, f"Torch is installed but does not load. Delete {VENV} and launch again.")


def install(extra: str) -> None:
    STAMP.unlink(missing_ok=True)
    # A first install that was cut short may have left half a package that pip takes for whole.
    if UNFINISHED.exists() or not run(*PIP, "--version")[0]:
        create_venv()
    LOG.write_text("")
    description, pins = describe_install(), tested_versions()
    uses_gpu, _ = run(
        PYTHON, "-P", "-c", USES_CUDA
    )  # Then it is kept: the user may have chosen it.
    PINS.write_text(re.sub(r"(?m)^torch.*", "", pins) if uses_gpu else pins, encoding="utf-8")
    if not uses_gpu:
        install_torch()
    say(f"Installing Unic and what it needs into {VENV}.")
    earlier = len(LOG.read_text(encoding="utf-8"))  # Torch's index may have failed harmlessly.
    if not pip_installs("--editable", f"{ROOT}{extra}"):
        output = LOG.read_text(encoding="utf-8")[earlier:]
        raise failure(output, install_advice(output))
    UNFINISHED.unlink(missing_ok=True)
    check_torch()
    STAMP.write_text(f"{description}\n{extra}")
    say("Unic is installed.")


def advise_on_cuda() -> None:
    if run("nvidia-smi", "--list-gpus")[0] and not run(PYTHON, "-P", "-c", USES_CUDA)[0]:
        say(
            "This computer has an NVIDIA card that the installed torch cannot use, so training "
            f"will run on the CPU. For the CUDA build, update the card's driver, delete {STAMP} "
            f"and launch again where {TORCH_INDEX} can be reached. With a package index of your "
            f'own, install a CUDA build from it with "{PYTHON}" -m pip.'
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
