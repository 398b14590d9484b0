"""Runs every module of `steps_0003`, in the order of their names. Each says what it changes."""

import importlib
import pkgutil

from storage.migrations import steps_0003

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in sorted(step.name for step in pkgutil.iter_modules(steps_0003.__path__)):
        importlib.import_module(f"{steps_0003.__name__}.{name}").upgrade()
