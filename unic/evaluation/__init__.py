"""Honest figures: each photo is judged by a model that has not seen its plant."""

from unic.evaluation.holdout import Case, held_out

__all__ = ["Case", "held_out"]
