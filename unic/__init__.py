"""Continual learning of cultivars from leaf photos.

    learner = unic.create("instant")
    learner.learn(unic.Task.from_folder("2025"))
    learner.identify(["leaf.jpg"])[0].cultivar

Importing this package imports neither torch nor NumPy: `create` and `load` do.
"""

from importlib import import_module

from unic.answers import Answer, Candidate
from unic.errors import Cancelled, UnicError
from unic.learners import create, load, register
from unic.progress import Step
from unic.task import Photo, Task

__all__ = [
    "Answer",
    "Cancelled",
    "Candidate",
    "Photo",
    "Step",
    "Task",
    "UnicError",
    "create",
    "load",
    "register",
]


def __getattr__(name: str) -> object:
    if name != "benchmark":
        raise AttributeError(f"module 'unic' has no attribute {name!r}")
    return import_module("unic.benchmark")
