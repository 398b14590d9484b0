"""The one gradient loop, and its batches."""

from unic.training.loop import Objective, Run, train

__all__ = ["Objective", "Run", "train"]
