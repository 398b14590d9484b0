"""Unic: prompts with deep and dense keys, classifier adaptation, and momentum prompts."""

from unic.learners.unic.learner import Unic

__all__ = ["Unic"]
