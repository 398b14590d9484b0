"""The launcher, on a miniature project that installs without a network."""

import ast
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path
from unittest import mock

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import launch

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs signals or a shell script")

PROJECT = {
    "pyproject.toml": """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project]
name = "mini"
dependencies = []
""",
    "backend.py": r"""
import os, tomllib, zipfile

def build_editable(folder, *_, **__):
    with open("pyproject.toml", "rb") as file:
        needs = tomllib.load(file)["project"]["dependencies"]
    about = "Metadata-Version: 2.1\nName: mini\nVersion: 1\nProvides-Extra: test\n"
    about += "".join(f"Requires-Dist: {need}\n" for need in needs)
    with zipfile.ZipFile(os.path.join(folder, "mini-1-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("mini.pth", os.getcwd())
        wheel.writestr("mini-1.dist-info/METADATA", about)
        wheel.writestr("mini-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("mini-1.dist-info/RECORD", "")
    return "mini-1-py3-none-any.whl"
""",
    "app.py": """
import json, os, sys

print(json.dumps({"arguments": sys.argv[1:], "cwd": os.getcwd(), "file": __file__}), flush=True)
if "wait" in sys.argv:
    sys.stdin.read()
sys.exit(3 if "fail" in sys.argv else 0)
""",
    "pytest.py": "import app",
    "torch.py": "class cuda: is_available = lambda: False",
}


def start(project, *arguments, cwd=None, **env):
    unset = {key: None for key in os.environ if key.startswith("PIP_")}
    plain = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PYTHONPATH": ""}
    env = os.environ | unset | plain | env
    return subprocess.Popen(
        [sys.executable, project / "launch.py", *arguments],
        cwd=cwd or project.parent,
        env={key: value for key, value in env.items() if value is not None},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """The exit code, what the app was given, and the messages."""
    output, messages = process.communicate()
    return process.returncode, json.loads(output or "null"), messages


def write_project(folder):
    folder.mkdir()
    shutil.copy(launch.__file__, folder)
    for name, text in PROJECT.items():
        (folder / name).write_text(text)
    return folder


def with_card(folder, report):
    """A PATH on which NVIDIA's tool gives this driver and compute capability."""
    (folder / "nvidia-smi").write_text(f"#!/bin/sh\necho '{report}'")
    (folder / "nvidia-smi").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


@pytest.fixture(scope="module")
def first_use(tmp_path_factory):
    """Two launches at once, onto a half-made environment."""
    project = write_project(tmp_path_factory.mktemp("launch") / "my leaves")
    (project / ".venv/lib").mkdir(parents=True)
    (project / ".venv/pyvenv.cfg").touch()
    return project, [finish(process) for process in (start(project), start(project))]


@pytest.fixture
def project(first_use):
    return first_use[0]


def test_two_first_launches_install_once_and_both_serve(first_use):
    _, results = first_use
    assert [(code, seen["arguments"]) for code, seen, _ in results] == [(0, ["serve"])] * 2
    assert sum("Installing Unic" in messages for *_, messages in results) == 1


def test_a_verb_is_handed_over_silently_from_a_folder_with_its_own_app(project, tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit('the wrong app')")
    code, seen, messages = finish(start(project, "fail", "a b", cwd=tmp_path))
    assert (code, messages) == (3, "")
    assert (seen["arguments"], Path(seen["cwd"])) == (["fail", "a b"], tmp_path)


@pytest.mark.parametrize(
    ("line", "serves"),
    [
        ("--no-browser --port 80 --host=::1 --collection status --password -x", True),
        ("--help", False),
        ("status --collection soy", False),
        ("--no-browser status", False),
    ],
)
def test_only_its_own_flags_mean_serve(line, serves):
    assert launch.means_serve(line.split()) == serves


@posix_only
def test_termination_reaches_the_app(project):
    with start(project, "wait") as process:
        assert "wait" in process.stdout.readline()
        process.terminate()
        assert process.stdout.read() == ""  # returns only once the app, too, has gone
        assert process.wait() == -signal.SIGTERM


def test_the_tests_get_their_extra_once(project):
    code, seen, messages = finish(start(project, "--test", "-k", "leaf"))
    assert (code, seen["arguments"], Path(seen["cwd"])) == (0, ["-k", "leaf"], project)
    assert "Installing Unic" in messages
    assert finish(start(project, "--test"))[2] == finish(start(project))[2] == ""


@posix_only
def test_a_moved_checkout_keeps_its_packages_and_an_idle_card_is_noticed(project, tmp_path):
    moved = shutil.copytree(project, tmp_path / "moved", symlinks=True)
    _, seen, messages = finish(start(moved, PATH=with_card(tmp_path, "470.1, 8.6")))
    assert Path(seen["file"]).parent == moved
    assert "Creating" not in messages
    assert "CUDA build" in messages


def test_a_new_dependency_is_noticed_and_a_failed_install_says_what_to_do(project):
    settings = project / "pyproject.toml"
    settings.write_text(settings.read_text().replace("dependencies = []", 'dependencies = ["x"]'))
    code, seen, messages = finish(start(project))
    log = (project / ".venv/install.log").read_text()
    settings.write_text(PROJECT["pyproject.toml"])
    assert finish(start(project))[0] == 0
    assert (code, seen) == (1, None)
    assert "launch again" in messages and "No matching distribution found for x" in messages
    assert "Traceback" not in messages and "Obtaining" not in messages and "Obtaining" in log


@pytest.fixture
def needing_x(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy", symlinks=True)
    settings = PROJECT["pyproject.toml"].replace("dependencies = []", 'dependencies = ["x"]')
    (copy / "pyproject.toml").write_text(settings)
    (copy / "constraints.txt").write_text("x==1")
    return copy


def test_a_package_with_no_wheel_is_named_and_not_compiled(needing_x, tmp_path):
    (source := tmp_path / "x-1").mkdir()
    (source / "pyproject.toml").write_text(PROJECT["pyproject.toml"])
    (source / "backend.py").write_text(f"open({str(tmp_path / 'compiled')!r}, 'w')")
    with tarfile.open(tmp_path / "x-1.tar.gz", "w:gz") as archive:
        archive.add(source, "x-1")
    code, _, messages = finish(start(needing_x, PIP_FIND_LINKS=str(tmp_path)))
    assert (code, (tmp_path / "compiled").exists()) == (1, False)
    assert "no ready-made build of x==1 for Python 3." in messages and "internet" not in messages


def test_an_index_out_of_reach_is_not_taken_for_a_missing_wheel(needing_x):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        offline = {"PIP_NO_INDEX": None, "PIP_INDEX_URL": index, "PIP_RETRIES": "1"}
        _, _, messages = finish(start(needing_x, **offline, no_proxy="127.0.0.1"))
    assert "internet connection" in messages and "ready-made" not in messages


@pytest.mark.parametrize(
    ("python", "macos", "output", "advice"),
    [
        ((3, 16), "15.1", "No matching distribution found for numpy", "install Python 3.15"),
        ((3, 12), "13.6", "No matching distribution found for torch", "Update to macOS 14"),
        ((3, 12), "14.0", "No matching distribution found for torch", "package index"),
        ((3, 16), "15.1", "OSError: [Errno 28] No space left on device", "disk is full"),
    ],
)
def test_the_advice_suits_the_cause(monkeypatch, python, macos, output, advice):
    monkeypatch.setattr(launch, "sys", mock.Mock(platform="darwin", version_info=python))
    monkeypatch.setattr(launch, "platform", mock.Mock(mac_ver=lambda: (macos,)))
    assert advice in launch.install_advice(output)


@posix_only
def test_an_interrupted_first_install_starts_afresh(tmp_path):
    project = write_project(tmp_path / "project")
    with start(project) as process:
        next(line for line in process.stderr if "Installing Unic" in line)
        process.terminate()
    (project / ".venv/half-a-package").touch()
    assert process.returncode == 128 + signal.SIGTERM
    assert finish(start(project))[0] == 0
    assert not (project / ".venv/half-a-package").exists()


def publish(index, build, name, version):
    """A wheel in a stand-in for PyTorch's index."""
    (folder := index / build / name).mkdir(parents=True, exist_ok=True)
    stem = f"{name}-{version}+{build}"
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"class cuda: is_available = lambda: {build != 'cpu'}")
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}+{build}\n"
        wheel.writestr(f"{stem}.dist-info/METADATA", about)
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    links = (f'<a href="{file.name}">{file.name}</a>' for file in folder.glob("*.whl"))
    (folder / "index.html").write_text("<!DOCTYPE html>" + "".join(links))


@posix_only
def test_torch_comes_in_the_tested_version_and_the_cards_build(project, tmp_path):
    project, index = shutil.copytree(project, tmp_path / "copy", symlinks=True), tmp_path / "index"
    script = project / "launch.py"
    script.write_text(script.read_text().replace(launch.TORCH_INDEX, index.as_uri()))

    def launched(tested, card="", **env):
        (project / "constraints.txt").write_text(f"torch=={tested}\ntorchvision=={tested}")
        (project / ".venv/unic-installed").unlink()
        env |= {"PIP_NO_INDEX": None, "PATH": with_card(tmp_path, card)}
        code, _, messages = finish(start(project, **env))
        assert code == 0 and len(messages.splitlines()) <= 5
        return [found.stem for found in project.glob(".venv/**/torch-*.dist-info")], messages

    assert "the default build is used" in launched(1)[1]
    for build in ("cpu", "cu126", "cu130"):
        for name in ("torch", "torchvision"):
            publish(index, build, name, 1), publish(index, build, name, 2)
    assert launched(1, PIP_INDEX_URL=(tmp_path / "own").as_uri())[0] == []
    assert launched(1)[0] == ["torch-1+cpu"]
    assert launched(1, "560.35.03, 8.6")[0] == ["torch-1+cu126"]
    assert launched(2, "580.65, 8.6")[0] == ["torch-1+cu126"]  # One that uses the card is kept.


@posix_only
@pytest.mark.parametrize(
    ("report", "build"),
    [
        ("581.29, 12.0", "cu130"),
        ("580.65.06, 7.5\n580.65.06, 6.1", "cu130"),
        ("580.65.06, 6.1", "cu126"),
        ("535.183.01, 9.0", "cu126"),
        ("570.86, 12.0", "cpu"),
        ("470.256, 8.6", "cpu"),
        ("580.65, 3.7", "cpu"),
        ("NVIDIA-SMI has failed", "cpu"),
    ],
)
def test_the_build_suits_both_the_card_and_its_driver(tmp_path, monkeypatch, report, build):
    monkeypatch.setenv("PATH", with_card(tmp_path, report))
    assert launch.choose_build() == build


def test_a_torch_that_does_not_load_is_explained_and_checked_again(project):
    (project / ".venv/unic-installed").unlink()
    (project / "torch.py").write_text("raise OSError('[WinError 126] Error loading c10.dll')")
    code, _, messages = finish(start(project))
    installed = (project / ".venv/unic-installed").exists()
    (project / "torch.py").write_text(PROJECT["torch.py"])
    assert (code, installed, finish(start(project))[0]) == (1, False, 0)
    assert "Visual C++ runtime" in messages and "connection" not in messages


@pytest.mark.parametrize(
    ("system", "machine", "python", "cause"),
    [
        ("darwin", "x86_64", "macosx-10.9-universal2", "Intel Macs"),
        ("darwin", "arm64", "macosx-10.9-universal2", "the connection"),
        ("win32", "ARM64", "win-arm64", "Windows on ARM"),
        ("win32", "ARM64", "win-amd64", "the connection"),
        ("win32", "AMD64", "win32", "32-bit Python"),
    ],
)
def test_a_computer_with_no_torch_is_named(monkeypatch, system, machine, python, cause):
    monkeypatch.setattr(launch, "sys", mock.Mock(platform=system))
    monkeypatch.setattr(launch, "platform", mock.Mock(machine=lambda: machine))
    monkeypatch.setattr(launch, "sysconfig", mock.Mock(get_platform=lambda: python))
    assert cause in str(launch.failure("ERROR", "Check the connection."))


def test_every_dependency_has_a_tested_version_within_its_range():
    tested = {}
    for line in launch.tested_versions().splitlines():
        if not line.startswith("#"):
            [pin] = (requirement := Requirement(line)).specifier
            tested.setdefault(canonicalize_name(requirement.name), []).append(pin.version)
    project = tomllib.loads((launch.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for need in map(Requirement, group):
            assert all(one in need.specifier for one in tested[canonicalize_name(need.name)])


def test_an_old_python_is_told_so(monkeypatch, capsys):
    ast.parse(Path(launch.__file__).read_text(), feature_version=(3, 6))
    monkeypatch.setattr(launch, "sys", mock.Mock(wraps=sys, version_info=(3, 9), version="3.9.2"))
    assert launch.main([]) == 1
    assert "needs Python 3.11 or later, and this is 3.9.2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("terminal", "env", "waits"), [(True, {}, True), (False, {}, False), (True, {"CI": "1"}, False)]
)
def test_an_error_on_windows_waits_only_for_a_person(monkeypatch, terminal, env, waits):
    console = mock.Mock(isatty=lambda: terminal)
    monkeypatch.setattr(launch, "WINDOWS", True)
    monkeypatch.setattr(launch, "sys", mock.Mock(stdin=console, stdout=console, argv=["launch.py"]))
    with mock.patch.dict(os.environ, env, clear=True):
        launch.keep_window_open()
    assert console.readline.called == waits
