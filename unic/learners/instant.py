"""Instant: a closed-form classifier on frozen features."""

from collections.abc import Sequence

from unic.learners.base import Classroom, Learner
from unic.scoring import Leaves, Prediction
from unic.task import Photo, Task


class Instant(Learner):
    """Not from a paper. Its whole state is the frozen statistics, which only add up sums.

    So it cannot forget, any order of tasks gives the same model, and any plant can be taken
    out again for testing. `unic.statistics` has the arithmetic.
    """

    name = "instant"
    title = "Instant"
    summary = "Looks at each photo once and never forgets. The best choice for most collections."
    needs_pixels = False

    def fit(self, task: Task, room: Classroom) -> Sequence[Photo]:
        return task.photos

    def predict(self, leaves: Leaves) -> Prediction:
        return Prediction(leaves.scores)
