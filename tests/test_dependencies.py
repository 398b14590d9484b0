import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.manual import ROOT

OURS = ("app", "models", "storage", "unic")
OPTIONAL = {"playwright"}  # The speed table says so when it is missing.


def imported():
    for file in (file for package in OURS for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


def test_whatever_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    packages = {name.partition(".")[0] for name in imported()}
    providers = packages_distributions()
    for package in packages - {*OURS, *OPTIONAL, *sys.stdlib_module_names}:
        assert declared & set(map(canonicalize_name, providers[package])), package
