"""From features to scores, and from scores to verdicts."""

from unic.scoring.scorer import Leaves, Prediction, Traits

__all__ = ["Leaves", "Prediction", "Traits"]
