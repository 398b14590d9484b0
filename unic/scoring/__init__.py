"""From features to scores, and from scores to verdicts."""

from unic.scoring.scorer import Prediction, Traits

__all__ = ["Prediction", "Traits"]
