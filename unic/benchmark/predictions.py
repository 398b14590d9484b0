"""What a model says of each test photo, and the figures that follow from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from unic.files.spreadsheets import Cell, write_csv
from unic.learners.base import Learner
from unic.learners.tuning import TuningLearner
from unic.progress import Progress
from unic.scoring.scores import Scored
from unic.task import Photo

FILE = "predictions.csv"
_HEADER = [
    "task",
    "photo",
    "cultivar",
    "stage",
    "plant",
    "predicted",
    "right",
    "rank",
    "score",
    "routing",
]


@dataclass(frozen=True)
class Guess:
    photo: Photo
    cultivar: str  # The one with the best score.
    score: float
    rank: int | None  # Of the photo's own cultivar, from 1. None if the model lacks it.
    routing: float | None  # The share of prompts or contexts from the right group, in percent.

    @property
    def is_right(self) -> bool:
        return self.cultivar == self.photo.cultivar


def guesses(learner: Learner, photos: Sequence[Photo], progress: Progress) -> list[Guess]:
    return [_guess(learner, scored) for scored in learner.score(photos, progress)]


def accuracy(task: Sequence[Guess]) -> float:
    """Top-1, in percent."""
    return fmean(100 * guess.is_right for guess in task)


def routing(tasks: Sequence[Sequence[Guess]]) -> float | None:
    """The mean over the tasks, or None for a method that has no groups to choose from."""
    shares = [[one.routing for one in task if one.routing is not None] for task in tasks]
    return fmean(map(fmean, shares)) if all(shares) else None


def write(tasks: Sequence[Sequence[Guess]], path: Path) -> None:
    rows = [_row(number, guess) for number, task in enumerate(tasks, 1) for guess in task]
    write_csv([_HEADER, *rows], path)


def _guess(learner: Learner, scored: Scored) -> Guess:
    photo, scores = scored.photo, scored.scores.mean(axis=0)
    ranking = (-scores).argsort(kind="stable").tolist()
    best, label = ranking[0], learner.labels.get(photo.cultivar)
    rank = None if label is None else ranking.index(label) + 1
    routed = None if label is None else _routed(learner, scored)
    return Guess(photo, learner.cultivars[best], float(scores[best]), rank, routed)


def _routed(learner: Learner, scored: Scored) -> float | None:
    routes = scored.routes
    if not isinstance(learner, TuningLearner) or routes is None or routes.shape[1] < 2:
        return None
    return 100 * float(routes[:, learner.home_of(scored.photo)].mean())


def _row(task: int, guess: Guess) -> list[Cell]:
    photo = guess.photo
    known: list[Cell] = [task, str(photo.path), photo.cultivar, photo.stage, photo.plant]
    return [*known, guess.cultivar, int(guess.is_right), guess.rank, guess.score, guess.routing]
