"""The figures of continual learning."""

from collections.abc import Sequence
from statistics import fmean

Matrix = Sequence[Sequence[float]]
"""`matrix[t][j]` is the accuracy on task j after learning task t, for j ≤ t."""


def final_average(matrix: Matrix) -> float:
    """FAA: the mean over tasks of the final accuracy."""
    return fmean(matrix[-1])


def cumulative_average(matrix: Matrix) -> float:
    """CAA: the mean of the FAA after each task."""
    return fmean(fmean(row) for row in matrix)


def forgetting(matrix: Matrix) -> float:
    """The mean fall of each earlier task from its best accuracy to its final one."""
    earlier = range(len(matrix) - 1)
    return fmean(max(row[j] for row in matrix[j:-1]) - matrix[-1][j] for j in earlier)
