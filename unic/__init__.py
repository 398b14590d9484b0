"""Continual learning of cultivars from leaf photos.

    learner = unic.create("instant")
    learner.learn(unic.Task.from_folder("2025"))
    learner.identify(["leaf.jpg"])[0].cultivar

Importing this package imports neither torch nor NumPy: `create` and `load` do.
"""

from unic.answers import Answer, Candidate
from unic.errors import Cancelled, UnicError
from unic.learners import create, load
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
]
